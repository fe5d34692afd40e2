// Reads and writes the words that belong to a matrix product.
#include "ops/gemm/gemm.h"

#include "base/fields.h"
#include "ops/gemm/indices.h"

#include <inttypes.h>

enum { TRANSPOSE_A = 2, TRANSPOSE_B = 1 };

const char *const cg_gemm_words[] = {
    "m",   "n",   "k",        "batch",   "a_batch", "b_batch", "trans",   "order", "lda", "ldb",
    "ldd", "ldc", "row_ends", "b_index", "a_rows",  "d_rows",  "k_order", "gate",  NULL};
static const cg_name transposes[] = {{"nn", 0}, {"nt", 1}, {"tn", 2}, {"tt", 3}, {NULL, 0}};
static const cg_name orders[] = {{"row", 0}, {"col", 1}, {"column", 1}, {NULL, 0}};

typedef struct {
    int64_t rows, cols;
    bool column_major;
    const char *batch_word, *pitch_word;
    int64_t matrices; // that are picked from, in the place of a batch; or 0
    int passes;       // the size of a gate's dimension; or 0
} matrix_words;

static int64_t line_length(const cg_tensor *matrix, bool column_major) {
    return matrix->sizes[matrix->rank - (column_major ? 2 : 1)];
}

// The matrices of a batch follow each other without a gap.
static void lay_out(cg_tensor *matrix, bool column_major, int64_t pitch) {
    int batch_dims = matrix->rank - 2;
    int slow = batch_dims + column_major;
    matrix->strides[batch_dims + !column_major] = 1;
    matrix->strides[slow] = pitch;
    int64_t stride = cg_product(pitch, matrix->sizes[slow]);
    for (int d = batch_dims - 1; d >= 0; d--) {
        matrix->strides[d] = stride;
        stride = cg_product(stride, matrix->sizes[d]);
    }
}

static clgemm_status read_matrix(const cg_settings *settings, matrix_words matrix,
                                 cg_tensor *tensor) {
    int batch_dims = 0;
    int most = CLGEMM_MAX_RANK - 2 - (matrix.passes > 0);
    CG_TRY(cg_setting_sizes(settings, "batch", most, tensor->sizes, &batch_dims));
    CG_TRY(cg_setting_sizes(settings, matrix.batch_word, most, tensor->sizes, &batch_dims));
    if (matrix.matrices) {
        batch_dims = (int)cg_max(batch_dims, 1);
        for (int d = 0; d < batch_dims; d++)
            tensor->sizes[d] = d + 1 < batch_dims ? 1 : matrix.matrices;
    }
    if (matrix.passes) tensor->sizes[batch_dims++] = matrix.passes;
    tensor->rank = batch_dims + 2;
    tensor->sizes[batch_dims] = matrix.rows;
    tensor->sizes[batch_dims + 1] = matrix.cols;

    int64_t line = line_length(tensor, matrix.column_major);
    int64_t pitch = line;
    CG_TRY(cg_setting_pitch(settings, matrix.pitch_word, &pitch));
    if (pitch < line)
        return CG_INVALID("%s is %" PRId64 ", less than the %" PRId64 " elements of a line",
                          matrix.pitch_word, pitch, line);
    lay_out(tensor, matrix.column_major, pitch);
    return CLGEMM_SUCCESS;
}

// The sizes that the words for indices give, by their slots; 0 where a word is absent.
typedef struct {
    int64_t of[CG_POST_SLOT];
} index_words;

// Each is dense, and as long as what it indexes. They have the rank of B, which is the problem's.
static void lay_out_indices(const index_words *given, int64_t m, clgemm_problem *problem) {
    const cg_tensor *b = &problem->tensors[CLGEMM_B];
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    int rank = (int)cg_max(b->rank, d->rank);
    for (int slot = CLGEMM_ROW_ENDS; slot <= CLGEMM_K_ORDER; slot++) {
        cg_tensor *index = &problem->tensors[slot];
        if (!given->of[slot]) continue;
        index->rank = rank;
        for (int i = 0; i < rank; i++) {
            int in_d = i - (rank - d->rank);
            index->sizes[i] =
                slot == CLGEMM_B_INDEX && in_d >= 0 && i < rank - 2 ? d->sizes[in_d] : 1;
        }
        if (slot == CLGEMM_ROW_ENDS)
            index->sizes[rank - 3 - (problem->epilogue.gate != 0)] = given->of[slot];
        if (slot == CLGEMM_A_ROWS || slot == CLGEMM_D_ROWS) index->sizes[rank - 2] = m;
        if (slot == CLGEMM_K_ORDER) index->sizes[rank - 1] = b->sizes[b->rank - 2];
        cg_tensor_make_dense(index, NULL);
    }
}

static clgemm_status read_indices(const cg_settings *settings, index_words *given,
                                  clgemm_problem *problem) {
    for (int slot = CLGEMM_ROW_ENDS; slot < CLGEMM_K_ORDER; slot++) {
        cg_span count = cg_setting(settings, cg_slot_name(slot));
        if (count.start)
            CG_TRY(cg_parse_integer(count, cg_slot_name(slot), 1, CG_MAX_SIZE, &given->of[slot]));
    }
    int has_order = CG_NO;
    CG_TRY(cg_setting_name(settings, "k_order", cg_yes_no, &has_order));
    given->of[CLGEMM_K_ORDER] = has_order == CG_YES;
    cg_span name = cg_setting(settings, "gate");
    clgemm_post_op gate = CLGEMM_SILU;
    if (!name.start) return CLGEMM_SUCCESS;
    CG_TRY(cg_parse_post_op(name, &gate));
    return clgemm_problem_set_gate(problem, gate);
}

