if(TENON_BUILD_CPU_TBB)
  tenon_add_test(property suites)
  target_link_libraries(property_test PRIVATE tenon_cases)
endif()
