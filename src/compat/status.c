#include "status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t cb_multiply_add(size_t a, size_t b, size_t c) {
    return b != 0 && a > (SIZE_MAX - c) / b ? SIZE_MAX : a * b + c;
}

int64_t cb_signed(size_t value) {
    return (uint64_t)value > (uint64_t)INT64_MAX ? INT64_MAX : (int64_t)value;
}

size_t cb_element_bytes(clgemm_type type) { return (size_t)clgemm_type_bits(type) / 8; }

int cb_check_layout(int layout) {
    return layout == CB_ROW_MAJOR || layout == CB_COL_MAJOR ? CL_SUCCESS : CL_INVALID_VALUE;
}

int cb_check_transpose(int transpose) {
    return transpose >= CB_NO_TRANS && transpose <= CB_CONJUGATE ? CL_SUCCESS : CL_INVALID_VALUE;
}

int cb_check_buffer(cb_operand_name name, cl_mem buffer, clgemm_type type, size_t offset,
                    size_t count) {
    if (count == 0) return CL_SUCCESS;
    size_t bytes = 0;
    if (!buffer || clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL))
        return cb_invalid_buffer(name);
    size_t capacity = bytes / cb_element_bytes(type);
    return offset > capacity || count > capacity - offset ? cb_buffer_too_small(name) : CL_SUCCESS;
}

// CLBlast's interface has no place for a message.
static void log_failure(void) {
    const char *verbose = getenv("CLGEMM_VERBOSE");
    if (verbose && *verbose && strcmp(verbose, "0") != 0)
        (void)fprintf(stderr, "clgemm_clblast: %s\n", clgemm_last_error());
}

int cb_translate(clgemm_status status, clgemm_type type) {
    if (status == CLGEMM_SUCCESS) return CL_SUCCESS;
    log_failure();
    cl_int code = clgemm_last_opencl_error();
    switch (status) {
    case CLGEMM_INVALID: return CL_INVALID_VALUE;
    case CLGEMM_UNSUPPORTED:
        return type == CLGEMM_F64 || type == CLGEMM_C128 ? CB_NO_DOUBLE_PRECISION
                                                         : CB_NOT_IMPLEMENTED;
    case CLGEMM_OUT_OF_MEMORY: return code ? code : CL_OUT_OF_HOST_MEMORY;
    case CLGEMM_BUILD_FAILED: return CL_BUILD_PROGRAM_FAILURE;
    default: return code ? code : CB_UNKNOWN_ERROR;
    }
}
