// The public functions of this folder. They stand apart because the clgemm program links the rest
// of the folder too, and must not get a second copy of them.
#include "base/error.h"

const char *clgemm_last_error(void) { return cg_error_message(); }

cl_int clgemm_last_opencl_error(void) { return cg_error_opencl_code(); }

#define SPELL(number) #number
#define VERSION(major, minor, patch) SPELL(major) "." SPELL(minor) "." SPELL(patch)

const char *clgemm_version(void) {
    return VERSION(CLGEMM_VERSION_MAJOR, CLGEMM_VERSION_MINOR, CLGEMM_VERSION_PATCH);
}
