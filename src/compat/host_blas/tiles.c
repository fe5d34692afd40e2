#include "compat/host_blas/tiles.h"

#include "base/integers.h"

#include <stdlib.h>

static hb_cut cut_of(int64_t length, int64_t most) {
    int64_t count = cg_max(cg_ceil_div(length, most), 1);
    int64_t size = cg_round_up(cg_max(cg_ceil_div(length, count), 1), HB_GRAIN);
    return (hb_cut){length, size, cg_max(cg_ceil_div(length, size), 1)};
}

static int64_t length_of_part(const hb_cut *cut, int64_t part) {
    return cg_min(cut->size, cut->length - part * cut->size);
}

hb_tiling hb_tiling_of(const hb_call *call, int64_t most) {
    const clgemm_blas_call *blas = &call->blas;
    const cg_level3_sizes sizes =
        cg_level3_sizes_of(blas->routine, blas->side == CLGEMM_RIGHT, blas->m, blas->n, blas->k);
    return (hb_tiling){*call, cut_of(sizes.of[CLGEMM_D][0], most),
                       cut_of(sizes.of[CLGEMM_D][1], most), cut_of(sizes.of[CLGEMM_A][1], most)};
}

int64_t hb_tile_bytes(const hb_tiling *tiling) {
    int64_t m = tiling->rows.size;
    int64_t n = tiling->cols.size;
    return cg_bytes_of(tiling->call.blas.type, cg_max(m * n, cg_max(m, n) * tiling->depth.size));
}

static bool is_left(const clgemm_blas_call *blas) { return blas->side == CLGEMM_LEFT; }
static bool is_in_half(clgemm_uplo uplo, int64_t row, int64_t col) {
    return uplo == CLGEMM_LOWER ? row >= col : row <= col;
}

// Tiles go in squares whose inputs fit on the device together. Within a square they go in ever
// larger corners, so that the first ones need few inputs and the arithmetic starts early.
static int64_t rank_of(const hb_tiling *tiling, int64_t side, int64_t row, int64_t col) {
    int64_t square = col / side * cg_ceil_div(tiling->rows.count, side) + row / side;
    int64_t down = row % side;
    int64_t across = col % side;
    int64_t corner = cg_max(down, across);
    return square * side * side + corner * corner + (down < across ? down : corner + across);
}

static int compare_strips(const void *first, const void *second) {
    int64_t difference = ((const hb_strip *)first)->rank - ((const hb_strip *)second)->rank;
    return (difference > 0) - (difference < 0);
}

hb_strip *hb_list_strips(const hb_tiling *tiling, int64_t held, int64_t *count) {
    const clgemm_blas_call *blas = &tiling->call.blas;
    bool is_chained = cg_has_triangular_a(blas->routine);
    int64_t rows = is_chained && is_left(blas) ? 1 : tiling->rows.count;
    int64_t cols = is_chained && !is_left(blas) ? 1 : tiling->cols.count;
    int64_t side = cg_min(cg_max(held / (2 * tiling->depth.count + 1), 1), cg_max(rows, cols));
    hb_strip *strips = calloc((size_t)(rows * cols), sizeof *strips);
    if (!strips) return NULL;
    *count = 0;
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = 0; row < rows; row++)
            if (!cg_writes_triangle(blas->routine) || is_in_half(blas->uplo, row, col))
                strips[(*count)++] = (hb_strip){row, col, is_chained ? tiling->depth.count : 1,
                                                rank_of(tiling, side, row, col), 0};
    qsort(strips, (size_t)*count, sizeof *strips, compare_strips);
    return strips;
}

// Where a step lies, in elements: the corner of the output's tile, and the start of its part of k.
typedef struct {
    int64_t row, col, depth;
} place;

// Gives the step's matrix `which` the elements of the whole call's `source` from (row, col) on, as
// they are counted after the transpose.
static void point_at(const hb_call *whole, int source, clgemm_transpose transpose, int64_t row,
                     int64_t col, int which, hb_call *step) {
    clgemm_blas_call given = whole->blas;
    int64_t ld = hb_argument(&given, source)->ld;
    int64_t offset = transpose == CLGEMM_NO_TRANS ? row + col * ld : col + row * ld;
    step->data[which] = step->blas.k == 0 && which != HB_C
                            ? whole->data[source]
                            : whole->data[source] + cg_bytes_of(given.type, offset);
    hb_argument(&step->blas, which)->ld = ld;
    if (which != HB_C) *(which == HB_A ? &step->blas.trans_a : &step->blas.trans_b) = transpose;
}

static void set_real(double *scalar, double value) {
    scalar[0] = value;
    scalar[1] = 0;
}

// The step still has the whole call's routine and scalars.
static place begin_step(const hb_tiling *tiling, int64_t row, int64_t col, int64_t depth,
                        hb_call *step) {
    place at = {row * tiling->rows.size, col * tiling->cols.size, depth * tiling->depth.size};
    *step = tiling->call;
    step->blas.m = length_of_part(&tiling->rows, row);
    step->blas.n = length_of_part(&tiling->cols, col);
    step->blas.k = length_of_part(&tiling->depth, depth);
    point_at(&tiling->call, hb_output_of(&tiling->call), CLGEMM_NO_TRANS, at.row, at.col, HB_C,
             step);
    return at;
}

