#include "runtime/self_check/attention_answer.h"

#include "ops/attention/attention.h"
#include "parts/attention.h"

#include <math.h>
#include <stdlib.h>

enum { SEQUENCE = CG_SEQUENCE_DIM, HEAD = CG_HEAD_DIM, LENGTH = CG_LENGTH_DIM, LINE = CG_LINE_DIM };

typedef struct {
    int64_t of[CG_ATTENTION_RANK];
} place;

static int64_t offset_of(const cg_tensor *tensor, place at) {
    int64_t offset = 0;
    for (int d = 0; d < CG_ATTENTION_RANK; d++) offset += at.of[d] * tensor->strides[d];
    return offset;
}

static bool next_place(const cg_tensor *tensor, place *at) {
    for (int d = CG_ATTENTION_RANK - 1; d >= 0; d--) {
        if (++at->of[d] < tensor->sizes[d]) return true;
        at->of[d] = 0;
    }
    return false;
}

// The second sequence is so short that, with causal masking, its first queries may see nothing.
static int64_t length_of(const cg_known_attention *known, int64_t sequence) {
    int64_t keys = known->scores->axes[CG_N].length;
    if (sequence == 0 || !cg_has(known->scores, CG_LENGTHS_SLOT)) return keys;
    return cg_min(keys, cg_max(known->scores->axes[CG_M].size[CG_QUERIES] - 2, 5));
}

// The sequences take the pool's pages in turn, from its end.
static int64_t page_of(const cg_known_attention *known, int64_t sequence, int64_t number) {
    return known->scores->attention.pool - 1 - (number * CG_KNOWN_SEQUENCES + sequence);
}

static bool is_used_key(const cg_known_attention *known, place at) {
    const cg_attention *attention = &known->scores->attention;
    if (!attention->page_length) return at.of[LENGTH] < length_of(known, at.of[SEQUENCE]);
    int64_t turn = attention->pool - 1 - at.of[SEQUENCE];
    return turn / CG_KNOWN_SEQUENCES * attention->page_length + at.of[LENGTH] <
           length_of(known, turn % CG_KNOWN_SEQUENCES);
}

// Small whole numbers and powers of two, which every type holds exactly.
static double value_for(const cg_known_attention *known, int slot, place at, unsigned chance) {
    enum { HIDDEN_ONE_IN = 11 };
    double small = (double)(chance % 5) - 2;
    if (slot == CG_LENGTHS_SLOT) return (double)length_of(known, at.of[SEQUENCE]);
    if (slot == CG_PAGES_SLOT)
        return (double)page_of(known, at.of[CG_TABLE_SEQUENCE_DIM], at.of[CG_TABLE_PAGE_DIM]);
    if (slot == CG_MASK_SLOT) return chance % HIDDEN_ONE_IN ? small : -HUGE_VAL;
    if (slot == CG_SINKS_SLOT) return small + 4;
    if (cg_is_scale(slot)) return chance % 2 ? 1 : 0.5;
    return small;
}

static clgemm_status make_room(cg_known_attention *known, int slot) {
    size_t extent = (size_t)cg_tensor_extent(&known->normal->tensors[slot]);
    known->values[slot] = calloc(extent, sizeof(double));
    return known->values[slot] ? CLGEMM_SUCCESS : CG_NO_MEMORY();
}

// A line of bytes that are all ones is NaN in every type that has one.
static void poison_unused_keys(const cg_known_attention *known, int slot, unsigned char *data) {
    cg_tensor lines = known->normal->tensors[slot];
    size_t bytes = (size_t)cg_bytes_of(lines.type, lines.sizes[LINE]);
    lines.sizes[LINE] = 1;
    place at = {{0}};
    do
        if (!is_used_key(known, at))
            memset(data + cg_bytes_of(lines.type, offset_of(&lines, at)), 0xFF, bytes);
    while (next_place(&lines, &at));
}

clgemm_status cg_fill_attention(cg_known_attention *known, int slot, unsigned char *data) {
    const cg_tensor *tensor = &known->normal->tensors[slot];
    size_t extent = (size_t)cg_tensor_extent(tensor);
    CG_TRY(make_room(known, slot));
    double *values = known->values[slot];
    uint64_t state = (uint64_t)slot;
    place at = {{0}};
    do {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[offset_of(tensor, at)] = value_for(known, slot, at, (unsigned)(state >> 33));
    } while (next_place(tensor, &at));
    CG_TRY(clgemm_encode(tensor->type, values, extent, data, 0));
    CG_TRY(clgemm_decode(tensor->type, data, 0, extent, values));
    if (slot == CLGEMM_B || slot == CG_V_SLOT) poison_unused_keys(known, slot, data);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_keep_attention(cg_known_attention *known, int slot, const unsigned char *data) {
    const cg_tensor *tensor = &known->normal->tensors[slot];
    CG_TRY(make_room(known, slot));
    return clgemm_decode(tensor->type, data, 0, (size_t)cg_tensor_extent(tensor),
                         known->values[slot]);
}

void cg_known_attention_free(cg_known_attention *known) {
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) free(known->values[slot]);
}

static double value_at(const cg_known_attention *known, int slot, place at, double if_absent) {
    const double *values = known->values[slot];
    return values ? values[offset_of(&known->normal->tensors[slot], at)] : if_absent;
}

