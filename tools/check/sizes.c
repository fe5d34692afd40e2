// The sizes of a case, worked out from an entry's tile.
#include "check/cases.h"

#include "common/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Elements that make whole 16-byte vectors: of any type from 8 bits up, and of 4-bit ones.
enum { VECTOR = 16, NIBBLE_VECTOR = 32 };

// A length of `tiles` tiles and `more` units. A unit is a vector or an element, as the family says.
typedef struct {
    int tiles, more;
} length;

// As a count of tiles: with WAVE_WIDTH tiles along n, about this many times the device's slots.
enum { ONE_WAVE_AND_MORE = -1, TWO_WAVES_AND_MORE = -2, WAVE_WIDTH = 7 };

typedef struct {
    unsigned families;
    length m, n, k;
} gemm_size;

static const gemm_size gemm_sizes[] = {
    {CHECK_ALIGNED, {2, 0}, {3, 0}, {2, 0}},
    {CHECK_ALIGNED | CHECK_ODD | CHECK_PITCHED, {2, 1}, {3, 1}, {2, 1}},
    {CHECK_ALIGNED | CHECK_ODD | CHECK_PITCHED, {2, -1}, {3, -1}, {5, -1}},
    {CHECK_ALIGNED, {0, 3}, {0, 1}, {0, 1}},
    {CHECK_ODD | CHECK_PITCHED, {0, 3}, {0, 5}, {0, 7}},
    {CHECK_ALIGNED, {1, 0}, {1, 0}, {15, 0}},
    {CHECK_ODD | CHECK_PITCHED, {1, 1}, {1, -1}, {14, 3}},
    {CHECK_DEEP, {2, 0}, {3, 0}, {3, 0}},
    {CHECK_DEEP, {2, 1}, {1, 1}, {6, 1}},
    {CHECK_DEEP, {1, -1}, {3, -1}, {17, -1}},
    {CHECK_WAVES, {ONE_WAVE_AND_MORE, 0}, {WAVE_WIDTH, 0}, {7, 0}},
    {CHECK_WAVES, {TWO_WAVES_AND_MORE, -1}, {WAVE_WIDTH, -1}, {2, 1}}};

// `inner` counts the channels that are summed and `outer` the others, both for one group.
typedef struct {
    unsigned families;
    int batch;
    const char *size;
    length inner, outer;
} conv_size;

static const conv_size conv_sizes[] = {
    {CHECK_CHANNELS, 2, "16x16", {1, 0}, {1, 0}},
    {CHECK_CHANNELS, 3, "14x13", {0, 3}, {1, 1}},
    {CHECK_CHANNELS, 2, "7x5", {0, 1}, {0, 1}},
    {CHECK_ODD_CHANNELS, 3, "9x13", {0, 3}, {0, 5}},
    {CHECK_ODD_CHANNELS, 3, "17x21", {0, 7}, {0, 3}},
    {CHECK_ODD_CHANNELS, 3, "13x9", {1, 1}, {1, 1}},
    {CHECK_DEPTHWISE | CHECK_GROUPS_OF_4, 2, "16x16", {0, 0}, {2, 0}},
    {CHECK_DEPTHWISE | CHECK_GROUPS_OF_4, 3, "13x9", {0, 0}, {1, 1}}};

// Attention's tile is rows by keys.
static const struct {
    length queries, keys;
} attention_sizes[] = {{{1, 0}, {2, 0}}, {{1, 3}, {5, 1}}, {{0, 1}, {7, -1}}, {{2, -1}, {0, 9}}};

static int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

static int64_t measure(length wanted, int64_t tile, int64_t unit) {
    int64_t elements = round_up(wanted.tiles * tile, unit) + wanted.more * unit;
    return elements > 1 ? elements : 3 * unit;
}

static int wave_rows(int marker, int64_t slots) {
    int64_t tiles = -marker * slots + slots / 3;
    return (int)(tiles / WAVE_WIDTH + 1) | 1;
}

static bool has_nibbles(const check_case *which) {
    char name[16] = "";
    clgemm_type type = CLGEMM_F32;
    if (tool_find_value(which->problem, "b_type", name, sizeof name))
        clgemm_type_parse(name, &type);
    return clgemm_type_bits(type) == 4;
}

static void add_gemm(const check_case *which, check_tile tile, gemm_size size, cg_text *text) {
    char trans[3] = "nn";
    tool_find_value(which->problem, "trans", trans, sizeof trans);
    int64_t unit = has_nibbles(which) ? NIBBLE_VECTOR : VECTOR;
    if (which->families & (CHECK_ODD | CHECK_PITCHED)) unit = 1;
    if (size.m.tiles < 0) size.m.tiles = wave_rows(size.m.tiles, tile.slots);
    // Only the lines of a transposed A run along m.
    int64_t m = measure(size.m, tile.m, trans[0] == 't' ? unit : 1);
    int64_t n = measure(size.n, tile.n, unit);
    int64_t k = measure(size.k, tile.k, unit) + which->least_k;
    cg_text_format(text, " m=%" PRId64 " n=%" PRId64 " k=%" PRId64, m, n, k);
    if (which->families & CHECK_PITCHED)
        cg_text_format(text, " lda=%" PRId64 " ldb=%" PRId64 " ldd=%" PRId64,
                       round_up(trans[0] == 't' ? m : k, VECTOR) + VECTOR,
                       round_up(trans[1] == 't' ? k : n, VECTOR), round_up(n, VECTOR) + VECTOR);
}

static void add_conv(const check_case *which, check_tile tile, conv_size size, cg_text *text) {
    enum { MOST_INNER = 128 }; // the filter's taps multiply it
    char groups[16] = "1";
    tool_find_value(which->problem, "groups", groups, sizeof groups);
    int64_t unit = which->families & CHECK_ODD_CHANNELS ? 1 : VECTOR;
    int64_t count = strtol(groups, NULL, 10);
    int64_t inner = count * measure(size.inner, tile.k < MOST_INNER ? tile.k : MOST_INNER, unit);
    int64_t outer = count * measure(size.outer, tile.n, unit);
    bool is_data = strstr(which->problem, "pass=data");
    if (which->families & (CHECK_DEPTHWISE | CHECK_GROUPS_OF_4)) {
        inner = outer;
        cg_text_format(text, " groups=%" PRId64,
                       which->families & CHECK_DEPTHWISE ? outer : outer / 4);
    }
    cg_text_format(text, " batch=%d in=%" PRId64 " out=%" PRId64 " size=%s", size.batch,
                   is_data ? outer : inner, is_data ? inner : outer, size.size);
}

static bool add_attention(check_tile tile, int index, cg_text *text) {
    if (index >= CG_COUNT(attention_sizes)) return false;
    length queries = attention_sizes[index].queries;
    cg_text_format(text, " queries=%" PRId64 " keys=%" PRId64,
                   queries.tiles * tile.m + queries.more,
                   measure(attention_sizes[index].keys, tile.n, 1));
    return true;
}

bool check_add_size(const check_case *which, check_tile tile, int index, cg_text *text) {
    if (which->families & CHECK_ATTENTION) return add_attention(tile, index, text);
    for (int i = 0; i < CG_COUNT(gemm_sizes); i++) {
        if (!(gemm_sizes[i].families & which->families) || index--) continue;
        add_gemm(which, tile, gemm_sizes[i], text);
        return true;
    }
    for (int i = 0; i < CG_COUNT(conv_sizes); i++) {
        if (!(conv_sizes[i].families & which->families) || index--) continue;
        add_conv(which, tile, conv_sizes[i], text);
        return true;
    }
    return false;
}
