find_library(CLGEMM_TEST_OPENBLAS openblas REQUIRED)
find_path(CLGEMM_TEST_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)

add_library(test_trials STATIC draw.c entries.c products.c reference.c routes.c tensor.c
  topics.c trial.c)
clgemm_strict(test_trials)
target_include_directories(test_trials SYSTEM PUBLIC ${CLGEMM_TEST_CBLAS_INCLUDE_DIR})
target_link_libraries(test_trials PUBLIC test_support clgemm::clgemm ${CLGEMM_TEST_OPENBLAS})
# entries.c reads the table of methods, which only the static library shows. The shared one is
# linked first, so it is still the one that plans and runs.
target_include_directories(test_trials PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_trials PRIVATE clgemm::static)

set(topics blas conversions convolutions each_entry experts extremes faults features narrow
  numerics portable random schedules small sums weights)
list(TRANSFORM topics APPEND .c OUTPUT_VARIABLE sources)
add_executable(test_kernels suite.c ${sources})
clgemm_strict(test_kernels)
target_link_libraries(test_kernels PRIVATE test_trials)

# Left to itself, PoCL compiles each kernel a second time for its work-group size.
set(environment POCL_WORK_GROUP_SPECIALIZATION=0 OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1)

# add_topic_test(name labels topics left_out command...)
function(add_topic_test name labels topics left_out)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" TIMEOUT 3000 SKIP_RETURN_CODE 77
    ENVIRONMENT "${environment};CK_INCLUDE_TAGS=${topics};CK_EXCLUDE_TAGS=${left_out}")
endfunction()

foreach(topic ${topics})
  if(NOT topic STREQUAL small)
    add_topic_test(${topic} quick ${topic} slow test_kernels)
  endif()
  add_topic_test(${topic}_slow "slow;full" ${topic} quick test_kernels)
  set_tests_properties(${topic}_slow PROPERTIES COST 100)
endforeach()
set_tests_properties(each_entry PROPERTIES COST 100)
set_tests_properties(each_entry_slow features_slow PROPERTIES COST 600)

# On a CPU, these leave the GPU entries to Oclgrind, which compiles them several times as fast.
set(oclgrind ${PROJECT_SOURCE_DIR}/tests/support/oclgrind.sh)
set(simulated features small sums)
foreach(topic ${simulated})
  add_topic_test(oclgrind_${topic} "oclgrind;full" ${topic} quick
    ${oclgrind} $<TARGET_FILE:test_kernels>)
  set_tests_properties(oclgrind_${topic} PROPERTIES COST 200)
  set_property(TEST ${topic}_slow APPEND PROPERTY ENVIRONMENT CLGEMM_TEST_OWN_ENTRIES=1)
endforeach()

# The whole of these would take the simulator hours. Groups whose ends decrease overlap, and so race.
foreach(topic experts narrow weights)
  add_topic_test(oclgrind_${topic} "oclgrind;full" ${topic}
    ends_in_any_order_stay_inside_the_tensors ${oclgrind} $<TARGET_FILE:test_kernels>)
  set_property(TEST oclgrind_${topic} APPEND PROPERTY ENVIRONMENT CLGEMM_TEST_SHARD=0/7)
endforeach()

# Every Nth turn of the sweeps above.
list(JOIN simulated " " simulated)
add_topic_test(kernels_sample slow slow "${simulated}" test_kernels)
add_topic_test(features_sample slow "${simulated}" quick test_kernels)
add_topic_test(oclgrind_sample oclgrind "${simulated}" quick ${oclgrind} $<TARGET_FILE:test_kernels>)
set_property(TEST kernels_sample features_sample APPEND PROPERTY ENVIRONMENT CLGEMM_TEST_SHARD=0/61)
set_property(TEST features_sample APPEND PROPERTY ENVIRONMENT CLGEMM_TEST_OWN_ENTRIES=1)
set_property(TEST oclgrind_sample APPEND PROPERTY ENVIRONMENT CLGEMM_TEST_SHARD=0/47)
set_tests_properties(kernels_sample features_sample oclgrind_sample PROPERTIES COST 70)

# These drivers have sub-groups, dot products or f16, which Debian's PoCL lacks.
if(CMAKE_SYSTEM MATCHES Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(on ${PROJECT_SOURCE_DIR}/tests/drivers/run.sh)
  add_topic_test(driver_intel_portable drivers portable slow ${on} intel $<TARGET_FILE:test_kernels>)
  foreach(driver intel pocl7 rusticl25-gpu)
    add_topic_test(driver_${driver}_portable_more "drivers;full" portable ""
      ${on} ${driver} $<TARGET_FILE:test_kernels>)
  endforeach()
endif()

add_executable(test_canary canary.c)
clgemm_strict(test_canary)
target_link_libraries(test_canary PRIVATE test_support clgemm::clgemm)
foreach(fault race read)
  add_test(NAME oclgrind_finds_a_${fault} COMMAND ${oclgrind} $<TARGET_FILE:test_canary>)
  set_tests_properties(oclgrind_finds_a_${fault} PROPERTIES
    LABELS oclgrind ENVIRONMENT CK_RUN_CASE=${fault} SKIP_RETURN_CODE 77
    PASS_REGULAR_EXPRESSION "(data|Invalid) ${fault}.*Oclgrind made a report")
endforeach()

find_library(CLGEMM_TEST_DNNL dnnl)
find_path(CLGEMM_TEST_DNNL_INCLUDE_DIR dnnl.h)
if(NOT CLGEMM_TEST_DNNL OR NOT CLGEMM_TEST_DNNL_INCLUDE_DIR)
  message(WARNING "oneDNN is missing, so the tests that compare with it are left out")
  return()
endif()
add_executable(test_onednn onednn/agreement.c onednn/call.c onednn/oracle.c)
clgemm_strict(test_onednn)
target_include_directories(test_onednn SYSTEM PRIVATE ${CLGEMM_TEST_DNNL_INCLUDE_DIR})
target_link_libraries(test_onednn PRIVATE test_trials ${CLGEMM_TEST_DNNL})
add_topic_test(onednn quick onednn slow test_onednn)
add_topic_test(onednn_slow "slow;full" onednn quick test_onednn)
