#include "runtime/processor.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <string.h>

enum { BRAND_LEAVES = 3, REGISTERS = 4 };

// Runtimes put the processor's brand into the device's name, without the spaces that pad it.
static bool names_host(const char *device_name) {
    const unsigned first_leaf = 0x80000002;
    unsigned words[BRAND_LEAVES + 1][REGISTERS] = {{0}};
    for (unsigned i = 0; i < BRAND_LEAVES; i++)
        __get_cpuid(first_leaf + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    char *brand = (char *)words + strspn((char *)words, " ");
    for (size_t end = strlen(brand); end && brand[end - 1] == ' '; end--) brand[end - 1] = '\0';
    return brand[0] && strstr(device_name, brand);
}

bool cg_is_host_with_vnni(const char *device_name) {
    return __builtin_cpu_supports("avx512vnni") && names_host(device_name);
}
#else
bool cg_is_host_with_vnni(const char *device_name) {
    (void)device_name;
    return false;
}
#endif
