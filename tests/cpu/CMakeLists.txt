clgemm_add_test(cpu SOURCES packed.c LABELS slow full LIBRARIES test_trials)
set_tests_properties(cpu PROPERTIES COST 80 SKIP_REGULAR_EXPRESSION "there is no cpu device"
  ENVIRONMENT "POCL_WORK_GROUP_SPECIALIZATION=0;OPENBLAS_NUM_THREADS=1")
clgemm_add_test(cpu_builtins SOURCES builtins.c LIBRARIES test_trials ${CMAKE_DL_LIBS})
