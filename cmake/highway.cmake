# Links `target` to Highway, and chooses the instruction sets that its vector code is compiled for.
# Each further one compiles every vector kernel once more.
function(tenon_use_highway target)
  find_package(hwy CONFIG REQUIRED)
  target_link_libraries(${target} PRIVATE hwy::hwy hwy::hwy_contrib)
  set(unwanted HWY_SSSE3 HWY_AVX3_DL HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128)
  if(hwy_VERSION VERSION_GREATER_EQUAL 1.0.5)
    list(APPEND unwanted HWY_SSE2 HWY_AVX3_ZEN4 HWY_AVX3_SPR)
    # The last resort is then one lane with every compiler.
    target_compile_definitions(${target} PRIVATE HWY_BROKEN_EMU128=1)
  endif()
  list(JOIN unwanted | unwanted)
  target_compile_definitions(${target} PRIVATE "HWY_DISABLED_TARGETS=(${unwanted})")
  # Every such CPU has NEON. To choose it at run time, Highway would ask for AES too, which a
  # Raspberry Pi 4 lacks. The second name keeps Highway 1.0 from compiling for AES all the same.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    target_compile_definitions(${target} PRIVATE HWY_COMPILE_ONLY_STATIC TOOLCHAIN_MISS_SYS_AUXV_H)
  endif()
endfunction()
