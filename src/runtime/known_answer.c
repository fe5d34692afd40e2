#include "runtime/known_answer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The host spends some milliseconds on this many products, and on fetching this many factors.
enum { MAX_PRODUCTS = 1 << 24, MAX_FACTORS = 1 << 19 };

typedef struct {
    int64_t on[CG_AXES];
} position;

// A value, and how far from it a right kernel may come.
typedef struct {
    double value, error;
} estimate;

static double rounded(clgemm_type type, double value) {
    uint64_t stored = 0;
    clgemm_encode(type, &value, 1, &stored, 0);
    clgemm_decode(type, &stored, 0, 1, &value);
    return value;
}

static bool must_be_positive(const cg_contraction *contraction, int slot) {
    return slot == CLGEMM_A_SCALE || slot == CLGEMM_B_SCALE || slot == CLGEMM_D_SCALE ||
           (slot >= CG_POST_SLOT &&
            contraction->epilogue.post[slot - CG_POST_SLOT].op == CLGEMM_DIV);
}

// High bits tell signed from unsigned instructions, where D can hold the sums that they give.
static bool takes_large_factors(const cg_contraction *contraction) {
    return cg_sums_integers(contraction) && contraction->axes[CG_K].length <= 4096 &&
           clgemm_type_bits(contraction->operands[CLGEMM_D].type) >= 32 &&
           contraction->epilogue.post_count == 0;
}

void cg_known_answer_init(const cg_contraction *contraction, cg_known_answer *answer) {
    enum { CHOICES = 5 };
    static const double small[CHOICES] = {-2, -1, 0, 1, 2};
    static const double large[CHOICES] = {-100, -3, 1, 2, 131};
    static const double positive[CHOICES] = {1, 2, 1, 2, 1};
    answer->contraction = contraction;
    uint64_t state = 1;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        if (!cg_has(contraction, slot)) continue;
        const double *choices = must_be_positive(contraction, slot) ? positive : small;
        if (slot <= CLGEMM_B && takes_large_factors(contraction)) choices = large;
        float held[CHOICES];
        for (int i = 0; i < CHOICES; i++)
            held[i] = (float)rounded(contraction->operands[slot].type, choices[i]);
        for (int i = 0; i < CG_PATTERN_LENGTH; i++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            answer->patterns[slot][i] = held[(state >> 33) % CHOICES];
        }
    }
}

static void clear_padding(const cg_contraction *contraction, clgemm_type type, unsigned char *data,
                          size_t elements) {
    static const double zero = 0;
    size_t k = (size_t)contraction->axes[CG_K].length;
    size_t pitch = (size_t)cg_packed_pitch(type, (int64_t)k);
    for (size_t line = 0; pitch && line + pitch <= elements; line += pitch)
        for (size_t i = k; i < pitch; i++) clgemm_encode(type, &zero, 1, data, line + i);
}

void cg_known_answer_fill(const cg_known_answer *answer, int slot, unsigned char *data,
                          size_t bytes) {
    const cg_operand *operand = &answer->contraction->operands[slot];
    size_t elements = bytes * 8 / (size_t)cg_type(operand->type)->bits;
    for (size_t i = 0; i < elements && i < CG_PATTERN_LENGTH; i++) {
        double value = (double)answer->patterns[slot][i];
        clgemm_encode(operand->type, &value, 1, data, i);
    }
    size_t period = (size_t)cg_bytes_of(operand->type, CG_PATTERN_LENGTH);
    for (size_t at = period; at < bytes; at += period)
        memcpy(data + at, data, bytes - at < period ? bytes - at : period);
    if (operand->padded) clear_padding(answer->contraction, operand->type, data, elements);
}

// The index along one dimension of an axis.
static int64_t digit_of(const cg_axis *axis, int64_t index, int dim) {
    for (int d = 0; d < dim; d++) index /= axis->size[d];
    return dim + 1 < axis->dims ? index % axis->size[dim] : index;
}

static int64_t offset_of(const cg_contraction *contraction, int slot, const position *at) {
    const cg_operand *operand = &contraction->operands[slot];
    int64_t offset = operand->origin;
    for (int axis = 0; axis < CG_AXES; axis++) {
        const cg_axis *along = &contraction->axes[axis];
        int64_t index = at->on[axis];
        if (operand->block[axis] > 1) index /= operand->block[axis];
        for (int d = 0; index && d < along->dims; d++)
            offset += digit_of(along, index, d) * operand->stride[axis][d];
    }
    return offset;
}

static double element_or(const cg_known_answer *answer, int slot, const position *at,
                         double absent) {
    if (!cg_has(answer->contraction, slot)) return absent;
    return (double)
        answer->patterns[slot][offset_of(answer->contraction, slot, at) % CG_PATTERN_LENGTH];
}

