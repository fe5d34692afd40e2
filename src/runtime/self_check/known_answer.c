#include "runtime/self_check/known_answer.h"

#include "parts/expansion.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { DOT_BLOCK = 16 }; // lines are padded to whole blocks, which any compiler vectorises

typedef struct {
    int64_t on[CG_AXES];
} position;

// A value, and how far from it a right kernel may come.
typedef struct {
    double value, error;
} estimate;

// One output, as it is judged.
typedef struct {
    const cg_known_inputs *inputs;
    const cg_contraction *contraction; // the inputs', or one of its phases
    int slot;
    const unsigned char *data;
    size_t elements;
    bool *is_judged; // for each element
    bool is_right;   // so far
} judgement;

// The index along one dimension of an axis.
static int64_t digit_of(const cg_axis *axis, int64_t index, int dim) {
    for (int d = 0; d < dim; d++) index /= axis->size[d];
    return dim + 1 < axis->dims ? index % axis->size[dim] : index;
}

static int64_t offset_along(const cg_contraction *contraction, int slot, int axis, int64_t index) {
    const cg_operand *operand = &contraction->operands[slot];
    const cg_axis *along = &contraction->axes[axis];
    int64_t offset = 0;
    if (operand->block[axis] > 1) index /= operand->block[axis];
    for (int d = 0; index && d < along->dims; d++)
        offset += digit_of(along, index, d) * operand->stride[axis][d];
    return offset;
}

static int64_t index_at(const judgement *j, int slot, int axis, int64_t place) {
    return j->inputs->patterns[slot][offset_along(j->contraction, slot, axis, place)];
}

// True too if there is no such index tensor.
static bool is_valid(const judgement *j, int slot, const position *at) {
    int axis = cg_axis_of_index(j->contraction, slot);
    return axis < 0 || (uint64_t)index_at(j, slot, axis, at->on[axis]) <
                           (uint64_t)j->contraction->operands[slot].limit;
}

static int64_t offset_of(const judgement *j, int slot, const position *at) {
    const cg_operand *operand = &j->contraction->operands[slot];
    int64_t offset = operand->origin;
    for (int axis = 0; axis < CG_AXES; axis++) {
        int lookup = operand->lookup[axis];
        int64_t index = at->on[axis];
        if (lookup) {
            int64_t found = cg_max(cg_min(index_at(j, lookup, axis, index),
                                          j->contraction->operands[lookup].limit - 1),
                                   0);
            if (axis == CG_BATCH)
                offset += found * operand->matrix_stride;
            else
                index = found;
        }
        offset += offset_along(j->contraction, slot, axis, index);
    }
    return offset;
}

static int pattern_index(const cg_contraction *contraction, int slot, int64_t offset) {
    int length = cg_pattern_length(contraction->operands[slot].type);
    return (int)((offset % length + length) % length);
}

static int place_of(const judgement *j, int slot, const position *at) {
    return pattern_index(j->contraction, slot, offset_of(j, slot, at));
}

static double element_or(const judgement *j, int slot, const position *at, double absent) {
    if (!cg_has(j->contraction, slot)) return absent;
    return j->inputs->patterns[slot][place_of(j, slot, at)];
}

// What an index along `axis` adds to the window's coordinate. `side` picks the window's dim and
// step.
static int64_t window_part(const cg_window *window, int side, const cg_axis *axis, int64_t index) {
    return window->step[side] * digit_of(axis, index, window->dim[side]);
}

static bool is_inside_d(const cg_contraction *contraction, const position *at) {
    const cg_operand *d = &contraction->operands[CLGEMM_D];
    for (const cg_window *window = d->windows; window < d->windows + d->window_count; window++) {
        int64_t coordinate = window->origin +
                             window_part(window, 0, &contraction->axes[CG_M], at->on[CG_M]) +
                             window_part(window, 1, &contraction->axes[CG_N], at->on[CG_N]);
        if (coordinate < 0 || coordinate >= window->limit) return false;
    }
    return true;
}

// A dequantised operand is made from three tensors: the input, its zero point or min, and its
// scale.
enum { ELEMENT, ZERO, SCALE, MIN, SOURCES };

