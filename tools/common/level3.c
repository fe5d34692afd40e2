// Complex products and the other level 3 routines.
#include "common/operations.h"

#include "ir/level3.h"

#include <math.h>

typedef struct {
    double re, im;
} number;

// The terms of a sum's real part, and of its imaginary part.
typedef struct {
    tool_terms parts[2];
} complex_terms;

static number times(number a, number b) {
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
static number plus(number a, number b) { return (number){a.re + b.re, a.im + b.im}; }
static number conjugate_if(bool wanted, number z) { return (number){z.re, wanted ? -z.im : z.im}; }
static double magnitude(number z) { return hypot(z.re, z.im); }

static bool is_complex(const tool_model *model) {
    return cg_is_complex(model->tensors[CLGEMM_A].type);
}
static bool has_two_products(const tool_model *model) {
    return cg_is_rank_update(model->operation) && !cg_lacks_b(model->operation);
}
static number alpha_of(const tool_model *model) {
    return (number){model->alpha, model->alpha_imag};
}

static void describe(tool_model *model) {
    if (model->operation != CLGEMM_GEMM)
        clgemm_problem_get_triangle(model->problem, &model->side, &model->uplo, &model->diag);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        clgemm_problem_get_conjugate(model->problem, (clgemm_role)input, &model->conjugates[input]);
}

static int64_t length_of_k(const tool_model *model) {
    return model->tensors[CLGEMM_A].sizes[model->rank - 1];
}

static int64_t depth(const tool_model *model) {
    return length_of_k(model) * (has_two_products(model) ? 2 : 1);
}

// As other libraries count: a triangle is half the work, and a complex product four real ones.
static double flops(const tool_model *model) {
    double share =
        cg_writes_triangle(model->operation) || cg_has_triangular_a(model->operation) ? 0.5 : 1;
    return (is_complex(model) ? 8 : 2) * share *
           (double)tool_tensor_elements(&model->tensors[CLGEMM_D], model->rank) *
           (double)depth(model);
}

static bool is_in_triangle(const tool_model *model, int64_t row, int64_t col) {
    return model->uplo == CLGEMM_LOWER ? row >= col : row <= col;
}

static size_t offset_of(const tool_model *model, int slot, const int64_t *batch, int64_t row,
                        int64_t col) {
    const tool_tensor *tensor = &model->tensors[slot];
    int dims = model->rank - 2;
    return (size_t)(tool_tensor_offset(tensor, dims, batch) + row * tensor->strides[dims] +
                    col * tensor->strides[dims + 1]);
}

static number stored_at(const tool_model *model, int slot, const int64_t *batch, int64_t row,
                        int64_t col) {
    const tool_tensor *tensor = &model->tensors[slot];
    size_t at = offset_of(model, slot, batch, row, col) % tensor->period;
    if (!is_complex(model)) return (number){tensor->values[at], 0};
    return conjugate_if(slot <= CLGEMM_B && model->conjugates[slot],
                        (number){tensor->values[2 * at], tensor->values[2 * at + 1]});
}

// A triangular A has nothing outside its triangle, and is not asked about it.
static number square_at(const tool_model *model, const int64_t *batch, int64_t row, int64_t col) {
    bool is_hermitian = cg_is_hermitian(model->operation);
    if (row == col && model->diag == CLGEMM_UNIT) return (number){1, 0};
    const int64_t mirrored[] = {col, row};
    if (!is_in_triangle(model, row, col))
        return conjugate_if(is_hermitian,
                            stored_at(model, CLGEMM_A, batch, mirrored[0], mirrored[1]));
    number value = stored_at(model, CLGEMM_A, batch, row, col);
    return (number){value.re, is_hermitian && row == col ? 0 : value.im};
}

static void add_term(tool_terms *terms, double term) {
    terms->sum += term;
    terms->magnitudes += fabs(term);
    terms->squares += term * term;
    terms->count++;
}

static void add_product(const tool_model *model, number a, number b, complex_terms *terms) {
    add_term(&terms->parts[0], a.re * b.re);
    if (!is_complex(model)) return;
    add_term(&terms->parts[0], -a.im * b.im);
    add_term(&terms->parts[1], a.re * b.im);
    add_term(&terms->parts[1], a.im * b.re);
}

typedef struct {
    number value;
    double error; // of either part
} estimate;

static estimate total_of(const tool_model *model, const complex_terms *terms) {
    return (estimate){{terms->parts[0].sum, terms->parts[1].sum},
                      tool_sum_error(model, terms->parts[0]) +
                          tool_sum_error(model, terms->parts[1])};
}

static estimate add_scaled(const tool_model *model, estimate sum, number factor, estimate x) {
    number scaled = times(factor, x.value);
    double rounding = 8 * tool_unit_roundoff(model) * (magnitude(scaled) + magnitude(sum.value));
    return (estimate){plus(sum.value, scaled), sum.error + magnitude(factor) * x.error + rounding};
}

static number solution_at(const tool_model *model, const int64_t *batch, int64_t row, int64_t col) {
    double parts[2] = {0, 0};
    clgemm_decode(model->tensors[CLGEMM_D].type, model->output,
                  offset_of(model, CLGEMM_D, batch, row, col), 1, parts);
    return (number){parts[0], parts[1]};
}

// A row of a square A times a column of B, or the reverse. In a solve, the solution takes B's
// place, and the element itself is left out.
static estimate square_product(const tool_model *model, const int64_t *batch, int64_t row,
                               int64_t col) {
    bool is_left = model->side == CLGEMM_LEFT;
    bool solves = model->operation == CLGEMM_TRSM;
    complex_terms terms = {0};
    for (int64_t p = 0; p < length_of_k(model); p++) {
        const int64_t in_a[] = {is_left ? row : p, is_left ? p : col};
        const int64_t in_b[] = {is_left ? p : row, is_left ? col : p};
        if (cg_has_triangular_a(model->operation) &&
            (!is_in_triangle(model, in_a[0], in_a[1]) || (solves && in_a[0] == in_a[1])))
            continue;
        add_product(model, square_at(model, batch, in_a[0], in_a[1]),
                    solves ? solution_at(model, batch, in_b[0], in_b[1])
                           : stored_at(model, CLGEMM_B, batch, in_b[0], in_b[1]),
                    &terms);
    }
    return total_of(model, &terms);
}

static estimate product(const tool_model *model, int left, int right, const int64_t *batch,
                        int64_t row, int64_t col) {
    if (cg_has_square_a(model->operation)) return square_product(model, batch, row, col);
    complex_terms terms = {0};
    for (int64_t p = 0; p < length_of_k(model); p++) {
        number second = cg_is_rank_update(model->operation)
                            ? conjugate_if(cg_is_hermitian(model->operation),
                                           stored_at(model, right, batch, col, p))
                            : stored_at(model, right, batch, p, col);
        add_product(model, stored_at(model, left, batch, row, p), second, &terms);
    }
    return total_of(model, &terms);
}

// What one step of substitution makes of the rest of the computed solution. So this bounds the
// backward error, which is small however ill conditioned the triangle is.
static estimate substituted(const tool_model *model, const int64_t *batch, int64_t row,
                            int64_t col) {
    estimate none = {{0, 0}, 0};
    if (magnitude(alpha_of(model)) == 0) return none;
    estimate rest = add_scaled(model, none, alpha_of(model),
                               (estimate){stored_at(model, CLGEMM_B, batch, row, col), 0});
    rest.error *= 1 + sqrt((double)length_of_k(model)); // it is rounded with each term
    rest = add_scaled(model, rest, (number){-1, 0}, square_product(model, batch, row, col));
    int64_t own = model->side == CLGEMM_LEFT ? row : col;
    number pivot = square_at(model, batch, own, own);
    double size = magnitude(pivot);
    return add_scaled(model, none, (number){pivot.re / size / size, -pivot.im / size / size}, rest);
}

static estimate updated(const tool_model *model, const int64_t *batch, int64_t row, int64_t col) {
    bool is_hermitian = cg_is_hermitian(model->operation);
    bool is_real = is_hermitian && cg_writes_triangle(model->operation) && row == col;
    number alpha = alpha_of(model);
    number beta = {model->beta, model->beta_imag};
    estimate x = {{0, 0}, 0};
    if (magnitude(alpha) != 0 && length_of_k(model) > 0) {
        x = add_scaled(model, x, alpha,
                       product(model, CLGEMM_A, cg_lacks_b(model->operation) ? CLGEMM_A : CLGEMM_B,
                               batch, row, col));
        if (has_two_products(model))
            x = add_scaled(model, x, conjugate_if(is_hermitian, alpha),
                           product(model, CLGEMM_B, CLGEMM_A, batch, row, col));
    }
    if (magnitude(beta) != 0) {
        number c = stored_at(model, CLGEMM_C, batch, row, col);
        x = add_scaled(model, x, beta, (estimate){{c.re, is_real ? 0 : c.im}, 0});
    }
    if (is_real) x.value.im = 0;
    return x;
}

static void reference_of_parts(const tool_model *model, const int64_t *index,
                               tool_expected *parts) {
    int64_t row = index[model->rank - 2];
    int64_t col = index[model->rank - 1];
    parts[0] = parts[1] = (tool_expected){0, 1, -1};
    if (cg_writes_triangle(model->operation) && !is_in_triangle(model, row, col)) return;
    estimate x = (model->operation == CLGEMM_TRSM ? substituted : updated)(model, index, row, col);
    // Which parts of a result are infinite and which NaN depends on the order of its terms.
    if (!isfinite(magnitude(x.value) + x.error)) return;
    parts[0] = (tool_expected){x.value.re, x.value.re - x.error, x.value.re + x.error};
    parts[1] = (tool_expected){x.value.im, x.value.im - x.error, x.value.im + x.error};
}

static bool needs_whole_output(const tool_model *model) { return model->operation == CLGEMM_TRSM; }

// One triangle repeats after a few steps along its diagonal, which so keeps to values of its own.
static size_t period(const tool_model *model, int slot, size_t usual) {
    enum { DIAGONAL_STEPS = 7 };
    const tool_tensor *a = &model->tensors[CLGEMM_A];
    if (model->operation != CLGEMM_TRSM || slot != CLGEMM_A) return usual;
    bool is_one = tool_tensor_elements(a, model->rank - 2) == 1 && length_of_k(model) > 1;
    return is_one ? DIAGONAL_STEPS *
                        (size_t)(a->strides[model->rank - 2] + a->strides[model->rank - 1])
                  : SIZE_MAX;
}

// The inverse of a random triangle overflows, unless its diagonal dominates.
static void condition(const tool_model *model, int slot, double *values, size_t count) {
    const tool_tensor *a = &model->tensors[CLGEMM_A];
    size_t parts = (size_t)cg_parts_of(a->type);
    if (model->operation != CLGEMM_TRSM || slot != CLGEMM_A || count == 0) return;
    for (size_t i = 0; i < count * parts; i++) values[i] /= 4 * sqrt((double)length_of_k(model));
    int64_t batch[CLGEMM_MAX_RANK] = {0};
    do
        for (int64_t i = 0; i < length_of_k(model); i++) {
            size_t at = offset_of(model, CLGEMM_A, batch, i, i) % count;
            values[at * parts] = copysign(1 + (double)(at % 5) / 8, values[at * parts]);
        }
    while (tool_next_index(a->sizes, model->rank - 2, batch));
}

const tool_operation tool_level3 = {.depth = depth,
                                    .describe = describe,
                                    .flops = flops,
                                    .reference_of_parts = reference_of_parts,
                                    .needs_whole_output = needs_whole_output,
                                    .period = period,
                                    .condition = condition};
