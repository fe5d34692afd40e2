// The routines, as products of blocks.
//
// A triangle is halved again and again. Each level leaves square blocks that lie wholly inside it,
// and those of one level are one batched product. Only the small blocks on the diagonal, which are
// one more batch, reach into the other half; they go through a temporary.
//
//     d . . .
//     2 d . .
//     1 1 d .
//     1 1 2 d
#include "ops/level3/level3.h"
#include "ops/level3/tasks.h"

enum {
    LEAST_BLOCK = 96, // smaller ones save less arithmetic than their level costs
    BLOCK_GRAIN = 32,
    MOST_LEVELS = 6,
    PANEL_BYTES = 64 << 20,
    MOST_PANELS = 64,
    LARGEST_SOLVE = 1 << 18 // its tasks grow with its order, and no device holds such a triangle
};

// Batches of equal blocks that cover a triangle, those on the diagonal first. A short last block is
// a batch of its own.
typedef struct {
    int count;
    cg_blocks of[2 * (MOST_LEVELS + 1)];
} triangle_cover;

static void add_blocks(triangle_cover *cover, cg_half half, int64_t row, int64_t col, int64_t rows,
                       int64_t cols, int64_t count, int64_t step) {
    if (count == 0 || rows <= 0) return;
    cover->of[cover->count++] = half == CG_LOWER
                                    ? (cg_blocks){{row, col}, {rows, cols}, {step, step}, count}
                                    : (cg_blocks){{col, row}, {cols, rows}, {step, step}, count};
}

static triangle_cover cover_of(int64_t order, cg_half half, int least_block) {
    int levels = 0;
    while (levels < MOST_LEVELS && order >> (levels + 1) >= least_block) levels++;
    int64_t size = cg_round_up(cg_ceil_div(order, (int64_t)1 << levels), BLOCK_GRAIN);
    triangle_cover cover = {0};
    int64_t rest = order % size;
    add_blocks(&cover, half, 0, 0, size, size, order / size, size);
    add_blocks(&cover, half, order - rest, order - rest, rest, rest, 1, 0);
    for (; size < order; size *= 2) {
        rest = order % (2 * size);
        add_blocks(&cover, half, size, 0, size, size, order / (2 * size), 2 * size);
        add_blocks(&cover, half, order - rest + size, order - rest, rest - size, size, 1, 0);
    }
    return cover;
}

static bool is_on_diagonal(const cg_blocks *blocks) {
    return blocks->start[CG_ROWS] == blocks->start[CG_COLS];
}

// The whole rows or columns (`dim`) of `matrix` that have the numbers which the blocks have along
// `of_blocks`.
static cg_matrix lines_at(cg_matrix matrix, int dim, const cg_blocks *blocks, int of_blocks) {
    cg_blocks lines = {.size = {matrix.size[CG_ROWS], matrix.size[CG_COLS]},
                       .count = blocks->count};
    lines.start[dim] = blocks->start[of_blocks];
    lines.size[dim] = blocks->size[of_blocks];
    lines.step[dim] = blocks->step[of_blocks];
    return cg_blocks_of(matrix, lines);
}

static clgemm_status update_triangle(const cg_lowering *lowering, cg_update whole) {
    CG_TRY(cg_stage(lowering, CLGEMM_A, &whole));
    CG_TRY(cg_stage(lowering, CLGEMM_B, &whole));
    triangle_cover cover = cover_of(whole.d.size[CG_ROWS], whole.written, LEAST_BLOCK);
    for (const cg_blocks *blocks = cover.of; blocks < cover.of + cover.count; blocks++) {
        cg_update part = whole;
        part.a = lines_at(whole.a, CG_ROWS, blocks, CG_ROWS);
        part.b = lines_at(whole.b, CG_COLS, blocks, CG_COLS);
        part.c = cg_blocks_of(whole.c, *blocks);
        part.d = cg_blocks_of(whole.d, *blocks);
        if (!is_on_diagonal(blocks)) part.written = CG_WHOLE;
        part.has_real_diagonal &= is_on_diagonal(blocks);
        CG_TRY(cg_add_product(lowering, &part));
    }
    return CLGEMM_SUCCESS;
}