static clgemm_transpose mirror_of(const clgemm_blas_call *blas) {
    return cg_is_hermitian(blas->routine) ? CLGEMM_CONJ_TRANS : CLGEMM_TRANS;
}

static bool step_of_gemm(const hb_tiling *tiling, int64_t row, int64_t col, int64_t number,
                         hb_call *step) {
    const hb_call *whole = &tiling->call;
    if (number == tiling->depth.count) return false;
    place at = begin_step(tiling, row, col, number, step);
    point_at(whole, HB_A, whole->blas.trans_a, at.row, at.depth, HB_A, step);
    point_at(whole, HB_B, whole->blas.trans_b, at.depth, at.col, HB_B, step);
    if (number > 0) set_real(step->blas.beta, 1);
    return true;
}

// Off the diagonal, a rank-2k update takes two products for each part of k.
static bool step_of_update(const hb_tiling *tiling, int64_t row, int64_t col, int64_t number,
                           hb_call *step) {
    const hb_call *whole = &tiling->call;
    clgemm_transpose transpose = whole->blas.trans_a;
    int other = cg_lacks_b(whole->blas.routine) ? HB_A : HB_B;
    int products = other == HB_B && row != col ? 2 : 1;
    if (number == tiling->depth.count * products) return false;
    bool is_second = number % products;
    place at = begin_step(tiling, row, col, number / products, step);
    point_at(whole, is_second ? other : HB_A, transpose, at.row, at.depth, HB_A, step);
    point_at(whole, is_second ? HB_A : other, transpose, at.col, at.depth, HB_B, step);
    if (number > 0) set_real(step->blas.beta, 1);
    if (row == col) return true;
    step->blas.routine = CLGEMM_GEMM;
    step->blas.trans_b = transpose == CLGEMM_NO_TRANS ? mirror_of(&whole->blas) : CLGEMM_NO_TRANS;
    if (is_second && whole->blas.routine == CLGEMM_HER2K)
        step->blas.alpha[1] = -step->blas.alpha[1];
    return true;
}

// The product with one tile of a square A. On the diagonal that is the whole call's routine.
static void multiply_by_square(const hb_tiling *tiling, int64_t row, int64_t col, int64_t depth,
                               hb_call *step) {
    const hb_call *whole = &tiling->call;
    bool left = is_left(&whole->blas);
    place at = begin_step(tiling, row, col, depth, step);
    const int64_t in_a[] = {left ? at.row : at.depth, left ? at.depth : at.col};
    bool is_diagonal = in_a[0] == in_a[1];
    bool is_first = left || is_diagonal;
    clgemm_transpose transpose = whole->blas.trans_a;
    if (!cg_has_triangular_a(whole->blas.routine) &&
        !is_in_half(whole->blas.uplo, in_a[0], in_a[1]))
        transpose = mirror_of(&whole->blas);
    point_at(whole, HB_A, transpose, in_a[0], in_a[1], is_first ? HB_A : HB_B, step);
    point_at(whole, HB_B, CLGEMM_NO_TRANS, left ? at.depth : at.row, left ? at.col : at.depth,
             is_first ? HB_B : HB_A, step);
    if (!is_diagonal) step->blas.routine = CLGEMM_GEMM;
}

static bool step_of_symmetric(const hb_tiling *tiling, int64_t row, int64_t col, int64_t number,
                              hb_call *step) {
    if (number == tiling->depth.count) return false;
    multiply_by_square(tiling, row, col, number, step);
    if (number > 0) set_real(step->blas.beta, 1);
    return true;
}

// Each tile of a strip depends on those at one end of it. A solve needs their results, so it starts
// from that end. A product needs them as they were, so it starts from the other.
static bool step_of_triangular(const hb_tiling *tiling, const hb_strip *strip, int64_t tile,
                               int64_t number, hb_call *step) {
    const clgemm_blas_call *blas = &tiling->call.blas;
    bool solves = blas->routine == CLGEMM_TRSM;
    bool needs_start =
        ((blas->uplo == CLGEMM_LOWER) == (blas->trans_a == CLGEMM_NO_TRANS)) == is_left(blas);
    int64_t last = strip->length - 1;
    int64_t others = solves ? tile : last - tile;
    if (number > others) return false;
    int64_t from_end = solves ? number : others - number;
    int64_t own = needs_start ? others : last - others;
    multiply_by_square(tiling, is_left(blas) ? own : strip->row, is_left(blas) ? strip->col : own,
                       needs_start ? from_end : last - from_end, step);
    if (from_end == others) {
        if (number > 0) set_real(step->blas.alpha, 1);
        return true;
    }
    set_real(step->blas.beta, 1);
    if (!solves) return true;
    for (int part = 0; number == 0 && part < 2; part++) step->blas.beta[part] = blas->alpha[part];
    set_real(step->blas.alpha, -1);
    return true;
}

bool hb_step_of(const hb_tiling *tiling, const hb_strip *strip, int64_t tile, int64_t number,
                hb_call *step) {
    clgemm_operation routine = tiling->call.blas.routine;
    if (cg_has_triangular_a(routine)) return step_of_triangular(tiling, strip, tile, number, step);
    if (cg_has_square_a(routine))
        return step_of_symmetric(tiling, strip->row, strip->col, number, step);
    return (routine == CLGEMM_GEMM ? step_of_gemm : step_of_update)(tiling, strip->row, strip->col,
                                                                    number, step);
}
