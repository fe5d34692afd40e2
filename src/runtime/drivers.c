#include "runtime/drivers.h"

#include "device/recognise.h"

#include <stdlib.h>
#include <string.h>

cg_driver cg_driver_of(const char *platform, const cg_facts *facts) {
    long release = strtol(facts->driver, NULL, 10);
    cg_driver driver = {.options = ""};
    if (strcmp(platform, "Portable Computing Language") == 0 && facts->kind == CG_KIND_CPU) {
        driver.has_slow_header = release == 3;
        // PoCL 3.1 aborts if a kernel gets a wider grid than before while another queue runs it.
        driver.needs_widest_launch = true;
        // These take inline assembly for a call that allocates local memory, and crash on it.
        if (release >= 4 && release <= 6) driver.options = "-DOMITS_ASSEMBLY";
    }
    // Mesa 25.0 forgets that copying a struct reads it, and drops the stores before the copy. That
    // gives wrong results and wild addresses. With -O2, clang removes the copies first. Mesa then
    // aborts on some loops that carry hints, and its release 22.3 on optimised code of any kind.
    if (strcmp(platform, "rusticl") == 0 && release == 25)
        driver.options = "-O2 -DOMITS_LOOP_HINTS";
    // Later releases refuse -O2. They keep structs in private memory if clang has inlined the
    // functions that use them, and in registers if they do that themselves. But llvmpipe would keep
    // the calls, and crashes on a barrier in one.
    if (strcmp(platform, "rusticl") == 0 && release > 25 && !cg_simulates_a_gpu(facts))
        driver.options = "-DOPTIMISES_LATE";
    return driver;
}
