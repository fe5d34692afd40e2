# An application that gets clgemm in the way that METHOD names, from SOURCE if that needs one.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(METHOD STREQUAL "find_package")
  find_package(clgemm 1.0 REQUIRED)
elseif(METHOD STREQUAL "add_subdirectory")
  add_subdirectory(${SOURCE} clgemm)
else()
  include(FetchContent)
  FetchContent_Declare(clgemm GIT_REPOSITORY file://${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(clgemm)
endif()

add_executable(shared gemm.c)
target_link_libraries(shared PRIVATE clgemm::clgemm)
add_executable(static gemm.c)
target_link_libraries(static PRIVATE clgemm::static)