// What one value of k adds to the offsets in those tensors, and to the windows' coordinates.
typedef struct {
    int places[SOURCES];
    int64_t coordinates[CG_MAX_SPATIAL];
} k_part;

// -1 if the input has no such tensor.
static int source_slot(const cg_contraction *contraction, int input, int source) {
    if (source == ELEMENT) return input;
    int slot = source == SCALE ? cg_scale_of(input) : cg_zero_of(input);
    return cg_has(contraction, slot) && contraction->operands[slot].is_min == (source == MIN) ? slot
                                                                                              : -1;
}

static int with_source(int source, int so_far, int value) {
    if (source == ELEMENT) return value;
    if (source == SCALE) return so_far * value;
    return source == ZERO ? so_far - value : so_far + value;
}

static void list_k_parts(const judgement *j, int input, k_part *parts) {
    const cg_contraction *contraction = j->contraction;
    const position start = {{0}};
    const cg_operand *operand = &contraction->operands[input];
    const cg_axis *k = &contraction->axes[CG_K];
    for (position at = {{0}}; at.on[CG_K] < k->length; at.on[CG_K]++, parts++) {
        for (int source = 0; source < SOURCES; source++) {
            int slot = source_slot(contraction, input, source);
            if (slot >= 0)
                parts->places[source] = pattern_index(
                    contraction, slot, offset_of(j, slot, &at) - offset_of(j, slot, &start));
        }
        for (int w = 0; w < operand->window_count; w++)
            parts->coordinates[w] = window_part(&operand->windows[w], 1, k, at.on[CG_K]);
    }
}

// The dequantised values of a row of A or a column of B, as multiples of cg_operand_unit(). They
// are whole numbers, because the scales are.
static void fetch_line(const judgement *j, int input, const k_part *parts, position at,
                       int16_t *line) {
    const cg_contraction *contraction = j->contraction;
    const cg_operand *operand = &contraction->operands[input];
    int64_t k = contraction->axes[CG_K].length;
    for (int source = 0; source < SOURCES; source++) {
        int slot = source_slot(contraction, input, source);
        if (slot < 0) continue;
        const int16_t *pattern = j->inputs->patterns[slot];
        int start = place_of(j, slot, &at);
        int length = cg_pattern_length(contraction->operands[slot].type);
        for (int64_t i = 0; i < k; i++) {
            int place = start + parts[i].places[source];
            line[i] = (int16_t)with_source(source, line[i],
                                           pattern[place < length ? place : place - length]);
        }
    }
    int outer = cg_outer_axis(input);
    for (int w = 0; w < operand->window_count; w++) {
        const cg_window *window = &operand->windows[w];
        int64_t start =
            window->origin + window_part(window, 0, &contraction->axes[outer], at.on[outer]);
        for (int64_t i = 0; i < k; i++)
            if ((uint64_t)(start + parts[i].coordinates[w]) >= (uint64_t)window->limit) line[i] = 0;
    }
}

// Generous for one step in f32, with the quick functions that kernels use.
static double error_of_step(double x) { return 1e-5 * (1 + fabs(x)); }

// A kernel that flushes subnormals to zero loses the whole result. So that variation can allow a
// large error, which matrix units need for subnormal inputs.
static estimate scaled(const cg_known_inputs *inputs, int64_t sum) {
    double scale =
        inputs->alpha * cg_operand_unit(inputs, CLGEMM_A) * cg_operand_unit(inputs, CLGEMM_B);
    double product = scale * (double)sum;
    double slack = cg_has_subnormals(inputs) ? scale + fabs(product) / 64 : 0;
    return (estimate){product, error_of_step(product) + slack};
}

// The value before the gate and the post-ops.
static estimate begin(const judgement *j, const position *at, int64_t sum) {
    bool has_matrix = is_valid(j, CLGEMM_B_INDEX, at);
    estimate x = scaled(j->inputs, has_matrix && is_valid(j, CLGEMM_A_ROWS, at) ? sum : 0);
    x.value += j->inputs->beta * element_or(j, CLGEMM_C, at, 0);
    if (has_matrix) x.value += element_or(j, CLGEMM_BIAS, at, 0);
    return x;
}

