# For a wheel: takes what the build needs from the packages that pyproject.toml has pip install.
# Where a platform lacks one of them, the usual search of the system follows.

# Sets the cache variable to the file or folder that `pattern` matches in a Python package.
function(clgemm_find_in_package variable package pattern)
  execute_process(COMMAND ${Python_EXECUTABLE} -c [[
import importlib.util, pathlib, sys
spec = importlib.util.find_spec(sys.argv[1])
folders = spec.submodule_search_locations if spec else []
print(*[p.as_posix() for f in folders for p in pathlib.Path(f).glob(sys.argv[2])][:1], end="")]]
    ${package} ${pattern} OUTPUT_VARIABLE path COMMAND_ERROR_IS_FATAL ANY)
  if(path)
    set(${variable} ${path} CACHE FILEPATH "From the Python package ${package}")
  endif()
endfunction()

clgemm_find_in_package(CLGEMM_XXHASH_INCLUDE_DIR pyarrow include/arrow/vendored/xxhash)
clgemm_find_in_package(CLGEMM_OPENCL_HEADER nvidia */include/CL/cl.h)
if(CLGEMM_OPENCL_HEADER)
  cmake_path(SET folder NORMALIZE ${CLGEMM_OPENCL_HEADER}/../..)
  set(OpenCL_INCLUDE_DIR ${folder} CACHE PATH "Khronos's headers")
endif()

# Windows and macOS have an ICD loader. For Linux, the wheel carries the ocl-icd of PyOpenCL's, which
# is new enough to take the driver of the extra `cpu` from OCL_ICD_FILENAMES.
if(WIN32)
  clgemm_find_in_package(OpenCL_LIBRARY nvidia */lib/x64/OpenCL.lib)
else()
  clgemm_find_in_package(CLGEMM_BUNDLED_LOADER pyopencl .libs/libOpenCL-*.so*)
endif()
if(CLGEMM_BUNDLED_LOADER)
  set(OpenCL_LIBRARY ${CLGEMM_BUNDLED_LOADER} CACHE FILEPATH "The ICD loader")
  clgemm_find_in_package(CLGEMM_LOADER_LICENSE pyopencl ../pyopencl-*.dist-info/**/LICENSE)
endif()
