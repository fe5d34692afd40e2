# The ggml back end, as one file. It needs only ggml's headers: the program that loads it has the rest.
set(supported_ggml 1.0)
set(supported_interface 3)

set(ggml ${CLGEMM_GGML_SOURCE}/ggml)
if(NOT EXISTS ${ggml}/src/ggml-backend-impl.h)
  message(FATAL_ERROR "CLGEMM_GGML_SOURCE is ${CLGEMM_GGML_SOURCE}, which has no "
    "ggml/src/ggml-backend-impl.h. It must name a source folder of llama.cpp or whisper.cpp.")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ggml}/CMakeLists.txt)
file(STRINGS ${ggml}/CMakeLists.txt lines REGEX "^set\\(GGML_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
list(JOIN numbers . version)
file(STRINGS ${ggml}/src/ggml-backend-impl.h line REGEX "#define GGML_BACKEND_API_VERSION ")
string(REGEX MATCH "[0-9]+" interface "${line}")
string(FIND "${version}" "${supported_ggml}." position)
if(NOT position EQUAL 0 OR NOT interface EQUAL supported_interface)
  message(FATAL_ERROR "${CLGEMM_GGML_SOURCE} has ggml '${version}' with back end interface "
    "'${interface}', but clgemm's back end supports ggml ${supported_ggml}.x with interface "
    "${supported_interface}. `tools/setup.sh ggml` fetches a llama.cpp that has it.")
endif()

file(GLOB kernels CONFIGURE_DEPENDS cl/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(table "")
foreach(path IN LISTS kernels)
  cmake_path(GET path STEM name)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND table "    {\"${name}\", (const char[]){${bytes}0}},\n")
endforeach()
file(CONFIGURE OUTPUT sources.c
  CONTENT "#include \"backend/sources.h\"\n\nconst Source kernel_sources[] = {\n${table}    {0, 0}};\n")

file(GLOB sources CONFIGURE_DEPENDS backend/*.c ops/*.c)
add_library(ggml-clgemm MODULE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/sources.c)
clgemm_strict(ggml-clgemm)
set_target_properties(ggml-clgemm PROPERTIES
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/ggml)
target_compile_definitions(ggml-clgemm PRIVATE BUILT_FOR_GGML="${version}")
target_include_directories(ggml-clgemm PRIVATE .)
target_include_directories(ggml-clgemm SYSTEM PRIVATE ${ggml}/include ${ggml}/src)
target_link_libraries(ggml-clgemm PRIVATE clgemm::static Threads::Threads ${CLGEMM_LIBM})
target_link_options(ggml-clgemm PRIVATE LINKER:--exclude-libs,ALL)
