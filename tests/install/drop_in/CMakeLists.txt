# An application whose CLBlast calls are all in a shared library that knows nothing of clgemm.
cmake_minimum_required(VERSION 3.21)
project(drop_in C)
find_package(clgemm 1.0 REQUIRED)

add_library(original SHARED original.c)
add_library(middle SHARED middle.c)
target_link_libraries(middle PRIVATE original)
add_executable(application application.c)
target_link_options(application PRIVATE LINKER:--as-needed)
target_link_libraries(application PRIVATE clgemm::clblast middle)