static estimate gated(clgemm_post_op activation, estimate gate, estimate up) {
    const cg_post_op post = {.op = activation};
    double y = cg_post_op_apply(&post, gate.value, 0);
    double error = cg_post_op_slope(&post, 0) * gate.error + error_of_step(y);
    return (estimate){y * up.value, error * (fabs(up.value) + up.error) + fabs(y) * up.error +
                                        error_of_step(y * up.value)};
}

static estimate finish(const judgement *j, const position *at, estimate begun) {
    const cg_epilogue *epilogue = &j->contraction->epilogue;
    double x = begun.value;
    double error = begun.error;
    for (int i = 0; i < epilogue->post_count; i++) {
        double y = element_or(j, CG_POST_SLOT + i, at, 0);
        x = cg_post_op_apply(&epilogue->post[i], x, y);
        error = fmax(cg_post_op_slope(&epilogue->post[i], y), 2) * error + error_of_step(x);
    }
    x = x / element_or(j, CLGEMM_D_SCALE, at, 1) + element_or(j, CLGEMM_D_ZERO, at, 0);
    const cg_type_info *type = cg_type(j->contraction->operands[CLGEMM_D].type);
    if (epilogue->rounding == CLGEMM_ROUND_STOCHASTIC)
        error += type->is_integer ? 1
                                  : ldexp(fmax(fabs(x) + error, ldexp(1, type->min_exponent)),
                                          -type->fraction_bits);
    return (estimate){x, j->inputs->is_exact ? 0 : error};
}

static void report(judgement *j, int64_t offset, double found, double right) {
    static const char *const circumstances[CG_VARIATIONS] = {
        [CG_ORDINARY] = "",
        [CG_SUBNORMAL_A] = ", with subnormals in a",
        [CG_SUBNORMAL_B] = ", with subnormals in b",
        [CG_LARGE_SCALES] = ", with large scales",
        [CG_FAR_ZEROS] = ", with far zero points",
        [CG_WITHOUT_C] = ", with a beta of 0"};
    const cg_axis *axes = j->contraction->axes;
    cg_text values = {0};
    cg_text_real(&values, found);
    cg_text_add(&values, " instead of ");
    cg_text_real(&values, right);
    cg_error_set(CL_SUCCESS,
                 "it failed its self-check: at %" PRId64 "x%" PRId64 "x%" PRId64
                 "%s, %s has %s in element %" PRId64,
                 axes[CG_M].length, axes[CG_N].length, axes[CG_K].length,
                 circumstances[j->inputs->variation],
                 cg_has(j->contraction, CLGEMM_B) ? cg_slot_name(j->slot) : "a copy",
                 cg_text_string(&values), offset);
    cg_text_free(&values);
    j->is_right = false;
}

static void judge(judgement *j, int64_t offset, estimate right) {
    clgemm_type type = j->contraction->operands[j->slot].type;
    double found = 0;
    clgemm_decode(type, j->data, (size_t)offset, 1, &found);
    if (j->is_judged) j->is_judged[offset] = true;
    if (!j->is_right || fabs(found - right.value) <= right.error ||
        (found >= cg_rounded(type, right.value - right.error) &&
         found <= cg_rounded(type, right.value + right.error)))
        return;
    report(j, offset, found, cg_rounded(type, right.value));
}

static int32_t dot(const int16_t *a, const int16_t *b, int64_t length) {
    int32_t sum = 0;
    for (int64_t i = 0; i < length; i += DOT_BLOCK)
        for (int lane = 0; lane < DOT_BLOCK; lane++) sum += a[i + lane] * b[i + lane];
    return sum;
}

// The host's working memory for one phase.
typedef struct {
    int64_t pitch;
    k_part *parts[2];
    int16_t *lines;        // a row of A, and then the columns of B
    int64_t *accumulators; // of a scatter: the sum for each element of D
    estimate *gates;       // of a gated product: one matrix of them
} scratch;

// Where a grouped product's rows start, for the group of this batch item or the next.
static int64_t first_row(const judgement *j, int64_t batch, bool of_next) {
    int passes = cg_passes(j->contraction);
    if (!cg_has(j->contraction, CLGEMM_ROW_ENDS))
        return of_next ? j->contraction->axes[CG_M].length : 0;
    int64_t group = batch / passes + of_next;
    return group == 0 ? 0 : index_at(j, CLGEMM_ROW_ENDS, CG_BATCH, (group - 1) * passes);
}

