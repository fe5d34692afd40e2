#include "peers/loader.h"

#include "peers/reason.h"

#ifdef _WIN32

bool load_library(const char *file, const wanted_symbol *symbols) {
    (void)symbols;
    return REFUSE("%s cannot be loaded on Windows", file);
}

#else

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

bool load_library(const char *file, const wanted_symbol *symbols) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        tool_set_error("%s", dlerror());
        char path[256];
        snprintf(path, sizeof path, "/usr/local/cuda/lib64/%s", file);
        library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
    if (!library) return false;
    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);
        if (!address) return REFUSE("%s has no %s", file, symbols->name);
        memcpy(symbols->pointer, (const void *)&address, sizeof address);
    }
    return true;
}

#endif
