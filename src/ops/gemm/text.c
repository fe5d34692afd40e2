// Reads and writes the words that belong to a matrix product.
#include "ops/gemm/gemm.h"

#include <inttypes.h>

enum { TRANSPOSE_A = 2, TRANSPOSE_B = 1 };

const char *const cg_gemm_words[] = {"m",     "n",   "k",   "batch", "a_batch", "b_batch", "trans",
                                     "order", "lda", "ldb", "ldd",   "ldc",     NULL};
static const cg_name transposes[] = {{"nn", 0}, {"nt", 1}, {"tn", 2}, {"tt", 3}, {NULL, 0}};
static const cg_name orders[] = {{"row", 0}, {"col", 1}, {"column", 1}, {NULL, 0}};

typedef struct {
    int64_t rows, cols;
    bool column_major;
    const char *batch_word, *pitch_word;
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
    CG_TRY(cg_setting_sizes(settings, "batch", CLGEMM_MAX_RANK - 2, tensor->sizes, &batch_dims));
    CG_TRY(cg_setting_sizes(settings, matrix.batch_word, CLGEMM_MAX_RANK - 2, tensor->sizes,
                            &batch_dims));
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

    matrix_words a = {mnk[0], mnk[2], by_column != !!(trans & TRANSPOSE_A), "a_batch", "lda"};
    matrix_words b = {mnk[2], mnk[1], by_column != !!(trans & TRANSPOSE_B), "b_batch", "ldb"};
    // BLAS calls the output C.
    matrix_words d = {mnk[0], mnk[1], by_column, "batch",
                      cg_setting(settings, "ldd").start ? "ldd" : "ldc"};
    CG_TRY(read_matrix(settings, a, &problem->tensors[CLGEMM_A]));
    CG_TRY(read_matrix(settings, b, &problem->tensors[CLGEMM_B]));
    CG_TRY(read_matrix(settings, d, &problem->tensors[CLGEMM_D]));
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

void cg_gemm_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied) {
    const cg_tensor *a = &normal->tensors[CLGEMM_A];
    const cg_tensor *b = &normal->tensors[CLGEMM_B];
    const cg_tensor *d = &normal->tensors[CLGEMM_D];
    int batch_dims = d->rank - 2;
    cg_text_format(text, " m=%" PRId64 " n=%" PRId64 " k=%" PRId64, d->sizes[batch_dims],
                   d->sizes[batch_dims + 1], a->sizes[batch_dims + 1]);
    if (batch_dims) cg_print_sizes(text, "batch", "", d->sizes, batch_dims);
    if (!cg_same_values(a->sizes, d->sizes, batch_dims))
        cg_print_sizes(text, "a", "_batch", a->sizes, batch_dims);
    if (!cg_same_values(b->sizes, d->sizes, batch_dims))
        cg_print_sizes(text, "b", "_batch", b->sizes, batch_dims);
    bool by_column = is_column_major(d, false);
    bool a_by_column = is_column_major(a, by_column);
    bool b_by_column = is_column_major(b, by_column);
    cg_text_format(text, " trans=%c%c%s", a_by_column == by_column ? 'n' : 't',
                   b_by_column == by_column ? 'n' : 't', by_column ? " order=col" : "");
    lay_out_densely(&implied->tensors[CLGEMM_A], a_by_column);
    lay_out_densely(&implied->tensors[CLGEMM_B], b_by_column);
    lay_out_densely(&implied->tensors[CLGEMM_D], by_column);
}
