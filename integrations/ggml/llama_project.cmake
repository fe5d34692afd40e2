# Included in llama.cpp's own project by tools/setup.sh. At -O3, GCC 14 takes several minutes over
# this program's one file, whose speed matters little.
cmake_language(DEFER CALL target_compile_options test-backend-ops PRIVATE -O1)
