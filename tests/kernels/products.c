#include "products.h"

#include <cblas.h>

enum { SPATIAL = 2, MAX_SPATIAL = 3 };

typedef struct {
    clgemm_operation pass;
    const tensor *x, *w, *y;
    int dims;
    int64_t strides[MAX_SPATIAL], dilations[MAX_SPATIAL], pads[MAX_SPATIAL], groups;
} convolution;

static clgemm_operation operation_of(const trial *t) {
    clgemm_operation operation = CLGEMM_GEMM;
    ASSERT_OK(clgemm_problem_get_operation(t->problem, &operation));
    return operation;
}

static void multiply_matrices(const trial *t, const double *a, const double *b, double *d) {
    tensor batches[] = {t->of[CLGEMM_A], t->of[CLGEMM_B], t->of[CLGEMM_D]};
    int row = batches[0].rank - 2;
    size_t m = (size_t)batches[0].sizes[row];
    size_t k = (size_t)batches[0].sizes[row + 1];
    size_t n = (size_t)batches[1].sizes[row + 1];
    for (int i = 0; i < LENGTH(batches); i++) batches[i].rank = row;
    for (size_t i = 0; k > 0 && i * m * n < batches[2].count; i++)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)m, (int)n, (int)k, 1,
                    a + tensor_covering(&batches[0], &batches[2], i) * m * k, (int)k,
                    b + tensor_covering(&batches[1], &batches[2], i) * k * n, (int)n, 0,
                    d + i * m * n, (int)n);
}

static convolution convolution_of(const trial *t) {
    convolution c = {operation_of(t), &t->of[CLGEMM_A], &t->of[CLGEMM_B], .y = &t->of[CLGEMM_D]};
    if (c.pass == CLGEMM_CONV_DATA) c = (convolution){c.pass, c.y, c.w, .y = c.x};
    if (c.pass == CLGEMM_CONV_WEIGHTS) c = (convolution){c.pass, c.x, c.y, .y = c.w};
    ASSERT_OK(clgemm_problem_get_convolution(t->problem, &c.dims, c.strides, c.dilations, c.pads,
                                             NULL, &c.groups));
    return c;
}

static int64_t pixels_of(const tensor *t) {
    int64_t pixels = 1;
    for (int d = SPATIAL; d < t->rank; d++) pixels *= t->sizes[d];
    return pixels;
}

/* The pixel of x that a tap meets for a pixel of y, or -1 in the padding. */
static int64_t source_pixel(const convolution *c, int64_t pixel, int64_t tap) {
    int64_t source = 0;
    int64_t step = 1;
    for (int d = c->dims - 1; d >= 0; d--) {
        int64_t at = pixel % c->y->sizes[SPATIAL + d] * c->strides[d] +
                     tap % c->w->sizes[SPATIAL + d] * c->dilations[d] - c->pads[d];
        if (at < 0 || at >= c->x->sizes[SPATIAL + d]) return -1;
        source += at * step;
        step *= c->x->sizes[SPATIAL + d];
        pixel /= c->y->sizes[SPATIAL + d];
        tap /= c->w->sizes[SPATIAL + d];
    }
    return source;
}

/* All three passes sum the same triples of elements; they differ in which one is the output. */
static void convolve(const convolution *c, const double *a, const double *b, double *d) {
    int64_t outputs = c->w->sizes[0];
    int64_t inputs = c->w->sizes[1];
    int64_t taps = pixels_of(c->w);
    int64_t x_pixels = pixels_of(c->x);
    int64_t y_pixels = pixels_of(c->y);
    for (int64_t y = 0; y < (int64_t)c->y->count; y++) {
        int64_t image = y / y_pixels / outputs;
        int64_t output = y / y_pixels % outputs;
        int64_t first = image * c->x->sizes[1] + output / (outputs / c->groups) * inputs;
        for (int64_t tap = 0; tap < taps; tap++) {
            int64_t source = source_pixel(c, y % y_pixels, tap);
            for (int64_t input = 0; source >= 0 && input < inputs; input++) {
                int64_t x = (first + input) * x_pixels + source;
                int64_t w = (output * inputs + input) * taps + tap;
                if (c->pass == CLGEMM_CONV_FORWARD) d[y] += a[x] * b[w];
                if (c->pass == CLGEMM_CONV_DATA) d[x] += a[y] * b[w];
                if (c->pass == CLGEMM_CONV_WEIGHTS) d[w] += a[x] * b[y];
            }
        }
    }
}

double *products_of(const trial *t, const double *a, const double *b) {
    double *d = test_alloc(t->of[CLGEMM_D].count, sizeof *d);
    if (operation_of(t) == CLGEMM_GEMM) {
        multiply_matrices(t, a, b, d);
    } else {
        convolution c = convolution_of(t);
        convolve(&c, a, b, d);
    }
    return d;
}

double products_per_sum(const trial *t) {
    if (operation_of(t) == CLGEMM_GEMM)
        return (double)t->of[CLGEMM_A].sizes[t->of[CLGEMM_A].rank - 1];
    convolution c = convolution_of(t);
    if (c.pass == CLGEMM_CONV_WEIGHTS) return (double)(c.y->sizes[0] * pixels_of(c.y));
    int64_t channels = c.pass == CLGEMM_CONV_DATA ? c.w->sizes[0] / c.groups : c.w->sizes[1];
    return (double)(channels * pixels_of(c.w));
}
