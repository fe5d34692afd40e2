#include "sweep/shapes.h"

enum { SMALL = 16 };

typedef struct {
    long m, n, k;
} gemm_sizes;

static const struct {
    range m, n, k;
} gemm_ranges[] = {[KIND_TILED] = {{256, 16384}, {256, 16384}, {256, 16384}},
                   [KIND_TOKENS] = {{17, 4096}, {2048, 32768}, {2048, 16384}},
                   [KIND_SKINNY] = {{1, 16}, {4096, 131072}, {2048, 28672}},
                   [KIND_TALL] = {{50000, 4000000}, {3, 128}, {3, 256}},
                   [KIND_SHALLOW] = {{2048, 16384}, {2048, 16384}, {1, 128}},
                   [KIND_DEEP] = {{3, 768}, {3, 768}, {30000, 1000000}},
                   [KIND_BATCHED] = {{4, 1024}, {4, 1024}, {4, 512}}};

// A range that starts with small sizes is what sets its kind apart, so it never grows with the
// scale. Small sizes stay unaligned.
static long gemm_size(shape_draw *draw, range sizes) {
    if (sizes.least > SMALL) return aligned_size(draw, sizes, draw->scale);
    sizes.most = fmax(sizes.most * fmin(draw->scale, 1), SMALL);
    long size = any_size(draw, sizes, 1);
    return size > SMALL ? round_up(size - SMALL / 2, SMALL) : size;
}

static gemm_sizes in_whole_blocks(const shape_draw *draw, gemm_sizes sizes) {
    int block = draw->format->block;
    return block ? (gemm_sizes){sizes.m, round_up(sizes.n, 8), round_up(sizes.k, block)} : sizes;
}

static const char *draw_transposes(shape_draw *draw, bool is_quantised) {
    static const char *const words[] = {"nt", "nn", "tn", "tt"};
    static const double usual[] = {38, 38, 18, 6};
    static const double quantised[] = {62, 33, 5, 0};
    if (draw->format->family == FAMILY_BLOCKS) return "nt"; // their blocks lie along k
    double position = draw_fraction(&draw->form);
    return words[choice_at(is_quantised ? quantised : usual, CG_COUNT(words), ~0U, position)];
}

static void add_batch(shape_draw *draw, cg_text *text) {
    cg_text_format(text, " batch=%ld", any_size(draw, (range){16, 65536}, draw->scale) + 1);
    if (draw_chance(&draw->form, 0.15)) cg_text_format(text, " b_batch=1");
}

// Each matrix is part of a wider one.
static void add_leading_dimensions(shape_draw *draw, gemm_sizes sizes, const char *transposes,
                                   cg_text *text) {
    static const int margins[] = {1, 8, 16, 64};
    long margin = ONE_OF(draw, margins);
    cg_text_format(text, " lda=%ld ldb=%ld ldd=%ld",
                   (transposes[0] == 'n' ? sizes.k : sizes.m) + margin,
                   (transposes[1] == 'n' ? sizes.n : sizes.k) + margin, sizes.n + margin);
}

void draw_gemm(shape_draw *draw, cg_text *text) {
    bool is_quantised = format_is_quantised(draw->format);
    gemm_sizes sizes;
    sizes.m = gemm_size(draw, gemm_ranges[draw->kind].m);
    sizes.n = gemm_size(draw, gemm_ranges[draw->kind].n);
    sizes.k = gemm_size(draw, gemm_ranges[draw->kind].k);
    // A count of tokens is any number, whatever the layer's sizes are.
    if (draw_chance(&draw->form, 0.3) && draw->kind == KIND_TOKENS)
        sizes.m = any_size(draw, gemm_ranges[KIND_TOKENS].m, draw->scale);
    if (draw_chance(&draw->form, 0.15) && !is_quantised) {
        static const int nudges[] = {1, 1, 2, 4, 8};
        int nudge = ONE_OF(draw, nudges);
        sizes.m += sizes.m > SMALL ? nudge : 0;
        sizes.n += ONE_OF(draw, nudges);
        sizes.k += ONE_OF(draw, nudges);
    }
    if (draw_chance(&draw->form, 0.25) && !is_quantised)
        sizes = (gemm_sizes){sizes.n, sizes.m, sizes.k};
    sizes = in_whole_blocks(draw, sizes);
    const char *transposes = draw_transposes(draw, is_quantised);
    cg_text_format(text, "gemm");
    if (draw->kind == KIND_BATCHED) add_batch(draw, text);
    cg_text_format(text, " m=%ld n=%ld k=%ld trans=%s", sizes.m, sizes.n, sizes.k, transposes);
    if (is_quantised) return;
    if (draw_chance(&draw->form, 0.12))
        cg_text_format(text, " order=col");
    else if (draw_chance(&draw->form, 0.08))
        add_leading_dimensions(draw, sizes, transposes, text);
}

// A layer of a mixture of experts. A few tokens pick their matrices by index, and more are sorted
// into groups.
void draw_experts(shape_draw *draw, cg_text *text) {
    enum { FEW_TOKENS = 8 };
    static const struct {
        int experts, chosen;
    } routers[] = {{8, 2}, {16, 4}, {32, 4}, {64, 6}, {128, 8}};
    int router = (int)(CG_COUNT(routers) * draw_fraction(&draw->form));
    long tokens = any_size(draw, (range){1, 4096}, fmin(draw->scale, 1));
    gemm_sizes sizes = {.m = tokens * routers[router].chosen};
    sizes.n = aligned_size(draw, (range){512, 8192}, draw->scale);
    sizes.k = aligned_size(draw, (range){512, 8192}, draw->scale);
    sizes = in_whole_blocks(draw, sizes);
    bool is_up_projection = draw_chance(&draw->form, 0.5);
    if (tokens <= FEW_TOKENS) {
        cg_text_format(text, "gemm batch=%ld b_index=%d m=1", sizes.m, routers[router].experts);
    } else {
        cg_text_format(text, "gemm row_ends=%d m=%ld", routers[router].experts, sizes.m);
        if (is_up_projection) cg_text_format(text, " a_rows=%ld", tokens);
    }
    cg_text_format(text, " n=%ld k=%ld trans=nt%s", sizes.n, sizes.k,
                   is_up_projection ? " gate=silu" : "");
}
