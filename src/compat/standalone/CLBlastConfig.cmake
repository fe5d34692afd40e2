# CLBlast's package, served by clgemm. The target `clblast` is the shared library, and `clblast_static`
# the static one.
include(CMakeFindDependencyMacro)
find_dependency(clgemm CONFIG PATHS ${CMAKE_CURRENT_LIST_DIR}/../clgemm NO_DEFAULT_PATH)
include(${CMAKE_CURRENT_LIST_DIR}/CLBlastTargets.cmake)
if(NOT TARGET clblast)
  add_library(clblast INTERFACE IMPORTED)
  target_link_libraries(clblast INTERFACE clgemm::clblast)
endif()
