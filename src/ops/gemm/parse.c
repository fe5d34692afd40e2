// The words that belong to a matrix product.
#include "ops/settings.h"

#include <inttypes.h>

enum { TRANSPOSE_A = 2, TRANSPOSE_B = 1 };

static const char *const words_of_gemm[] = {"m",       "n",     "k",     "batch", "a_batch",
                                            "b_batch", "trans", "order", "lda",   "ldb",
                                            "ldd",     "ldc",   NULL};
static const cg_name transposes[] = {{"nn", 0}, {"nt", 1}, {"tn", 2}, {"tt", 3}, {NULL, 0}};
static const cg_name orders[] = {{"row", 0}, {"col", 1}, {"column", 1}, {NULL, 0}};

typedef struct {
    int64_t rows, cols;
    bool column_major;
    const char *batch_word, *pitch_word;
} matrix_words;

static clgemm_status read_matrix(const cg_settings *settings, matrix_words matrix,
                                 cg_tensor *tensor) {
    int batch_dims = 0;
    CG_TRY(cg_setting_sizes(settings, "batch", CLGEMM_MAX_RANK - 2, tensor->sizes, &batch_dims));
    CG_TRY(cg_setting_sizes(settings, matrix.batch_word, CLGEMM_MAX_RANK - 2, tensor->sizes,
                            &batch_dims));
    tensor->rank = batch_dims + 2;
    tensor->sizes[batch_dims] = matrix.rows;
    tensor->sizes[batch_dims + 1] = matrix.cols;

    int fast = batch_dims + !matrix.column_major;
    int slow = batch_dims + matrix.column_major;
    int64_t pitch = tensor->sizes[fast];
    int given = 0;
    CG_TRY(cg_setting_sizes(settings, matrix.pitch_word, 1, &pitch, &given));
    if (pitch < tensor->sizes[fast])
        return CG_INVALID("%s is %" PRId64 ", less than the %" PRId64 " elements of a line",
                          matrix.pitch_word, pitch, tensor->sizes[fast]);
    tensor->strides[fast] = 1;
    tensor->strides[slow] = pitch;
    int64_t stride = cg_product(pitch, tensor->sizes[slow]);
    for (int d = batch_dims - 1; d >= 0; d--) {
        tensor->strides[d] = stride;
        stride = cg_product(stride, tensor->sizes[d]);
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_parse_gemm(cg_span words, cg_settings *settings, clgemm_problem *problem) {
    CG_TRY(cg_settings_read(words, words_of_gemm, settings));
    int64_t mnk[3] = {0};
    for (int i = 0; i < 3; i++) {
        CG_TRY(cg_setting_required(settings, words_of_gemm[i]));
        CG_TRY(cg_setting_size(settings, words_of_gemm[i], &mnk[i]));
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
    d.pitch_word = "ldc";
    return read_matrix(settings, d, &problem->tensors[CLGEMM_C]);
}
