// What the host's processor can do, where a CPU runtime's compiler does not say.
#ifndef CLGEMM_RUNTIME_PROCESSOR_H
#define CLGEMM_RUNTIME_PROCESSOR_H

#include <stdbool.h>

// Whether a device of this name is the host's processor, and that has AVX-512 VNNI.
bool cg_is_host_with_vnni(const char *device_name);

#endif
