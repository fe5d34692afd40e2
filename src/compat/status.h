// CLBlast's constants, and the checks that lead to its status codes. OpenCL's codes pass unchanged.
#ifndef CLGEMM_COMPAT_STATUS_H
#define CLGEMM_COMPAT_STATUS_H

#include <clgemm.h>

enum {
    CB_ROW_MAJOR = 101,
    CB_COL_MAJOR = 102,
    CB_NO_TRANS = 111,
    CB_CONJUGATE = 113,
    CB_CROSS_CORRELATION = 151,
    CB_CONVOLUTION = 152,
};

enum {
    CB_INVALID_DIMENSION = -1017,
    CB_NOT_IMPLEMENTED = -1024,
    CB_UNKNOWN_ERROR = -2040,
    CB_NO_DOUBLE_PRECISION = -2044,
    CB_INVALID_BATCH_COUNT = -2049,
    CB_TEMP_TOO_SMALL = -2050,
};

// CLBlast has a code of each kind for each of these, in this order.
typedef enum { CB_A, CB_B, CB_C, CB_X, CB_Y } cb_operand_name;

static inline int cb_invalid_buffer(cb_operand_name name) { return -1022 + (int)name; }
static inline int cb_invalid_step(cb_operand_name name) { return -1016 + (int)name; }
static inline int cb_buffer_too_small(cb_operand_name name) { return -1011 + (int)name; }

#define CB_TRY(call)                                                                               \
    do {                                                                                           \
        int code_ = (call);                                                                        \
        if (code_ != CL_SUCCESS) return code_;                                                     \
    } while (0)

// a * b + c, or SIZE_MAX where that overflows, which no buffer holds.
size_t cb_multiply_add(size_t a, size_t b, size_t c);
// A size for clgemm's API. One that is too large becomes a value that the API refuses.
int64_t cb_signed(size_t value);
size_t cb_element_bytes(clgemm_type type);

int cb_check_layout(int layout);
int cb_check_transpose(int transpose);
// Whether the buffer holds `count` elements after `offset`. If `count` is 0 it may be NULL.
int cb_check_buffer(cb_operand_name name, cl_mem buffer, clgemm_type type, size_t offset,
                    size_t count);

// CLBlast's code for the status of a clgemm call on data of `type`.
int cb_translate(clgemm_status status, clgemm_type type);

#endif
