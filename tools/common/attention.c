// Attention's reference: one element of an output in double precision, with a bound on its error.
#include "common/operations.h"

#include <math.h>

enum { SEQUENCE, HEAD, LENGTH, LINE, RANK };

static bool has(const tool_model *model, int slot) { return model->tensors[slot].type; }

static int64_t size_of(const tool_model *model, int slot, int dim) {
    return model->tensors[slot].sizes[dim];
}

static void describe(tool_model *model) {
    int64_t q[CLGEMM_MAX_RANK];
    clgemm_problem_get_attention(model->problem, &model->scale, &model->is_causal, &model->window,
                                 &model->softcap);
    clgemm_problem_get_tensor(model->problem, CLGEMM_A, NULL, NULL, q, NULL);
    if (isnan(model->scale)) model->scale = 1 / sqrt((double)q[LINE]);
}

static int64_t most_keys(const tool_model *model) {
    return size_of(model, CLGEMM_B, LENGTH) *
           (has(model, CG_PAGES_SLOT) ? size_of(model, CG_PAGES_SLOT, LINE) : 1);
}

static int64_t depth(const tool_model *model) {
    return most_keys(model) * (size_of(model, CLGEMM_A, LINE) + 1);
}

typedef struct {
    int64_t begin, end;
} span;

// A model without values stands for sequences of the full length.
static span visible_keys(const tool_model *model, int64_t sequence, int64_t query) {
    const int64_t index[RANK] = {sequence};
    double end = (double)most_keys(model);
    if (model->tensors[CG_LENGTHS_SLOT].values)
        end = fmin(end, tool_value_at(model, CG_LENGTHS_SLOT, index));
    if (model->is_causal || model->window)
        end -= (double)(size_of(model, CLGEMM_A, LENGTH) - 1 - query);
    end = fmax(end, 0);
    return (span){model->window ? (int64_t)fmax(end - (double)model->window, 0) : 0, (int64_t)end};
}

// Hidden keys do not count, as other libraries' figures have it.
static double flops(const tool_model *model) {
    double pairs = 0;
    for (int64_t sequence = 0; sequence < size_of(model, CLGEMM_A, SEQUENCE); sequence++) {
        for (int64_t query = 0; query < size_of(model, CLGEMM_A, LENGTH); query++) {
            span keys = visible_keys(model, sequence, query);
            pairs += (double)(keys.end - keys.begin);
        }
    }
    return 2 * pairs * (double)size_of(model, CLGEMM_A, HEAD) *
           (double)(size_of(model, CLGEMM_A, LINE) + size_of(model, CLGEMM_D, LINE));
}

// Sequences are from half full to full. Pages are dealt out in a random order, and shared only if
// the pool is too small.
static void draw(const tool_model *model, int slot, uint64_t *state, double *values, size_t count) {
    uint64_t keys = (uint64_t)most_keys(model);
    uint64_t pool = (uint64_t)size_of(model, CLGEMM_B, SEQUENCE);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = tool_random(state);
        if (slot == CG_LENGTHS_SLOT) {
            values[i] = (double)(keys - bits % (keys / 2 + 1));
            continue;
        }
        size_t other = (size_t)(bits % (i + 1));
        values[i] = values[other];
        values[other] = pool ? (double)(i % pool) : 0;
    }
}

static double element(const tool_model *model, int slot, int scale, const int64_t *index) {
    double value = tool_value_at(model, slot, index);
    return has(model, scale) ? value * tool_value_at(model, scale, index) : value;
}

// Where K and V keep a key of the row. False if its page is not in the pool.
static bool locate(const tool_model *model, const int64_t *row, int64_t key, int64_t *index) {
    int64_t members = size_of(model, CLGEMM_A, HEAD) / size_of(model, CLGEMM_B, HEAD);
    index[SEQUENCE] = row[SEQUENCE];
    index[HEAD] = row[HEAD] / members;
    index[LENGTH] = key;
    if (!has(model, CG_PAGES_SLOT)) return true;
    int64_t page = size_of(model, CLGEMM_B, LENGTH);
    const int64_t entry[RANK] = {0, 0, row[SEQUENCE], key / page};
    index[SEQUENCE] = (int64_t)tool_value_at(model, CG_PAGES_SLOT, entry);
    index[LENGTH] = key % page;
    return index[SEQUENCE] >= 0 && index[SEQUENCE] < size_of(model, CLGEMM_B, SEQUENCE);
}

static const double f32_unit = 0x1p-24;

// The relative error of a rounding to the type in which the problem may be multiplied.
static double operand_unit(const tool_model *model) {
    clgemm_type q = model->tensors[CLGEMM_A].type;
    if (q == CLGEMM_F32 && !(model->math & (CLGEMM_MATH_F16 | CLGEMM_MATH_BF16))) return 0;
    bool has_bf16 = q == CLGEMM_BF16 || model->tensors[CLGEMM_B].type == CLGEMM_BF16 ||
                    model->tensors[CG_V_SLOT].type == CLGEMM_BF16;
    return has_bf16 || model->math & CLGEMM_MATH_BF16 ? 0x1p-8 : 0x1p-11;
}

static double input_error(const tool_model *model, int slot, int scale) {
    clgemm_type type = model->tensors[slot].type;
    bool is_rounded =
        type == CLGEMM_F32 || has(model, scale) || clgemm_type_block_elements(type) > 1;
    return is_rounded ? operand_unit(model) + 2 * f32_unit : 0;
}

// Errors of random signs mostly cancel.
typedef struct {
    double sum, squares;
} errors;

static void add_error(errors *all, double error) {
    all->sum += error;
    all->squares += error * error;
}

