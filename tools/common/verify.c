#include "common/verify.h"

#include "common/operations.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    EFFORT_OF_EPILOGUE = 64, // what an element costs besides its sum, in multiply-adds
    FEWEST_SAMPLES = 24,
    MOST_SINGLE_READS = 384,
    BYTES_WORTH_A_READ = 2048
};

typedef struct {
    tool_model *model; // a copy, whose `output` is set
    tool_reader *read;
    const void *source;
    int slot;
    unsigned char *whole; // the output, unless its elements are read one by one
    tool_verdict verdict;
    double error_squares, exact_squares;
    cg_text first_wrong;
} verifier;

static tool_status read_element(const verifier *v, const int64_t *index, double *value) {
    const tool_tensor *tensor = &v->model->tensors[v->slot];
    size_t offset = (size_t)tool_tensor_offset(tensor, v->model->rank, index);
    if (v->whole) return tool_library(clgemm_decode(tensor->type, v->whole, offset, 1, value));
    size_t bits = (size_t)clgemm_type_bits(tensor->type);
    unsigned char bytes[2 * sizeof(double)];
    TOOL_TRY(v->read(v->source, v->slot, offset * bits / 8, (bits + 7) / 8, bytes));
    return tool_library(clgemm_decode(tensor->type, bytes, bits == 4 ? offset % 2 : 0, 1, value));
}

static void describe_wrong(verifier *v, const int64_t *index, int part, double got,
                           tool_expected expected) {
    cg_text_format(&v->first_wrong, "%s", clgemm_role_name(v->model->tensors[v->slot].role));
    for (int d = 0; d < v->model->rank; d++)
        cg_text_format(&v->first_wrong, "%c%" PRId64, d ? ',' : '[', index[d]);
    cg_text_format(&v->first_wrong, "]%s is %.9g, not %.9g (%.9g to %.9g would do)",
                   part ? "'s imaginary part" : "", got, expected.value, expected.low,
                   expected.high);
}

static bool is_right(verifier *v, double got, tool_expected expected) {
    if (v->slot == CLGEMM_D && isfinite(got) && isfinite(expected.value)) {
        v->error_squares += (got - expected.value) * (got - expected.value);
        v->exact_squares += expected.value * expected.value;
    }
    return isnan(expected.low) ? isnan(got) : got >= expected.low && got <= expected.high;
}

static tool_status check_element(verifier *v, const int64_t *index) {
    const tool_operation *operation = tool_operation_of(v->model);
    double got[2] = {0, 0};
    tool_expected expected[2] = {0};
    TOOL_TRY(read_element(v, index, got));
    if (operation->reference_of_parts)
        operation->reference_of_parts(v->model, index, expected);
    else
        expected[0] = tool_reference(v->model, v->slot, index);
    if (expected->low > expected->high) return TOOL_OK;
    v->verdict.checked++;
    for (int part = 0; part < cg_parts_of(v->model->tensors[v->slot].type); part++) {
        if (is_right(v, got[part], expected[part])) continue;
        if (v->verdict.wrong++ == 0) describe_wrong(v, index, part, got[part], expected[part]);
        break;
    }
    return TOOL_OK;
}

static tool_status check_all(verifier *v) {
    int64_t index[CLGEMM_MAX_RANK] = {0};
    do TOOL_TRY(check_element(v, index));
    while (tool_next_index(v->model->tensors[v->slot].sizes, v->model->rank, index));
    return TOOL_OK;
}

// Eight corners come first. After them, every other sample leans to the edges.
static int64_t pick(int64_t sample, int dim, int64_t size, uint64_t *state) {
    if (sample < 8) return sample >> dim % 3 & 1 ? size - 1 : 0;
    uint64_t bits = tool_random(state);
    if (sample % 2 && bits >> 62 < 2) return bits >> 62 ? size - 1 : 0;
    return (int64_t)(bits % (uint64_t)size);
}

static tool_status check_sample(verifier *v, int64_t samples) {
    uint64_t state = 1;
    for (int64_t sample = 0; sample < samples; sample++) {
        int64_t index[CLGEMM_MAX_RANK] = {0};
        for (int d = 0; d < v->model->rank; d++)
            index[d] = pick(sample, d, v->model->tensors[v->slot].sizes[d], &state);
        TOOL_TRY(check_element(v, index));
    }
    return TOOL_OK;
}

static tool_status check_output(verifier *v, int64_t effort) {
    const tool_tensor *tensor = &v->model->tensors[v->slot];
    int64_t elements = tool_tensor_elements(tensor, v->model->rank);
    int64_t samples = effort / (tool_model_depth(v->model) + EFFORT_OF_EPILOGUE);
    if (samples < FEWEST_SAMPLES) samples = FEWEST_SAMPLES;
    v->verdict.total += elements;
    tool_status status = TOOL_OK;
    const tool_operation *operation = tool_operation_of(v->model);
    if (tensor->bytes / BYTES_WORTH_A_READ <= (size_t)samples ||
        (operation->needs_whole_output && operation->needs_whole_output(v->model))) {
        v->model->output = v->whole = malloc(tensor->bytes);
        status =
            v->whole ? v->read(v->source, v->slot, 0, tensor->bytes, v->whole) : TOOL_NO_MEMORY();
    } else if (samples > MOST_SINGLE_READS) {
        samples = MOST_SINGLE_READS;
    }
    if (status == TOOL_OK) status = elements <= samples ? check_all(v) : check_sample(v, samples);
    free(v->whole);
    v->whole = NULL;
    return status;
}

tool_status tool_verify(const tool_model *model, tool_reader *read, const void *source,
                        int64_t effort, tool_verdict *verdict) {
    tool_model copy = *model;
    verifier v = {.model = &copy, .read = read, .source = source};
    tool_status status = TOOL_OK;
    for (; v.slot < TOOL_SLOTS && status == TOOL_OK; v.slot++)
        if (tool_is_output(v.slot) && model->tensors[v.slot].bytes)
            status = check_output(&v, effort);
    v.verdict.error = v.exact_squares > 0 ? sqrt(v.error_squares / v.exact_squares) : 0;
    if (verdict) *verdict = v.verdict;
    if (status == TOOL_OK && v.verdict.wrong)
        status = TOOL_FAIL("wrong result: %s; %" PRId64 " of %" PRId64 " checked are wrong",
                           cg_text_string(&v.first_wrong), v.verdict.wrong, v.verdict.checked);
    cg_text_free(&v.first_wrong);
    return status;
}
