#include "run/npy.h"
#include "fuzz.h"

// The sanitizer sees any element that lies outside the file.
static void read_elements(const tool_array *array) {
    const tool_shape *shape = &array->shape;
    for (int64_t i = 0; i < tool_array_elements(array); i++) {
        int64_t offset = 0;
        int64_t rest = i;
        for (int d = 0; d < shape->rank; rest /= shape->sizes[d++])
            offset += rest % shape->sizes[d] * shape->strides[d];
        unsigned char item[sizeof(double)];
        tool_array_item(array, offset, item);
        if (array->kind != TOOL_RAW) tool_array_value(array, offset);
    }
}

static void expect_round_trip(const tool_array *array) {
    cg_text file = {0};
    tool_array again;
    tool_npy_header(array, &file);
    cg_text_append(&file, array->data, (size_t)(tool_array_elements(array) * array->item_bytes));
    fuzz_require(tool_npy_parse(file.data, file.length, &again) == TOOL_OK &&
                     again.kind == array->kind && again.shape.rank == array->shape.rank &&
                     tool_array_elements(&again) == tool_array_elements(array),
                 "a written array can be read");
    cg_text_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    tool_array array;
    if (tool_npy_parse(bytes, count, &array) != TOOL_OK) return 0;
    read_elements(&array);
    expect_round_trip(&array);
    return 0;
}