static void judge_result(judgement *j, const scratch *s, const position *at, int64_t sum) {
    const cg_contraction *contraction = j->contraction;
    int64_t offset = offset_of(j, CLGEMM_D, at);
    if (s->accumulators) {
        s->accumulators[offset] += sum;
        return;
    }
    estimate x = begin(j, at, sum);
    if (s->gates) {
        estimate *gate = &s->gates[at->on[CG_M] * contraction->axes[CG_N].length + at->on[CG_N]];
        if (at->on[CG_BATCH] % 2 == 0) {
            *gate = x;
            return;
        }
        x = gated(contraction->epilogue.gate, *gate, x);
    }
    judge(j, offset, finish(j, at, x));
}

static void judge_product(judgement *j, const scratch *s, int64_t batch) {
    int64_t cols = j->contraction->axes[CG_N].length;
    for (int64_t col = 0; col < cols; col++)
        fetch_line(j, CLGEMM_B, s->parts[CLGEMM_B], (position){{batch, 0, col}},
                   s->lines + (col + 1) * s->pitch);
    int64_t end = first_row(j, batch, true);
    for (int64_t row = first_row(j, batch, false); j->is_right && row < end; row++) {
        position at = {{batch, row}};
        if (!is_valid(j, CLGEMM_D_ROWS, &at)) continue;
        fetch_line(j, CLGEMM_A, s->parts[CLGEMM_A], at, s->lines);
        for (; at.on[CG_N] < cols; at.on[CG_N]++)
            if (is_inside_d(j->contraction, &at))
                judge_result(j, s, &at,
                             dot(s->lines, s->lines + (at.on[CG_N] + 1) * s->pitch, s->pitch));
    }
}

static void judge_scatter(judgement *j, const int64_t *accumulators) {
    for (int64_t i = 0; i < (int64_t)j->elements; i++) {
        estimate added = scaled(j->inputs, accumulators[i]);
        double x =
            j->inputs->patterns[CLGEMM_D][pattern_index(j->contraction, CLGEMM_D, i)] + added.value;
        judge(j, i, (estimate){x, added.error + error_of_step(x)});
    }
}

// A row or column sum that is itself subnormal may be flushed to zero when it is stored.
static void judge_sums(judgement *j, const scratch *s, int64_t batch) {
    const cg_contraction *contraction = j->contraction;
    const cg_type_info *type = cg_type(contraction->operands[j->slot].type);
    int input = j->slot - CLGEMM_A_SUMS;
    int outer = cg_outer_axis(input);
    for (position at = {{batch}}; at.on[outer] < contraction->axes[outer].length; at.on[outer]++) {
        fetch_line(j, input, s->parts[input], at, s->lines);
        int64_t sum = 0;
        for (int64_t i = 0; i < s->pitch; i++) sum += s->lines[i];
        double x = (double)sum * cg_operand_unit(j->inputs, input);
        bool is_tiny = fabs(x) < ldexp(1, (int)cg_max(type->min_exponent, -126));
        judge(j, offset_of(j, j->slot, &at), (estimate){x, is_tiny ? fabs(x) : 0});
    }
}

static clgemm_status judge_phase(judgement *j) {
    const cg_contraction *contraction = j->contraction;
    const cg_axis *axes = contraction->axes;
    bool scatters = contraction->scatters && j->slot == CLGEMM_D;
    scratch s = {.pitch = cg_round_up(axes[CG_K].length, DOT_BLOCK)};
    s.parts[CLGEMM_A] = calloc(2 * (size_t)s.pitch + 1, sizeof(k_part));
    s.lines = calloc((size_t)((axes[CG_N].length + 1) * s.pitch + 1), sizeof *s.lines);
    s.accumulators = scatters ? calloc(j->elements, sizeof *s.accumulators) : NULL;
    bool is_gated = contraction->epilogue.gate != 0;
    s.gates =
        is_gated ? calloc((size_t)(axes[CG_M].length * axes[CG_N].length), sizeof *s.gates) : NULL;
    bool has_memory =
        s.parts[CLGEMM_A] && s.lines && (s.accumulators || !scatters) && (s.gates || !is_gated);
    if (has_memory) {
        s.parts[CLGEMM_B] = s.parts[CLGEMM_A] + s.pitch;
        for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
            list_k_parts(j, input, s.parts[input]);
        for (int64_t batch = 0; batch < axes[CG_BATCH].length; batch++)
            (j->slot == CLGEMM_D ? judge_product : judge_sums)(j, &s, batch);
        if (scatters) judge_scatter(j, s.accumulators);
    }
    free(s.parts[CLGEMM_A]);
    free(s.lines);
    free(s.accumulators);
    free(s.gates);
    return has_memory ? CLGEMM_SUCCESS : CG_NO_MEMORY();
}

