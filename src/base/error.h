// Failures: a status for the caller, and a message kept for each thread.
#ifndef CLGEMM_BASE_ERROR_H
#define CLGEMM_BASE_ERROR_H

#include "clgemm.h"

#if defined(__MINGW32__)
#define CG_PRINTF(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define CG_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define CG_PRINTF(at)
#endif

#define CG_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Returns from the enclosing function if `call` fails.
#define CG_TRY(call)                                                                               \
    do {                                                                                           \
        clgemm_status tried = (call);                                                              \
        if (tried != CLGEMM_SUCCESS) return tried;                                                 \
    } while (0)

// Macros, so that an analyser sees which status comes back.
#define CG_FAIL(status, ...) (cg_error_set(CL_SUCCESS, __VA_ARGS__), (clgemm_status)(status))
#define CG_INVALID(...) CG_FAIL(CLGEMM_INVALID, __VA_ARGS__)
#define CG_NO_MEMORY() CG_FAIL(CLGEMM_OUT_OF_MEMORY, "out of host memory")
#define CG_REQUIRE(pointer)                                                                        \
    do {                                                                                           \
        if (!(pointer)) return CG_INVALID("%s: %s is NULL", __func__, #pointer);                   \
    } while (0)

enum { CG_MESSAGE_BYTES = 2048 };

typedef struct {
    cl_int opencl_code;
    char message[CG_MESSAGE_BYTES];
} cg_saved_error;

// Call these around clean-up or optional work, so that its failures do not replace the message.
void cg_error_save(cg_saved_error *saved);
void cg_error_restore(const cg_saved_error *saved);

void cg_error_set(cl_int opencl_code, const char *format, ...) CG_PRINTF(2);
// Puts a place, such as a file and line, in front of the current message.
void cg_error_prefix(const char *format, ...) CG_PRINTF(1);
const char *cg_error_message(void);
cl_int cg_error_opencl_code(void);

#endif
