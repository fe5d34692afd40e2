// Gemv, as a product with a matrix of one column.
#include "product.h"

int cb_gemv(cb_gemv_args args, cl_command_queue *queue, cl_event *event) {
    CB_TRY(cb_check_layout(args.layout));
    CB_TRY(cb_check_transpose(args.trans));
    bool transposed = args.trans != CB_NO_TRANS;
    bool by_column = (args.layout == CB_COL_MAJOR) != transposed;
    size_t rows = transposed ? args.n : args.m;
    size_t cols = transposed ? args.m : args.n;
    // Unlike its gemm, reference BLAS's gemv leaves y alone when the sums are empty.
    size_t outputs = cols == 0 ? 0 : rows;
    cb_product product = {.type = args.type,
                          .batch = 1,
                          .matrices = {{CB_A, args.a, rows, cols, by_column, 0},
                                       {CB_X, args.x, cols, 1, false, 0},
                                       {CB_Y, args.y, outputs, 1, false, 0}}};
    CB_TRY(cb_product_set_scalars(&product, args.alpha, args.beta, 0));
    CB_TRY(cb_product_check(&product));
    return cb_product_run(&product, queue, event);
}
