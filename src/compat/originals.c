// Python loads CLBlast with RTLD_LOCAL, where RTLD_NEXT does not look, and its packages rename the
// file. So every loaded object is asked.
#define _GNU_SOURCE // NOLINT: the C library's name for asking for dladdr() and dl_iterate_phdr()
#include "originals.h"

#include "status.h"

#ifdef __ELF__
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

// A routine that only CLBlast has.
#define MARK_OF_CLBLAST "CLBlastScopy"

typedef struct {
    int skipped;
    char path[PATH_MAX];
} search;

// The loader's lock is held during this callback, so the object is opened afterwards.
static int copy_path(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    search *wanted = data;
    if (wanted->skipped-- > 0) return 0;
    (void)snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name);
    return 1;
}

// dlsym() searches the libraries that an object needs too.
static void *own_symbol(void *object, const char *path, const char *name) {
    void *address = dlsym(object, name);
    Dl_info found;
    return address && dladdr(address, &found) && strcmp(found.dli_fname, path) == 0 ? address
                                                                                    : NULL;
}

static int call_if_original(const char *path, const char *symbol, cb_caller *call,
                            cl_device_id device) {
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!object) return CL_SUCCESS;
    void *function =
        own_symbol(object, path, MARK_OF_CLBLAST) ? own_symbol(object, path, symbol) : NULL;
    int code = function ? call(function, device) : CL_SUCCESS;
    dlclose(object);
    return code;
}

int cb_call_originals(const char *symbol, cb_caller *call, cl_device_id device) {
    for (int index = 0;; index++) {
        search wanted = {.skipped = index};
        if (!dl_iterate_phdr(copy_path, &wanted)) return CL_SUCCESS;
        CB_TRY(call_if_original(wanted.path, symbol, call, device));
    }
}
#else
// Only ELF lets one library take over some of another's functions, so elsewhere this one stands
// alone.
int cb_call_originals(const char *symbol, cb_caller *call, cl_device_id device) {
    (void)symbol, (void)call, (void)device;
    return CL_SUCCESS;
}
#endif
