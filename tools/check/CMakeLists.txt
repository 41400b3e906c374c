find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# The cases and their comparison use the public API alone. The property tests share them.
tenon_sources(case_sources cases)
add_library(tenon_cases STATIC ${case_sources})
target_include_directories(tenon_cases PUBLIC .)
target_link_libraries(tenon_cases PUBLIC tenon::tenon)

# A plugin's table and capabilities are read by the host's own code, which it does not export.
tenon_sources(check_sources contract run)
set(shared "plugins/(capabilities|table)|posix/(elf|library)|windows/(child|library|pe|process)")
add_library(tenon_check STATIC ${check_sources}
  "$<FILTER:$<TARGET_OBJECTS:tenon>,INCLUDE,/(${shared})\\.cpp\\.>")
target_include_directories(tenon_check PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(tenon_check
  PUBLIC tenon_cases PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

tenon_unite(tenon_cases)
tenon_unite(tenon_check)

# Only the loops over elements repay optimisation.
target_compile_options(tenon_cases PRIVATE -O0)
target_compile_options(tenon_check PRIVATE -O0)
set_source_files_properties(cases/compare.cpp cases/input.cpp cases/values.cpp contract/content.cpp
                            contract/fence.cpp cases/factorings/matrix.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)