static double bound_of(const tool_model *model, errors all) {
    return model->is_random ? fmin(all.sum, 4 * sqrt(all.squares)) : all.sum;
}

typedef struct {
    double value, error;
} estimate;

static estimate score_of(const tool_model *model, const int64_t *row, int64_t key) {
    int64_t q[RANK] = {row[SEQUENCE], row[HEAD], row[LENGTH]};
    int64_t k[RANK];
    int64_t dim = locate(model, row, key, k) ? size_of(model, CLGEMM_A, LINE) : 0;
    double sum = 0;
    errors terms = {0, 0};
    for (q[LINE] = k[LINE] = 0; q[LINE] < dim; k[LINE] = ++q[LINE]) {
        double term = model->scale * element(model, CLGEMM_A, CLGEMM_A_SCALE, q) *
                      element(model, CLGEMM_B, CLGEMM_B_SCALE, k);
        sum += term;
        add_error(&terms, fabs(term));
    }
    double relative = input_error(model, CLGEMM_A, CLGEMM_A_SCALE) +
                      input_error(model, CLGEMM_B, CLGEMM_B_SCALE) + f32_unit * (double)(dim + 8);
    estimate score = {sum, relative * bound_of(model, terms)};
    if (model->softcap != 0) score.value = model->softcap * tanh(sum / model->softcap);
    score.error += 16 * f32_unit * fabs(score.value);
    q[LINE] = key;
    if (has(model, CG_MASK_SLOT)) score.value += tool_value_at(model, CG_MASK_SLOT, q);
    score.error = isinf(score.value) ? 0 : score.error + 4 * f32_unit * fabs(score.value);
    return score;
}

// A sum of weighted terms, and what the errors of the weights may add to it.
typedef struct {
    double sum, magnitudes;
    errors of_weights, of_roundings;
} weighted;

static void add_term(weighted *all, double weight, double weight_error, double term) {
    all->sum += weight * term;
    all->magnitudes += fabs(term);
    add_error(&all->of_weights, weight_error * fabs(term));
    add_error(&all->of_roundings, weight * fabs(term));
}

static void rescale(weighted *all, double factor) {
    all->sum *= factor;
    all->of_weights =
        (errors){all->of_weights.sum * factor, all->of_weights.squares * factor * factor};
    all->of_roundings =
        (errors){all->of_roundings.sum * factor, all->of_roundings.squares * factor * factor};
}

typedef struct {
    double peak;
    weighted total, values;
} softmax;

static void add_key(softmax *row, estimate score, double value) {
    if (score.value == -HUGE_VAL) return;
    if (score.value > row->peak) {
        rescale(&row->total, exp(row->peak - score.value));
        rescale(&row->values, exp(row->peak - score.value));
        row->peak = score.value;
    }
    double gap = score.value - row->peak;
    double weight = exp(gap);
    double error = exp(gap + 2 * score.error + f32_unit * (32 - 4 * gap)) - weight;
    add_term(&row->total, weight, error, 1);
    add_term(&row->values, weight, error, value);
}

static softmax softmax_of(const tool_model *model, const int64_t *index, span keys) {
    softmax row = {.peak = -HUGE_VAL};
    if (has(model, CG_SINKS_SLOT))
        add_key(&row, (estimate){tool_value_at(model, CG_SINKS_SLOT, index), 0}, 0);
    for (int64_t key = keys.begin; key < keys.end; key++) {
        int64_t v[RANK] = {[LINE] = index[LINE]};
        bool is_there = locate(model, index, key, v);
        add_key(&row, score_of(model, index, key),
                is_there ? element(model, CG_V_SLOT, CG_V_SCALE_SLOT, v) : 0);
    }
    return row;
}

static estimate result_of(const tool_model *model, int slot, const int64_t *index) {
    span keys = visible_keys(model, index[SEQUENCE], index[LENGTH]);
    softmax row = softmax_of(model, index, keys);
    double total = row.total.sum;
    if (total == 0) return (estimate){slot == CLGEMM_D ? 0 : -HUGE_VAL, 0};
    double additions = (double)(keys.end - keys.begin) + 16;
    double adding =
        f32_unit * (model->is_random ? 4 * sqrt(additions) + additions / 8 : 2 * additions);
    double of_total = bound_of(model, row.total.of_weights) / total + adding;
    if (slot != CLGEMM_D)
        return (estimate){row.peak + log(total),
                          of_total + 8 * f32_unit * (fabs(row.peak) + log(total))};
    double value = row.values.sum / total;
    double rounding = operand_unit(model) + input_error(model, CG_V_SLOT, CG_V_SCALE_SLOT) + adding;
    // A weight in f16 may be subnormal.
    double flushed = operand_unit(model) > 0 ? 0x1p-25 * row.values.magnitudes : 0x1p-120;
    return (estimate){value, (of_total + adding) * fabs(value) +
                                 (bound_of(model, row.values.of_weights) +
                                  rounding * bound_of(model, row.values.of_roundings) + flushed) /
                                     total};
}

static tool_expected reference(const tool_model *model, int slot, const int64_t *index) {
    estimate x = result_of(model, slot, index);
    clgemm_type type = model->tensors[slot].type;
    if (!isfinite(x.value)) x.error = 0;
    if (isnan(x.error)) x.error = HUGE_VAL;
    return (tool_expected){x.value, tool_round_to(type, x.value - x.error),
                           tool_round_to(type, x.value + x.error)};
}

const tool_operation tool_attention = {
    .depth = depth, .describe = describe, .flops = flops, .draw = draw, .reference = reference};
