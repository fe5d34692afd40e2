// Loads functions from a shared library at run time.
#ifndef CLGEMM_TOOL_LOADER_H
#define CLGEMM_TOOL_LOADER_H

#include <stdbool.h>

typedef struct {
    const char *name;
    void *pointer; // the address of the function pointer to set
} wanted_symbol;

// For a list of functions: the members of a struct of pointers called `api`, and its symbols.
#define API_MEMBER(function) __typeof__(function) *(function);
#define API_SYMBOL(function) {#function, (void *)&api.function},

// Looks on the loader's path, then in CUDA's usual folder. `symbols` ends with a NULL name. The
// library stays loaded for good.
bool load_library(const char *file, const wanted_symbol *symbols);

#endif