clgemm_status cg_gemm_parse(const cg_settings *settings, clgemm_problem *problem) {
    int64_t mnk[3] = {0};
    for (int i = 0; i < 3; i++) {
        CG_TRY(cg_setting_required(settings, cg_gemm_words[i]));
        CG_TRY(cg_setting_size(settings, cg_gemm_words[i], &mnk[i]));
    }
    int trans = 0;
    int by_column = 0;
    CG_TRY(cg_setting_name(settings, "trans", transposes, &trans));
    CG_TRY(cg_setting_name(settings, "order", orders, &by_column));

    index_words given = {{0}};
    CG_TRY(read_indices(settings, &given, problem));
    const int64_t *of = given.of;
    int is_gated = problem->epilogue.gate != 0;

    matrix_words a = {of[CLGEMM_A_ROWS] ? of[CLGEMM_A_ROWS] : mnk[0],
                      mnk[2],
                      by_column != !!(trans & TRANSPOSE_A),
                      "a_batch",
                      "lda",
                      0,
                      is_gated};
    matrix_words b = {mnk[2],      mnk[1], by_column != !!(trans & TRANSPOSE_B),
                      "b_batch",   "ldb",  cg_max(of[CLGEMM_ROW_ENDS], of[CLGEMM_B_INDEX]),
                      2 * is_gated};
    // BLAS calls the output C.
    matrix_words d = {of[CLGEMM_D_ROWS] ? of[CLGEMM_D_ROWS] : mnk[0],    mnk[1], by_column, "batch",
                      cg_setting(settings, "ldd").start ? "ldd" : "ldc", 0,      is_gated};
    CG_TRY(read_matrix(settings, a, &problem->tensors[CLGEMM_A]));
    CG_TRY(read_matrix(settings, b, &problem->tensors[CLGEMM_B]));
    CG_TRY(read_matrix(settings, d, &problem->tensors[CLGEMM_D]));
    lay_out_indices(&given, mnk[0], problem);
    if (!cg_setting(settings, "ldc").start) return CLGEMM_SUCCESS;
    d.pitch_word = "ldc";
    return read_matrix(settings, d, &problem->tensors[CLGEMM_C]);
}

static bool is_column_major(const cg_tensor *matrix, bool if_unclear) {
    int64_t down = matrix->strides[matrix->rank - 2];
    int64_t across = matrix->strides[matrix->rank - 1];
    if (down && across) return down < across;
    return down > 1 || across > 1 ? across > 1 : if_unclear;
}

static void lay_out_densely(cg_tensor *matrix, bool column_major) {
    lay_out(matrix, column_major, line_length(matrix, column_major));
}

static void print_indices(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied) {
    int row = normal->tensors[CLGEMM_D].rank - 2;
    index_words given = {{0}};
    for (int slot = CLGEMM_ROW_ENDS; slot < CLGEMM_K_ORDER; slot++) {
        if (!cg_gemm_has(normal, slot)) continue;
        given.of[slot] =
            slot <= CLGEMM_B_INDEX
                ? normal->tensors[CLGEMM_B].sizes[cg_gemm_matrix_dim(normal)]
                : cg_max(normal->tensors[slot == CLGEMM_A_ROWS ? CLGEMM_A : CLGEMM_D].sizes[row],
                         1);
        cg_text_format(text, " %s=%" PRId64, cg_slot_name(slot), given.of[slot]);
    }
    given.of[CLGEMM_K_ORDER] = cg_gemm_has(normal, CLGEMM_K_ORDER);
    if (given.of[CLGEMM_K_ORDER]) cg_text_add(text, " k_order=yes");
    if (normal->epilogue.gate)
        cg_text_format(text, " gate=%s", cg_post_op_name(normal->epilogue.gate));
    lay_out_indices(&given, cg_gemm_rows(normal), implied);
    if (given.of[CLGEMM_A_ROWS]) implied->tensors[CLGEMM_A].sizes[row] = given.of[CLGEMM_A_ROWS];
    if (given.of[CLGEMM_D_ROWS]) implied->tensors[CLGEMM_D].sizes[row] = given.of[CLGEMM_D_ROWS];
}

void cg_gemm_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied) {
    const cg_tensor *a = &normal->tensors[CLGEMM_A];
    const cg_tensor *b = &normal->tensors[CLGEMM_B];
    const cg_tensor *d = &normal->tensors[CLGEMM_D];
    int batch_dims = cg_gemm_batch_dims(normal);
    cg_text_format(text, " m=%" PRId64 " n=%" PRId64 " k=%" PRId64, cg_gemm_rows(normal),
                   d->sizes[d->rank - 1], a->sizes[d->rank - 1]);
    if (batch_dims) cg_print_sizes(text, "batch", "", d->sizes, batch_dims);
    if (!cg_same_values(a->sizes, d->sizes, batch_dims))
        cg_print_sizes(text, "a", "_batch", a->sizes, batch_dims);
    if (!cg_gemm_picks_matrices(normal) && !cg_same_values(b->sizes, d->sizes, batch_dims))
        cg_print_sizes(text, "b", "_batch", b->sizes, batch_dims);
    bool by_column = is_column_major(d, false);
    bool a_by_column = is_column_major(a, by_column);
    bool b_by_column = is_column_major(b, by_column);
    cg_text_format(text, " trans=%c%c%s", a_by_column == by_column ? 'n' : 't',
                   b_by_column == by_column ? 'n' : 't', by_column ? " order=col" : "");
    print_indices(normal, text, implied);
    lay_out_densely(&implied->tensors[CLGEMM_A], a_by_column);
    lay_out_densely(&implied->tensors[CLGEMM_B], b_by_column);
    lay_out_densely(&implied->tensors[CLGEMM_D], by_column);
}