// `first` and `second` are the axes with which the operand's windows move.
static bool is_inside(const cg_contraction *contraction, int slot, int first, int second,
                      const position *at) {
    const cg_axis *axes = contraction->axes;
    const cg_operand *operand = &contraction->operands[slot];
    for (int w = 0; w < operand->window_count; w++) {
        const cg_window *window = &operand->windows[w];
        int64_t coordinate =
            window->origin +
            window->step[0] * digit_of(&axes[first], at->on[first], window->dim[0]) +
            window->step[1] * digit_of(&axes[second], at->on[second], window->dim[1]);
        if (coordinate < 0 || coordinate >= window->limit) return false;
    }
    return true;
}

static double factor_at(const cg_known_answer *answer, int input, const position *at) {
    if (!is_inside(answer->contraction, input, cg_outer_axis(input), CG_K, at)) return 0;
    return element_or(answer, cg_scale_of(input), at, 1) *
           (element_or(answer, input, at, 0) - element_or(answer, cg_zero_of(input), at, 0));
}

// Factors are whole numbers, because the scales are.
static void fetch_line(const cg_known_answer *answer, int input, position at, int16_t *line) {
    for (at.on[CG_K] = 0; at.on[CG_K] < answer->contraction->axes[CG_K].length; at.on[CG_K]++)
        line[at.on[CG_K]] = (int16_t)factor_at(answer, input, &at);
}

static double logistic(double x) { return 1 / (1 + exp(-x)); }

static double apply(const cg_post_op *post, double x, double y) {
    switch (post->op) {
    case CLGEMM_RELU: return fmax(x, 0);
    case CLGEMM_LEAKY_RELU: return x < 0 ? post->p * x : x;
    case CLGEMM_GELU: return x * erfc(-x / sqrt(2)) / 2;
    case CLGEMM_GELU_TANH: return x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x))) / 2;
    case CLGEMM_SILU: return x * logistic(x);
    case CLGEMM_SIGMOID: return logistic(x);
    case CLGEMM_TANH: return tanh(x);
    case CLGEMM_CLIP: return fmin(fmax(x, post->p), post->q);
    case CLGEMM_HARD_SWISH: return x * fmin(fmax(x / 6 + 0.5, 0), 1);
    case CLGEMM_LINEAR: return post->p * x + post->q;
    case CLGEMM_ADD: return x + y;
    case CLGEMM_SUB: return x - y;
    case CLGEMM_MUL: return x * y;
    case CLGEMM_DIV: return x / y;
    case CLGEMM_MIN: return fmin(x, y);
    case CLGEMM_MAX: return fmax(x, y);
    case CLGEMM_PRELU: return x < 0 ? y * x : x;
    }
    return (double)NAN;
}

// Generous for one step in f32, with the quick functions that kernels use.
static double error_of_step(double x) { return 1e-5 * (1 + fabs(x)); }

static estimate finish(const cg_known_answer *answer, const position *at, int64_t sum) {
    const cg_epilogue *epilogue = &answer->contraction->epilogue;
    double product = epilogue->alpha * (double)sum;
    double x = product + epilogue->beta * element_or(answer, CLGEMM_C, at, 0) +
               element_or(answer, CLGEMM_BIAS, at, 0);
    double error = error_of_step(product);
    for (int i = 0; i < epilogue->post_count; i++) {
        x = apply(&epilogue->post[i], x, element_or(answer, CG_POST_SLOT + i, at, 0));
        error = 2 * error + error_of_step(x); // with these operands, no slope is more than 2
    }
    x = x / element_or(answer, CLGEMM_D_SCALE, at, 1) + element_or(answer, CLGEMM_D_ZERO, at, 0);
    const cg_type_info *type = cg_type(answer->contraction->operands[CLGEMM_D].type);
    if (epilogue->rounding == CLGEMM_ROUND_STOCHASTIC)
        error += type->is_integer ? 1
                                  : ldexp(fmax(fabs(x) + error, ldexp(1, type->min_exponent)),
                                          -type->fraction_bits);
    return (estimate){x, error};
}

static bool judge(const cg_known_answer *answer, const void *d, int64_t offset, estimate right) {
    clgemm_type type = answer->contraction->operands[CLGEMM_D].type;
    double found = 0;
    clgemm_decode(type, d, (size_t)offset, 1, &found);
    if (fabs(found - right.value) <= right.error ||
        (found >= rounded(type, right.value - right.error) &&
         found <= rounded(type, right.value + right.error)))
        return true;
    const cg_axis *axes = answer->contraction->axes;
    cg_text values = {0};
    cg_text_real(&values, found);
    cg_text_add(&values, " instead of ");
    cg_text_real(&values, rounded(type, right.value));
    cg_error_set(CL_SUCCESS,
                 "the kernel failed its self-check: a %" PRId64 "x%" PRId64 "x%" PRId64
                 " product has %s in element %" PRId64,
                 axes[CG_M].length, axes[CG_N].length, axes[CG_K].length, cg_text_string(&values),
                 offset);
    cg_text_free(&values);
    return false;
}

