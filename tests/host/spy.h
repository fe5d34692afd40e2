/* Stands between the static library and both OpenCL and the allocator, by the linker's --wrap. It
 * counts what the program holds, makes calls fail, and changes what the driver is told. */
#ifndef TEST_HOST_SPY_H
#define TEST_HOST_SPY_H

#include "clgemm.h"

#include <stdatomic.h>

typedef struct {
    atomic_long blocks;     /* of host memory, allocated and not yet freed */
    atomic_long references; /* to OpenCL objects, likewise */
    atomic_long sources, binaries, launches, buffers; /* the calls that made them */
    atomic_long allocations;                          /* of host memory, or changes of its size */
    atomic_long flushes;
    atomic_long events; /* that launches were asked for */

    /* These are set while no other thread runs. */
    const char *find, *replace;   /* an edit to every kernel source that has `only_with` */
    const char *only_with;        /* NULL for all */
    const char *driver, *version; /* reported in place of the driver's and the device's */
    const char *name;             /* likewise */
    void (*before_build)(void);   /* runs in the thread that compiles a source */
    void (*after_read)(void);     /* runs when a buffer has been read, as in a self-check */
    cl_int build_code;            /* unless 0, what building the next program gives */
    cl_int launch_code;           /* likewise for the next launch */
    bool refuses_binaries;        /* as a driver that was changed in secret would */
    bool writes_end_the_process;  /* half way through, as a kill does */
    bool lacks_svm;               /* as a device of OpenCL 1.2 does */
    bool disk_is_full;
} spy_state;

extern spy_state spy;

enum { SPY_KILLED = 77 }; /* the exit status that writes_end_the_process gives */

/* Makes a later call fail, after `skipped` others that could have. With `stays`, all after it too.
 */
void spy_fail_after(long skipped, bool stays);
/* Ends that, and gives the name of the first call that failed, or NULL if none did. */
const char *spy_stop_failing(void);

#endif
