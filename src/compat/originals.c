// Python loads CLBlast with RTLD_LOCAL, where RTLD_NEXT does not look, and its packages rename the
// file. So every loaded object is asked.
#define _GNU_SOURCE // NOLINT: the C library's name for asking for dladdr() and dl_iterate_phdr()
#include "originals.h"

#include "status.h"

#ifdef __ELF__
#include "loaded.h"

#include <dlfcn.h>
#include <string.h>

// A routine that only CLBlast has.
#define MARK_OF_CLBLAST "CLBlastScopy"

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
    cb_loaded object;
    for (int index = 0; cb_find_loaded(index, &object); index++)
        CB_TRY(call_if_original(object.path, symbol, call, device));
    return CL_SUCCESS;
}
#else
// Only ELF lets one library take over some of another's functions, so elsewhere this one stands
// alone.
int cb_call_originals(const char *symbol, cb_caller *call, cl_device_id device) {
    (void)symbol, (void)call, (void)device;
    return CL_SUCCESS;
}
#endif
