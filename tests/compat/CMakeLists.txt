if(NOT TARGET clgemm_clblast)
  return()
endif()

# These tests include CLBlast's own headers, which is what proves the interface.
find_path(CLGEMM_CLBLAST_INCLUDE_DIR clblast.h)
find_library(CLGEMM_CLBLAST_LIBRARY clblast)
if(NOT CLGEMM_CLBLAST_INCLUDE_DIR OR NOT CLGEMM_CLBLAST_LIBRARY OR NOT CMAKE_CXX_COMPILER)
  message(WARNING "libclgemm_clblast will not be tested: that needs CLBlast and a C++ compiler")
  return()
endif()
include_directories(SYSTEM ${CLGEMM_CLBLAST_INCLUDE_DIR})

clgemm_add_test(clblast SOURCES array.c calls.cpp conv.c products.c sharing.c
  LIBRARIES clgemm::clblast ${CLGEMM_CLBLAST_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_features(test_clblast PRIVATE cxx_std_17)
clgemm_add_test(clblast_fill_cache SOURCES fill_cache.c LIBRARIES clgemm::clblast
  LABELS slow full)

foreach(routine gemm gemmbatched gemmstridedbatched gemv convgemm)
  add_test(NAME clblast_preloaded_${routine}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/preloaded.sh $<TARGET_FILE:clgemm_clblast>
            clblast_test_x${routine})
  set_tests_properties(clblast_preloaded_${routine} PROPERTIES
    LABELS "slow;full" COST 200 SKIP_RETURN_CODE 77 TIMEOUT 3600)
endforeach()