static void accumulate(cg_update *update) {
    update->c = update->d;
    update->beta = cg_own_scalar(1);
}

// What these blocks of A contribute to A * B.
static cg_update part_for(const cg_update *whole, const cg_blocks *blocks) {
    cg_update part = *whole;
    part.a = cg_blocks_of(whole->a, *blocks);
    part.b = lines_at(whole->b, CG_ROWS, blocks, CG_COLS);
    part.d = lines_at(whole->d, CG_ROWS, blocks, CG_ROWS);
    return part;
}

// A large block goes in two strips of rows, one of which is half as long. That is the arithmetic of
// another level, without that level's second pass over D.
static clgemm_status multiply_by_diagonal(const cg_lowering *lowering, const cg_update *whole,
                                          const cg_blocks *blocks) {
    cg_update squares = part_for(whole, blocks);
    int64_t order = blocks->size[CG_ROWS];
    if (order / 2 < LEAST_BLOCK) return cg_add_product(lowering, &squares);
    CG_TRY(cg_stage(lowering, CLGEMM_A, &squares));
    int64_t middle = cg_round_up(order / 2, BLOCK_GRAIN);
    int64_t rest = order - middle;
    const cg_blocks lower[] = {{.size = {middle, middle}}, {{middle, 0}, .size = {rest, order}}};
    const cg_blocks upper[] = {{.size = {middle, order}}, {{middle, middle}, .size = {rest, rest}}};
    for (int i = 0; i < 2; i++) {
        cg_blocks strips = whole->a.stored == CG_LOWER ? lower[i] : upper[i];
        strips.count = blocks->count;
        cg_update part = part_for(&squares, &strips);
        CG_TRY(cg_add_product(lowering, &part));
    }
    return CLGEMM_SUCCESS;
}

// B may be D. So unless B is copied anyway, the sums grow in a temporary. The last block reads one
// half of B and adds to the other half of the sums, which can therefore go straight to D.
static clgemm_status multiply_by_triangle(const cg_lowering *lowering, cg_update whole) {
    const cg_update given = whole;
    CG_TRY(cg_stage(lowering, CLGEMM_B, &whole));
    bool keeps_sums_apart = whole.b.role == given.b.role;
    if (keeps_sums_apart) CG_TRY(cg_make_temporary(lowering, "sums", &given.d, false, &whole.d));
    cg_update rest = {
        .a = whole.d, .d = given.d, .alpha = cg_own_scalar(1), .beta = cg_own_scalar(0)};
    triangle_cover cover = cover_of(whole.a.size[CG_ROWS], whole.a.stored, 2 * LEAST_BLOCK);
    for (const cg_blocks *blocks = cover.of; blocks < cover.of + cover.count; blocks++) {
        if (is_on_diagonal(blocks)) {
            CG_TRY(multiply_by_diagonal(lowering, &whole, blocks));
            continue;
        }
        cg_update part = part_for(&whole, blocks);
        part.a.structure = CG_GENERAL;
        accumulate(&part);
        if (blocks == &cover.of[cover.count - 1]) {
            part.d = lines_at(given.d, CG_ROWS, blocks, CG_ROWS);
            rest.a = lines_at(whole.d, CG_ROWS, blocks, CG_COLS);
            rest.d = lines_at(given.d, CG_ROWS, blocks, CG_COLS);
        }
        CG_TRY(cg_add_product(lowering, &part));
    }
    return keeps_sums_apart ? cg_add_scaled_copy(lowering, &rest) : CLGEMM_SUCCESS;
}

