set(sources
  c_interface.c c_level3.c cache.c conv.c gemm.c gemv.c level3.c originals.c product.c sessions.c status.c)

add_library(clgemm_clblast SHARED ${sources})
add_library(clgemm::clblast ALIAS clgemm_clblast)
clgemm_strict(clgemm_clblast)
target_include_directories(clgemm_clblast PRIVATE ..)
target_link_libraries(clgemm_clblast
  PUBLIC OpenCL::OpenCL PRIVATE clgemm Threads::Threads ${CMAKE_DL_LIBS})
# No version script: programs built against CLBlast ask for unversioned symbols.
set_target_properties(clgemm_clblast PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME clblast
  C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)

# The stand-alone C++ header calls the C functions, so this library needs no templates.
add_library(clgemm_clblast_static STATIC ${sources})
clgemm_strict(clgemm_clblast_static)
target_include_directories(clgemm_clblast_static PRIVATE ..)
target_link_libraries(clgemm_clblast_static
  PUBLIC OpenCL::OpenCL PRIVATE clgemm_static Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(clgemm_clblast_static PROPERTIES
  OUTPUT_NAME clgemm_clblast EXPORT_NAME clblast_static POSITION_INDEPENDENT_CODE ON)

# The rest is for taking over from a CLBlast that is there too.
if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  return()
endif()
# Where only another library calls CLBlast, --as-needed would drop this one without a word.
target_link_options(clgemm_clblast INTERFACE
  "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:clgemm::clblast>,--pop-state")
if(CMAKE_CXX_COMPILER)
  target_sources(clgemm_clblast PRIVATE templates.cpp)
  target_compile_features(clgemm_clblast PRIVATE cxx_std_14)
  # The templates use nothing of the C++ runtime, so a C program need not load it.
  target_compile_options(clgemm_clblast PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
  target_link_options(clgemm_clblast PRIVATE LINKER:--as-needed)
else()
  message(STATUS "No C++ compiler: libclgemm_clblast will lack the clblast:: templates")
endif()
