if(NOT TARGET tenon_mpi OR NOT EXISTS "${MPIEXEC_EXECUTABLE}")
  add_test(NAME mpi COMMAND sh -c "echo 'tenon::mpi is not built, or has no mpirun: it needs libopenmpi-dev and openmpi-bin'
                                   test \"$CI\" != true && exit 77")
  set_tests_properties(mpi PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# Everything stays on this machine, as any user, and with more ranks than cores. PRTE_ is for
# Open MPI 5.
set(local PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_if_include=lo
          OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated
          OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
          OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1
          OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0)
set(TENON_LOCAL_MPI ${local} PARENT_SCOPE)

# CTest runs this without mpirun, and test_ranks.py on more ranks.
tenon_add_test(mpi_cpp suites)
target_link_libraries(mpi_cpp_test PRIVATE tenon::mpi tenon_mpi_system)
target_include_directories(mpi_cpp_test PRIVATE ${PROJECT_SOURCE_DIR}/core)
add_dependencies(mpi_cpp_test double_remote)
# Open MPI does not free all that it takes.
set_property(TEST mpi_cpp APPEND PROPERTY ENVIRONMENT ${local} OMPI_MCA_ess_singleton_isolated=1
                                                      LSAN_OPTIONS=detect_leaks=0)

# Without the package, the test `python` fails in CI.
if(NOT TARGET tenon_python OR NOT TENON_BUILD_CPU_TBB OR NOT TENON_BUILD_EXAMPLES)
  return()
endif()
tenon_add_pytest(mpi -m "not full")
tenon_add_pytest(mpi_full FULL TIMEOUT 1800 -m full)
set_tests_properties(mpi_full PROPERTIES RUN_SERIAL ON)
set_tests_properties(mpi PROPERTIES PROCESSORS 2)
set_property(TEST mpi mpi_full APPEND PROPERTY ENVIRONMENT ${local} TENON_MPIRUN=${MPIEXEC_EXECUTABLE})