// Solves for one half of the rows, takes their share from the other half, and solves for that. No
// block is inverted, so the errors are those of plain substitution.
static clgemm_status substitute(const cg_lowering *lowering, cg_matrix triangle, cg_matrix x) {
    int64_t order = x.size[CG_ROWS];
    if (order <= cg_solve_order(lowering->type)) return cg_add_solve(lowering, &triangle, &x);
    int64_t middle = cg_round_up(cg_ceil_div(order, 2), cg_solve_order(lowering->type));
    const int64_t starts[] = {0, middle};
    const int64_t lengths[] = {middle, order - middle};
    int first = triangle.stored == CG_UPPER;
    cg_matrix rows[2];
    cg_matrix halves[2];
    for (int i = 0; i < 2; i++) {
        rows[i] = cg_lines_of(triangle, CG_ROWS, starts[i], lengths[i]);
        halves[i] = cg_lines_of(x, CG_ROWS, starts[i], lengths[i]);
    }
    cg_update share = {.a = cg_lines_of(rows[!first], CG_COLS, starts[first], lengths[first]),
                       .b = halves[first],
                       .d = halves[!first],
                       .alpha = {CG_OWN_IF_ALPHA, -1}};
    share.a.structure = CG_GENERAL;
    accumulate(&share);
    CG_TRY(substitute(lowering, cg_lines_of(rows[first], CG_COLS, starts[first], lengths[first]),
                      halves[first]));
    CG_TRY(cg_add_product(lowering, &share));
    return substitute(lowering, cg_lines_of(rows[!first], CG_COLS, starts[!first], lengths[!first]),
                      halves[!first]);
}

static clgemm_status solve(const cg_lowering *lowering, const cg_update *whole) {
    if (whole->a.size[CG_ROWS] > LARGEST_SOLVE)
        return CG_INVALID("a triangle to solve has order %d, more than the limit of %d",
                          (int)whole->a.size[CG_ROWS], LARGEST_SOLVE);
    CG_TRY(cg_add_scaled_copy(
        lowering, &(cg_update){.a = whole->b, .d = whole->d, .beta = cg_own_scalar(0)}));
    return substitute(lowering, whole->a, whole->d);
}

// Real kernels cannot apply a complex beta, so a copy does that first. It has nothing to do if beta
// is real and C is D.
static clgemm_status take_complex_beta(const cg_lowering *lowering, cg_update *update) {
    const cg_update scaling = {.a = update->c,
                               .d = update->d,
                               .alpha = {CG_COMPLEX_FACTOR_OF_BETA, 0},
                               .beta = cg_own_scalar(0),
                               .written = update->written};
    update->c = update->d;
    update->beta = (cg_scalar_rule){CG_REAL_FACTOR_OF_BETA, 0};
    return cg_add_scaled_copy(lowering, &scaling);
}

// Leaves `update` adding to D.
static clgemm_status add_in_panels(const cg_lowering *lowering, int64_t panels, cg_update *update) {
    int64_t depth = update->a.size[CG_COLS];
    int64_t length = cg_round_up(cg_ceil_div(depth, panels), BLOCK_GRAIN);
    int64_t first = 0;
    do {
        cg_update panel = *update;
        panel.a = cg_lines_of(update->a, CG_COLS, first, cg_min(length, depth - first));
        panel.b = cg_lines_of(update->b, CG_ROWS, first, cg_min(length, depth - first));
        CG_TRY(update->written ? update_triangle(lowering, panel)
                               : cg_add_product(lowering, &panel));
        accumulate(update);
        first += length;
    } while (first < depth);
    return CLGEMM_SUCCESS;
}

static cg_matrix adjoint(cg_matrix matrix, bool conjugates) {
    matrix.is_conjugated ^= conjugates;
    return cg_transposed(matrix);
}

static cg_structure structure_of(const clgemm_problem *normal) {
    if (cg_has_triangular_a(normal->operation))
        return cg_level3_attributes_of(normal).is_unit ? CG_UNIT_TRIANGULAR : CG_TRIANGULAR;
    return cg_is_hermitian(normal->operation) ? CG_HERMITIAN : CG_SYMMETRIC;
}

static cg_matrix input_of(const clgemm_problem *normal, int input) {
    if (cg_lacks_b(normal->operation)) input = CLGEMM_A;
    cg_matrix matrix = cg_matrix_of(normal, input);
    matrix.is_conjugated = cg_level3_attributes_of(normal).conjugates[input];
    return matrix;
}

