if(NOT TARGET ggml-clgemm)
  return()
endif()
include(ExternalProject)

# build_llama(name build_type TARGETS ... [OPTIONS ...]) builds into the folder <name>/bin.
function(build_llama name build_type)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "TARGETS;OPTIONS")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  ExternalProject_Add(llama_${name} SOURCE_DIR ${CLGEMM_GGML_SOURCE} BINARY_DIR ${folder}
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=${build_type} -DGGML_CCACHE=OFF -DLLAMA_OPENSSL=OFF
      -DLLAMA_BUILD_SERVER=OFF -DLLAMA_BUILD_APP=OFF -DLLAMA_BUILD_EXAMPLES=OFF
      -DLLAMA_ALL_WARNINGS=OFF -DGGML_BACKEND_DL=ON -DGGML_NATIVE=OFF -DGGML_SSE42=OFF
      -DGGML_AVX=OFF -DGGML_AVX2=OFF -DGGML_BMI2=OFF -DGGML_FMA=OFF -DGGML_F16C=OFF ${given_OPTIONS}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ${given_TARGETS}
    BUILD_BYPRODUCTS ${folder}/bin/libggml.so ${folder}/bin/libggml-base.so
    INSTALL_COMMAND "" EXCLUDE_FROM_ALL ON LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
endfunction()

# The sample needs only ggml and its tester, which build fastest unoptimised and without vectors.
build_llama(plain None TARGETS test-backend-ops
  OPTIONS -DLLAMA_BUILD_TOOLS=OFF -DGGML_LLAMAFILE=OFF -DGGML_CPU_REPACK=OFF)
build_llama(fast Release
  TARGETS test-backend-ops test-llama-archs llama-completion llama-perplexity llama-quantize ggml-rpc-server
  OPTIONS -DGGML_RPC=ON -DCMAKE_C_FLAGS=-march=native -DCMAKE_CXX_FLAGS=-march=native)
set(plain ${CMAKE_CURRENT_BINARY_DIR}/plain/bin)
set(fast ${CMAKE_CURRENT_BINARY_DIR}/fast/bin)

add_executable(test_ggml backend.c transformer.c)
clgemm_strict(test_ggml)
set_target_properties(test_ggml PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${plain}) # where ggml looks for its CPU
add_dependencies(test_ggml llama_plain ggml-clgemm)
target_include_directories(test_ggml SYSTEM PRIVATE ${CLGEMM_GGML_SOURCE}/ggml/include)
target_link_libraries(test_ggml PRIVATE test_support clgemm::clgemm ${plain}/libggml.so ${plain}/libggml-base.so)

# add_ggml_test(name labels cost COMMAND ... [NEEDS fixture] [ENVIRONMENT ...])
function(add_ggml_test name labels cost)
  cmake_parse_arguments(PARSE_ARGV 3 given "" "" "COMMAND;NEEDS;ENVIRONMENT")
  add_test(NAME ggml_${name} COMMAND ${given_COMMAND} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(ggml_${name} PROPERTIES LABELS "${labels}" COST ${cost} TIMEOUT 14400
    FIXTURES_REQUIRED "${given_NEEDS}"
    ENVIRONMENT "GGML_BACKEND_PATH=$<TARGET_FILE:ggml-clgemm>;OMP_WAIT_POLICY=passive;${given_ENVIRONMENT}")
endfunction()

add_ggml_test(backend ggml 30 COMMAND test_ggml ENVIRONMENT CK_RUN_CASE=sample POCL_MEMORY_LIMIT=1)
add_ggml_test(operations ggml 20 COMMAND ./operations.sh ${plain}/test-backend-ops sample.txt)
add_ggml_test(versions ggml 2 COMMAND ./versions.sh ${plain}/test-backend-ops)

add_ggml_test(models "ggml;full" 100 COMMAND test_ggml ENVIRONMENT CK_RUN_CASE=models)
add_ggml_test(devices "ggml;full" 30 COMMAND test_ggml
  ENVIRONMENT CK_RUN_CASE=devices "POCL_DEVICES=pthread pthread" GGML_CLGEMM_DEVICES=0,1)
# The simulator counts as a GPU, so there work-items share rows. Its compiler needs one thread.
add_ggml_test(oclgrind "ggml;oclgrind;full" 60
  COMMAND ../support/oclgrind.sh ./operations.sh ${plain}/test-backend-ops sample.txt
  ENVIRONMENT GGML_CLGEMM_THREADS=1)
add_ggml_test(oclgrind_model "ggml;oclgrind;full" 60 COMMAND ../support/oclgrind.sh $<TARGET_FILE:test_ggml>
  ENVIRONMENT CK_RUN_CASE=gpu GGML_CLGEMM_THREADS=1)

add_ggml_test(programs "ggml;full" 2000
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target llama_fast)
set_tests_properties(ggml_programs PROPERTIES FIXTURES_SETUP llama)
add_ggml_test(all_operations "ggml;full" 5000 NEEDS llama COMMAND ./operations.sh ${fast}/test-backend-ops)
add_ggml_test(architectures "ggml;full" 300 NEEDS llama
  COMMAND ${fast}/test-llama-archs --backend clgemm0 --arch "^(llama|qwen2|qwen3|qwen3moe|gemma3|gpt-oss)$")

add_ggml_test(convert "ggml;full" 30 NEEDS llama COMMAND ./real_model.sh ${fast} convert ${CLGEMM_GGML_SOURCE})
set_tests_properties(ggml_convert PROPERTIES FIXTURES_SETUP smollm2)
foreach(format F16 Q8_0 Q4_K_M)
  add_ggml_test(smollm2_${format} "ggml;full" 100 NEEDS smollm2 COMMAND ./real_model.sh ${fast} local ${format})
endforeach()
add_ggml_test(rpc "ggml;full" 100 NEEDS smollm2 COMMAND ./real_model.sh ${fast} remote Q8_0)
