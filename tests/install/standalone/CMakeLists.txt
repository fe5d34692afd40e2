# A project written for CLBlast's CMake package.
cmake_minimum_required(VERSION 3.21)
project(standalone C CXX)
find_package(CLBlast 1.5 REQUIRED)
add_compile_definitions(STANDS_ALONE)
set(CMAKE_CXX_STANDARD 11)

add_executable(in_c user.c)
target_link_libraries(in_c PRIVATE clblast)

configure_file(user.c user.cpp COPYONLY)
add_executable(in_cxx ${CMAKE_CURRENT_BINARY_DIR}/user.cpp)
target_link_libraries(in_cxx PRIVATE clblast_static)