// The problem as one product; for a rank-2k update, the first of two. With A on the right, it is
// the transposed problem, which has A on the left.
static cg_update update_of(const clgemm_problem *normal) {
    clgemm_operation routine = normal->operation;
    cg_level3_attributes attributes = cg_level3_attributes_of(normal);
    cg_half half = attributes.is_upper ? CG_UPPER : CG_LOWER;
    cg_update update = {.a = input_of(normal, CLGEMM_A),
                        .b = input_of(normal, CLGEMM_B),
                        .d = cg_matrix_of(normal, CLGEMM_D),
                        .beta = cg_own_scalar(0)};
    if (normal->tensors[CLGEMM_C].type) {
        update.c = cg_matrix_of(normal, CLGEMM_C);
        update.c.size[CG_ROWS] = update.d.size[CG_ROWS]; // it may broadcast
        update.c.size[CG_COLS] = update.d.size[CG_COLS];
        update.beta.source = CG_AS_CALLED;
    }
    if (cg_is_rank_update(routine)) update.b = adjoint(update.b, cg_is_hermitian(routine));
    if (cg_writes_triangle(routine)) {
        update.written = half;
        update.has_real_diagonal = cg_is_hermitian(routine);
    }
    if (cg_has_square_a(routine)) {
        update.a.structure = structure_of(normal);
        update.a.stored = half;
    }
    cg_matrix *all[] = {&update.a, &update.b, &update.c, &update.d};
    for (int i = 0; attributes.is_right && i < CG_COUNT(all); i++) *all[i] = cg_transposed(*all[i]);
    return update;
}

// A single product may go either way round, and takes the way that copies less.
static cg_lowering lowering_of(const clgemm_problem *normal, const cg_update *update,
                               cg_task_list *tasks) {
    cg_lowering usual = {tasks, normal->tensors[CLGEMM_D].type, normal->math,
                         cg_fastest_dim(&update->d)};
    cg_lowering other = usual;
    other.adjacent = !usual.adjacent;
    bool is_single = !update->written && !cg_has_triangular_a(normal->operation);
    return is_single && cg_staged_elements(&other, update) < cg_staged_elements(&usual, update)
               ? other
               : usual;
}

static clgemm_status lower(const clgemm_problem *normal, int64_t panels, cg_task_list *tasks) {
    clgemm_operation routine = normal->operation;
    cg_update update = update_of(normal);
    const cg_lowering lowering = lowering_of(normal, &update, tasks);
    if (cg_matrix_elements(&update.d) == 0) return CLGEMM_SUCCESS;
    if (routine == CLGEMM_TRMM) return multiply_by_triangle(&lowering, update);
    if (routine == CLGEMM_TRSM) return solve(&lowering, &update);
    if (cg_is_complex(lowering.type) && cg_adds_c(&update))
        CG_TRY(take_complex_beta(&lowering, &update));
    CG_TRY(add_in_panels(&lowering, panels, &update));
    if (routine != CLGEMM_SYR2K && routine != CLGEMM_HER2K) return CLGEMM_SUCCESS;
    update.a = input_of(normal, CLGEMM_B);
    update.b = adjoint(input_of(normal, CLGEMM_A), routine == CLGEMM_HER2K);
    if (routine == CLGEMM_HER2K) update.alpha.source = CG_CONJUGATE;
    return add_in_panels(&lowering, panels, &update);
}

static int64_t count_panels(const clgemm_problem *normal) {
    if (cg_has_triangular_a(normal->operation)) return 1;
    cg_update update = update_of(normal);
    const cg_lowering lowering = lowering_of(normal, &update, NULL);
    update.written = CG_WHOLE;
    int64_t bytes =
        cg_product(cg_staged_elements(&lowering, &update), cg_bytes_of(lowering.type, 1));
    return cg_min(cg_ceil_div(bytes, PANEL_BYTES), MOST_PANELS);
}

clgemm_status cg_level3_lower(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower(normal, 1, tasks);
}

bool cg_level3_has_panels(const clgemm_problem *normal) { return count_panels(normal) > 1; }

clgemm_status cg_level3_lower_in_panels(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower(normal, count_panels(normal), tasks);
}
