// How the program's functions fail, and how long work shows that it is alive.
#ifndef CLGEMM_TOOL_STATUS_H
#define CLGEMM_TOOL_STATUS_H

#include "base/text.h"

// A failure records its message, which main() prints if the status reaches it.
typedef enum {
    TOOL_OK = 0,
    TOOL_FAILED = 1,
    TOOL_USAGE = 2,
    TOOL_UNSUPPORTED = 3 // the library's CLGEMM_UNSUPPORTED; the program exits with 1
} tool_status;

#define TOOL_TRY(call)                                                                             \
    do {                                                                                           \
        tool_status tried = (call);                                                                \
        if (tried != TOOL_OK) return tried;                                                        \
    } while (0)

// The message lives in the program's own copy of base/error.c, where the other functions of base/
// leave theirs too. The library's is apart, and tool_library() fetches it.
#define tool_set_error(...) cg_error_set(CL_SUCCESS, __VA_ARGS__)
#define tool_error() cg_error_message()

// These record a message and give a status. The arguments may include tool_error().
#define TOOL_FAIL(...) (tool_set_error(__VA_ARGS__), (tool_status)TOOL_FAILED)
#define TOOL_MISUSE(...) (tool_set_error(__VA_ARGS__), (tool_status)TOOL_USAGE)
#define TOOL_NO_MEMORY() TOOL_FAIL("out of memory on the host")

// The outcome of a library call, and of the OpenCL function `call`.
tool_status tool_library(clgemm_status status);
tool_status tool_opencl(cl_int code, const char *call);

// Replaces the progress line on standard error, if that is a terminal. Clear it before printing.
void tool_progress(const char *format, ...) CG_PRINTF(1);
void tool_progress_clear(void);

// A monotonic clock.
double tool_seconds(void);

#endif