static int64_t dot(const int16_t *a, const int16_t *b, int64_t length) {
    int64_t sum = 0;
    for (int64_t i = 0; i < length; i++) sum += (int64_t)a[i] * b[i];
    return sum;
}

// The indices 0, step, 2 * step... An odd step meets every lane of a tile.
typedef struct {
    int64_t step, count;
} sample;

static sample sample_of(int64_t length, int64_t most) {
    int64_t step = cg_ceil_div(length, cg_max(most, 1)) | 1;
    return (sample){step, cg_ceil_div(length, step)};
}

typedef struct {
    sample batches, rows, cols;
    int16_t *lines;  // a row of A, and then the sampled columns of B
    int64_t *totals; // of a scatter: the sum for each element of D
} survey;

static bool survey_batch(const cg_known_answer *answer, const survey *s, int64_t batch,
                         const void *d) {
    const cg_contraction *contraction = answer->contraction;
    int64_t k = contraction->axes[CG_K].length;
    for (int64_t j = 0; j < s->cols.count; j++)
        fetch_line(answer, CLGEMM_B, (position){{batch, 0, j * s->cols.step}},
                   s->lines + (j + 1) * k);
    for (int64_t i = 0; i < s->rows.count; i++) {
        fetch_line(answer, CLGEMM_A, (position){{batch, i * s->rows.step}}, s->lines);
        for (int64_t j = 0; j < s->cols.count; j++) {
            position at = {{batch, i * s->rows.step, j * s->cols.step}};
            if (!is_inside(contraction, CLGEMM_D, CG_M, CG_N, &at)) continue;
            int64_t sum = dot(s->lines, s->lines + (j + 1) * k, k);
            int64_t offset = offset_of(contraction, CLGEMM_D, &at);
            if (s->totals)
                s->totals[offset] += sum;
            else if (!judge(answer, d, offset, finish(answer, &at, sum)))
                return false;
        }
    }
    return true;
}

static bool judge_totals(const cg_known_answer *answer, const int64_t *totals, const void *d) {
    for (int64_t i = 0; i < answer->contraction->operands[CLGEMM_D].extent; i++) {
        double x = (double)answer->patterns[CLGEMM_D][i % CG_PATTERN_LENGTH] +
                   answer->contraction->epilogue.alpha * (double)totals[i];
        if (!judge(answer, d, i, (estimate){x, error_of_step(x)})) return false;
    }
    return true;
}

static survey plan_survey(const cg_contraction *contraction) {
    enum { MAX_BATCHES = 4, JUDGING_COST = 64 }; // an element's, in products
    const cg_axis *axes = contraction->axes;
    int64_t k = axes[CG_K].length;
    survey s = {.batches = {1, axes[CG_BATCH].length},
                .rows = {1, axes[CG_M].length},
                .cols = {1, axes[CG_N].length}};
    if (contraction->scatters) return s; // an element of D takes sums from all over
    s.batches = sample_of(axes[CG_BATCH].length, MAX_BATCHES);
    int64_t most_lines = MAX_FACTORS / (s.batches.count * (k + 1));
    s.cols = sample_of(axes[CG_N].length, most_lines);
    int64_t row_cost = s.batches.count * s.cols.count * (k + JUDGING_COST);
    s.rows = sample_of(axes[CG_M].length, cg_min(most_lines, MAX_PRODUCTS / row_cost));
    return s;
}

static clgemm_status compare_phase(const cg_known_answer *answer, const void *d, bool *is_right) {
    const cg_contraction *contraction = answer->contraction;
    survey s = plan_survey(contraction);
    s.lines =
        calloc((size_t)((s.cols.count + 1) * contraction->axes[CG_K].length + 1), sizeof *s.lines);
    if (contraction->scatters)
        s.totals = calloc((size_t)contraction->operands[CLGEMM_D].extent, sizeof *s.totals);
    bool has_memory = s.lines && (s.totals || !contraction->scatters);
    *is_right = has_memory;
    for (int64_t i = 0; *is_right && i < s.batches.count; i++)
        *is_right = survey_batch(answer, &s, i * s.batches.step, d);
    if (*is_right && s.totals) *is_right = judge_totals(answer, s.totals, d);
    free(s.lines);
    free(s.totals);
    return has_memory ? CLGEMM_SUCCESS : CG_NO_MEMORY();
}

clgemm_status cg_known_answer_compare(cg_known_answer *answer, const void *d, bool *is_right) {
    const cg_contraction *whole = answer->contraction;
    clgemm_status status = compare_phase(answer, d, is_right);
    for (int i = 1; status == CLGEMM_SUCCESS && *is_right && i < whole->phase_count; i++) {
        answer->contraction = &whole->phases[i];
        status = compare_phase(answer, d, is_right);
    }
    answer->contraction = whole;
    return status;
}