// A miniature's lines are dense.
static void read_line(const cg_known_attention *known, int line, place at, double *values) {
    int slot = cg_slot_of_line(line);
    int scale = cg_scale_of_line(line);
    const double *from = known->values[slot] + offset_of(&known->normal->tensors[slot], at);
    int length = cg_line_length(known->scores, line);
    memcpy(values, from, (size_t)length * sizeof *values);
    for (; known->values[scale] && at.of[LINE] < length; at.of[LINE]++)
        values[at.of[LINE]] *= value_at(known, scale, at, 1);
}

static place key_place(const cg_known_attention *known, place row, int64_t key) {
    int64_t page = known->scores->attention.page_length;
    int64_t head = row.of[HEAD] / known->scores->axes[CG_M].size[CG_MEMBERS];
    if (!page) return (place){{row.of[SEQUENCE], head, key}};
    return (place){{page_of(known, row.of[SEQUENCE], key / page), head, key % page}};
}

// One row's answer. Scores are small, so the weights need no peak.
typedef struct {
    double *query, *line, *sums, *magnitudes;
    double total;
} answer;

static void add_key(const cg_known_attention *known, place row, int64_t key, answer *a) {
    const cg_attention *attention = &known->scores->attention;
    double score = 0;
    read_line(known, CG_K_LINE, key_place(known, row, key), a->line);
    for (int i = cg_line_length(known->scores, CG_K_LINE) - 1; i >= 0; i--)
        score += a->query[i] * a->line[i];
    score *= attention->scale;
    if (attention->softcap != 0) score = attention->softcap * tanh(score / attention->softcap);
    place pair = row;
    pair.of[LINE] = key;
    double weight = exp(score + value_at(known, CG_MASK_SLOT, pair, 0));
    a->total += weight;
    read_line(known, CG_V_LINE, key_place(known, row, key), a->line);
    for (int i = 0; i < attention->value_dim; i++) {
        a->sums[i] += weight * a->line[i];
        a->magnitudes[i] += weight * fabs(a->line[i]);
    }
}

static void work_out(const cg_known_attention *known, place row, answer *a) {
    const cg_attention *attention = &known->scores->attention;
    int64_t later = known->scores->axes[CG_M].size[CG_QUERIES] - 1 - row.of[LENGTH];
    int64_t end = length_of(known, row.of[SEQUENCE]) - (attention->is_causal ? later : 0);
    for (int i = 0; i < attention->value_dim; i++) a->sums[i] = a->magnitudes[i] = 0;
    a->total = exp(value_at(known, CG_SINKS_SLOT, row, -HUGE_VAL));
    read_line(known, CG_Q_LINE, row, a->query);
    for (int64_t key = cg_max(end - attention->window, 0); key < end; key++)
        add_key(known, row, key, a);
}

static double unit_of(clgemm_type type) { return ldexp(1, -cg_type(type)->fraction_bits); }

// Only block formats have values that an operand does not hold exactly.
static double tolerance_of(const cg_known_attention *known, const cg_design *design) {
    if (design->multiply == CG_MUL_F32) return 0x1p-15;
    bool is_inexact =
        cg_is_in_blocks(known->scores, CLGEMM_B) || cg_is_in_blocks(known->scores, CG_V_SLOT);
    return unit_of(design->multiply == CG_MUL_F16 ? CLGEMM_F16 : CLGEMM_BF16) *
           (is_inexact ? 8 : 1);
}

static bool is_near(const cg_known_attention *known, int slot, place at, double wanted,
                    double error) {
    double got = value_at(known, slot, at, wanted);
    error += fabs(wanted) * unit_of(known->normal->tensors[slot].type);
    if (got == wanted || (isfinite(wanted) && fabs(got - wanted) <= error)) return true;
    cg_error_set(CL_SUCCESS, "it failed its self-check: %s[%d, %d, %d, %d] is %g, not %g",
                 cg_slot_name(slot), (int)at.of[SEQUENCE], (int)at.of[HEAD], (int)at.of[LENGTH],
                 (int)at.of[LINE], got, wanted);
    return false;
}

static bool judge_row(const cg_known_attention *known, place row, double tolerance, answer *a) {
    work_out(known, row, a);
    if (known->values[CG_LOG_SUM_EXP_SLOT] &&
        !is_near(known, CG_LOG_SUM_EXP_SLOT, row, log(a->total), tolerance))
        return false;
    double factor = a->total > 0 ? 1 / a->total : 0;
    for (int i = 0; i < known->scores->attention.value_dim; i++) {
        row.of[LINE] = i;
        double error = a->total > 0 ? tolerance * (a->magnitudes[i] * factor + 0x1p-6) : 0;
        if (!is_near(known, CLGEMM_D, row, a->sums[i] * factor, error)) return false;
    }
    return true;
}

// Each row of a tile is judged in one of the key heads of each sequence.
clgemm_status cg_judge_attention(const cg_known_attention *known, const cg_design *design,
                                 bool *is_right) {
    size_t longest =
        (size_t)cg_max(known->scores->axes[CG_K].length, known->scores->attention.value_dim);
    double *room = calloc(4 * longest, sizeof *room);
    if (!room) return CG_NO_MEMORY();
    answer a = {room, room + longest, room + 2 * longest, room + 3 * longest, 0};
    cg_tensor rows = known->normal->tensors[CLGEMM_D];
    rows.sizes[LINE] = 1;
    int64_t members = known->scores->axes[CG_M].size[CG_MEMBERS];
    place row = {{0}};
    *is_right = true;
    do
        if ((row.of[HEAD] / members + row.of[LENGTH]) % CG_KNOWN_HEADS == 0)
            *is_right = judge_row(known, row, tolerance_of(known, design), &a);
    while (*is_right && next_place(&rows, &row));
    free(room);
    return CLGEMM_SUCCESS;
}
