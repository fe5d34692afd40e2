// NumPy's .npy format, versions 1 to 3, and views of the arrays in it.
#ifndef CLGEMM_TOOL_NPY_H
#define CLGEMM_TOOL_NPY_H

#include "common/files.h"

// The letters are NumPy's. Raw elements are those of types that it does not know, such as bf16.
typedef enum {
    TOOL_FLOAT = 'f',
    TOOL_COMPLEX = 'c',
    TOOL_SIGNED = 'i',
    TOOL_UNSIGNED = 'u',
    TOOL_RAW = 'V'
} tool_kind;

typedef struct {
    int rank;
    int64_t sizes[CLGEMM_MAX_RANK], strides[CLGEMM_MAX_RANK]; // in elements
} tool_shape;

typedef struct {
    tool_shape shape;
    tool_kind kind;
    int item_bytes;
    bool is_big_endian;
    const unsigned char *data; // not owned
} tool_array;

// Allocates nothing: on success, `array` points into `bytes`, which hold all its elements.
tool_status tool_npy_parse(const void *bytes, size_t count, tool_array *array);
// Appends what goes before the elements of `array`, which are to follow in C order.
void tool_npy_header(const tool_array *array, cg_text *file);

// An array of `type`, or of the narrowest type of NumPy's that holds its values. It has no data,
// C order and the host's byte order.
tool_array tool_array_for(clgemm_type type, const tool_shape *shape);
// The library's type with the same bits, or CLGEMM_NO_TYPE.
clgemm_type tool_array_type(const tool_array *array);
int64_t tool_array_elements(const tool_array *array);
// Copies one element, in the host's byte order.
void tool_array_item(const tool_array *array, int64_t offset, void *item);
// Not for raw or complex elements. Integers past 2^53 are rounded.
double tool_array_value(const tool_array *array, int64_t offset);
// A complex array as one of its parts, in which element i has the offsets 2 i and 2 i + 1.
tool_array tool_array_of_parts(tool_array array);

typedef struct {
    char text[4 + 22 * CLGEMM_MAX_RANK];
} tool_tuple;

// As Python writes it: "(3,)" or "(3, 4)".
tool_tuple tool_tuple_of(const int64_t *values, int count);

#endif