static void judge_gaps(judgement *j) {
    const uint64_t blank = CG_BLANK * 0x0101010101010101U;
    double untouched = 0;
    clgemm_decode(j->contraction->operands[j->slot].type, &blank, 0, 1, &untouched);
    for (size_t i = 0; j->is_right && i < j->elements; i++)
        if (!j->is_judged[i]) judge(j, (int64_t)i, (estimate){untouched, 0});
}

clgemm_status cg_judge_output(const cg_known_inputs *inputs, int slot, const unsigned char *data,
                              size_t bytes, bool *is_right) {
    const cg_contraction *whole = inputs->contraction;
    size_t elements = bytes * 8 / (size_t)clgemm_type_bits(whole->operands[slot].type);
    judgement j = {inputs, whole, slot, data, elements, calloc(elements, sizeof(bool)), true};
    clgemm_status status = j.is_judged ? judge_phase(&j) : CG_NO_MEMORY();
    for (int i = 1; status == CLGEMM_SUCCESS && j.is_right && i < whole->phase_count; i++) {
        j.contraction = &whole->phases[i];
        status = judge_phase(&j);
    }
    if (status == CLGEMM_SUCCESS) judge_gaps(&j);
    free(j.is_judged);
    *is_right = j.is_right;
    return status;
}

// The known value of a tensor that a copy reads, or `absent`.
static double copied_value(const judgement *j, int slot, const position *at, double absent) {
    if (!cg_has(j->contraction, slot)) return absent;
    int known = 0;
    while (j->inputs->contraction->operands[known].role != j->contraction->operands[slot].role)
        known++;
    int place = place_of(j, slot, at);
    return j->inputs->patterns[known][place] * j->inputs->units[known];
}

static estimate copied(const judgement *j, const position *at, int raise) {
    double element = copied_value(j, CLGEMM_A, at, 0);
    double zero = copied_value(j, CLGEMM_A_ZERO, at, 0);
    double scale = copied_value(j, CLGEMM_A_SCALE, at, 1);
    double value =
        cg_has_min(j->contraction, CLGEMM_A) ? element * scale + zero : (element - zero) * scale;
    return (estimate){ldexp(value + j->contraction->adds_one, raise), 0};
}

bool cg_judge_copy(const cg_known_inputs *inputs, const cg_copy *copy, const unsigned char *data) {
    const cg_contraction *contraction = &copy->contraction;
    const cg_axis *axes = contraction->axes;
    int raise = cg_expansion_of_copy(contraction).raise;
    estimate padding = {0, 0}; // bits of zero, which are not 0 in every type
    clgemm_decode(contraction->operands[CLGEMM_D].type, &(uint64_t){0}, 0, 1, &padding.value);
    int fast = copy->to_k_major ? CG_K : CG_M;
    int slow = CG_M + CG_K - fast;
    judgement j = {inputs, contraction, CLGEMM_D, data + contraction->operands[CLGEMM_D].base,
                   .is_right = true};
    for (int64_t line = 0; j.is_right && line < axes[CG_BATCH].length * axes[slow].length; line++) {
        position at = {{line / axes[slow].length}};
        at.on[slow] = line % axes[slow].length;
        int64_t start = offset_of(&j, CLGEMM_D, &at);
        for (; at.on[fast] < copy->pitch; at.on[fast]++)
            judge(&j, start + at.on[fast],
                  at.on[fast] < axes[fast].length ? copied(&j, &at, raise) : padding);
    }
    return j.is_right;
}
