cmake_minimum_required(VERSION 3.21)
project(clgemm VERSION 1.0.0 DESCRIPTION "Matrix products and convolutions for OpenCL" LANGUAGES C)

option(CLGEMM_BUILD_TOOLS "Build the clgemm program" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_BUILD_CLBLAST "Build libclgemm_clblast, on ELF systems" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_WERROR "Treat compiler warnings as errors" OFF)
set(CLGEMM_GGML_SOURCE "" CACHE PATH "A source folder of llama.cpp, for which to build the ggml back end")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
if(UNIX)
  set(CLGEMM_LIBM m)
endif()

if(MINGW) # so that the installed tree needs none of the compiler's DLLs
  add_link_options(-static)
endif()

# The settings for every target of this project.
function(clgemm_strict target)
  target_compile_definitions(${target} PRIVATE _POSIX_C_SOURCE=200809L _FILE_OFFSET_BITS=64)
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wvla -Wundef -Wdouble-promotion
      $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
      $<$<BOOL:${CLGEMM_WERROR}>:-Werror>)
  endif()
  if(MINGW) # its isnan() and isfinite() trip these in branches that are never taken
    target_compile_options(${target} PRIVATE -Wno-float-conversion -Wno-double-promotion)
  endif()
endfunction()

if(CLGEMM_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(src)
# Taking over single routines of another library relies on ELF's symbol lookup.
if(CLGEMM_BUILD_CLBLAST AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
  endif()
  add_subdirectory(src/compat)
endif()
if(CLGEMM_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(CLGEMM_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CLGEMM_GGML_SOURCE)
  add_subdirectory(integrations/ggml)
endif()
if(CLGEMM_INSTALL)
  include(cmake/Install.cmake)
endif()
if(CLGEMM_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
if(CLGEMM_BUILD_TESTS)
  add_subdirectory(tests)
endif()
