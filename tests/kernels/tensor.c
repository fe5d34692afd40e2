#include "tensor.h"

#include "support/test.h"

#include <stdlib.h>

enum { ROUND_ALIGNMENT = 256 };

tensor tensor_create(const clgemm_problem *problem, clgemm_role role) {
    tensor t = {.count = 1};
    ASSERT_OK(clgemm_problem_get_tensor(problem, role, &t.type, &t.rank, t.sizes, t.strides));
    if (t.type == CLGEMM_NO_TYPE) return (tensor){0};
    ASSERT_OK(clgemm_problem_get_storage(problem, role, &t.bytes, &t.alignment, &t.packed));
    for (int d = 0; d < t.rank; d++) {
        t.count *= (size_t)t.sizes[d];
        t.block[d] = 1;
    }
    if ((role >= CLGEMM_A_SCALE && role <= CLGEMM_D_ZERO) || role == CLGEMM_A_MIN ||
        role == CLGEMM_B_MIN)
        ASSERT_OK(clgemm_problem_get_block(problem, role, t.block));
    t.values = test_alloc(t.count, sizeof *t.values);
    return t;
}

void tensor_destroy(tensor *t) {
    free(t->values);
    *t = (tensor){0};
}

void tensor_fill(tensor *t, double value) {
    for (size_t i = 0; i < t->count; i++) t->values[i] = value;
}

void tensor_set(tensor *t, const double *values) {
    memcpy(t->values, values, t->count * sizeof *values);
}

size_t tensor_covering(const tensor *t, const tensor *owner, size_t index) {
    size_t found = 0;
    size_t step = 1;
    for (int d = t->rank - 1; d >= 0; d--) {
        if (t->sizes[d] > 1) found += index % (size_t)owner->sizes[d] / (size_t)t->block[d] * step;
        index /= (size_t)owner->sizes[d];
        step *= (size_t)t->sizes[d];
    }
    return found;
}

static size_t place_of(const tensor *t, size_t index) {
    size_t place = 0;
    for (int d = t->rank - 1; d >= 0; d--) {
        place += index % (size_t)t->sizes[d] * (size_t)t->strides[d];
        index /= (size_t)t->sizes[d];
    }
    return place;
}

static void gather(tensor *t, const void *stored) {
    size_t units = t->bytes / (size_t)clgemm_type_block_bytes(t->type);
    size_t elements =
        is_in_blocks(t->type) ? units * (size_t)clgemm_type_block_elements(t->type) : 0;
    double *decoded = test_alloc(elements, sizeof *decoded); // one by one, blocks would take long
    clgemm_decode(t->type, stored, 0, elements, decoded);
    for (size_t i = 0; i < t->count; i++) {
        if (elements)
            t->values[i] = decoded[place_of(t, i)];
        else
            clgemm_decode(t->type, stored, place_of(t, i), 1, &t->values[i]);
    }
    free(decoded);
}

static void scatter(const tensor *t, void *stored) {
    enum { LONGEST_BLOCK = 256 };
    size_t length = is_in_blocks(t->type) ? (size_t)clgemm_type_block_elements(t->type) : 1;
    size_t step = length > 1 && t->strides[t->rank - 1] != 1 ? (size_t)t->sizes[t->rank - 1] : 1;
    for (size_t i = 0; i < t->count; i++) {
        double block[LONGEST_BLOCK];
        if (place_of(t, i) % length) continue;
        for (size_t e = 0; e < length; e++) block[e] = t->values[i + e * step];
        clgemm_encode(t->type, block, length, stored, place_of(t, i));
    }
}

test_buffer tensor_upload(tensor *t) {
    void *stored = test_alloc(t->bytes, 1);
    memset(stored, TEST_POISON, t->bytes);
    scatter(t, stored);
    if (t->stored) memcpy(stored, t->stored, t->bytes);
    gather(t, stored);
    test_buffer buffer = test_buffer_create(stored, t->bytes, t->alignment % ROUND_ALIGNMENT);
    free(stored);
    return buffer;
}

test_buffer tensor_reserve(const tensor *t) {
    return test_buffer_create(NULL, t->bytes, t->alignment % ROUND_ALIGNMENT);
}

bool tensor_download(tensor *t, const test_buffer *buffer) {
    unsigned char *stored = test_alloc(t->bytes, 1);
    test_buffer_read(buffer, stored);
    gather(t, stored);
    size_t bits = (size_t)clgemm_type_bits(t->type);
    for (size_t i = 0; i < t->count; i++) {
        size_t bit = place_of(t, i) * bits;
        if (bits == 4)
            stored[bit / 8] |= (unsigned char)(15U << bit % 8);
        else
            memset(stored + bit / 8, TEST_POISON, bits / 8);
    }
    bool untouched = true;
    for (size_t i = 0; i < t->bytes; i++) untouched &= stored[i] == TEST_POISON;
    free(stored);
    return untouched;
}

double rounded_to(clgemm_type type, double value) {
    double stored = 0;
    clgemm_encode(type, &value, 1, &stored, 0);
    clgemm_decode(type, &stored, 0, 1, &value);
    return value;
}

bool is_integer(clgemm_type type) { return type >= CLGEMM_S8 && type <= CLGEMM_S32; }
bool is_in_blocks(clgemm_type type) { return type >= CLGEMM_Q4_0 && type <= CLGEMM_MXFP4; }
