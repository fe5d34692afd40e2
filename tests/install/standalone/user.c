/* A program written for CLBlast, in its C interface or, as C++, in its templates. It calls each
 * level 3 routine on small whole numbers, and compares the results with its own. */
#define CL_TARGET_OPENCL_VERSION 120
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#include <clblast.h>
#define CALL(c, cxx, ...) static_cast<int>(clblast::cxx(__VA_ARGS__))
#define CONSTANT(kind, name) clblast::kind::k##name
#define SCALAR(z) std::complex<float>((z).s[0], (z).s[1])
#else
#include <clblast_c.h>
#define CALL(c, cxx, ...) c(__VA_ARGS__)
#define CONSTANT(kind, name) CLBlast##kind##name
#define SCALAR(z) (z)
#endif

#if defined(STANDS_ALONE) && !defined(CLBLAST_IS_CLGEMM)
#error "this header is the real one"
#endif

/* Each matrix has an offset and a leading dimension of its own. */
enum { M = 6, N = 4, K = 8, A = 0, B = 1, C = 2, ELEMENTS = 256 };
#define OFFSET(matrix) ((size_t)(2 * (matrix) + 2))
#define LD(matrix) ((size_t)(2 * (matrix) + 10))
#define MATRIX(matrix) buffers[matrix], OFFSET(matrix), LD(matrix)
#define ROWS CONSTANT(Layout, RowMajor)
#define LEFT CONSTANT(Side, Left)
#define LOWER CONSTANT(Triangle, Lower)
#define PLAIN CONSTANT(Transpose, No)
#define ADJOINT CONSTANT(Transpose, Conjugate)
#define UNIT CONSTANT(Diagonal, Unit)

typedef enum { GEMM, SYMM, HEMM, SYRK, HERK, SYR2K, HER2K, TRMM, TRSM, ROUTINES } routine;

static const cl_float2 alpha = {{2, -1}}, beta = {{-1, 3}};
static cl_float2 values[C + 1][ELEMENTS];
static cl_mem buffers[C + 1];
static cl_command_queue queue;

static cl_float2 number(float re, float im) {
    cl_float2 z = {{re, im}};
    return z;
}

static cl_float2 plus_product(cl_float2 z, cl_float2 x, cl_float2 y) {
    return number(z.s[0] + x.s[0] * y.s[0] - x.s[1] * y.s[1],
                  z.s[1] + x.s[0] * y.s[1] + x.s[1] * y.s[0]);
}

static cl_float2 times(cl_float2 x, cl_float2 y) { return plus_product(number(0, 0), x, y); }
static cl_float2 conjugate_if(int wanted, cl_float2 z) {
    return number(z.s[0], wanted ? -z.s[1] : z.s[1]);
}
static size_t place(int matrix, int row, int col) {
    return OFFSET(matrix) + (size_t)row * LD(matrix) + (size_t)col;
}
static cl_float2 at(int matrix, int row, int col) {
    return values[matrix][place(matrix, row, col)];
}

static int call(routine which) {
    switch (which) {
    case GEMM:
        return CALL(CLBlastCgemm, Gemm, ROWS, PLAIN, ADJOINT, M, N, K, SCALAR(alpha), MATRIX(A),
                    MATRIX(B), SCALAR(beta), MATRIX(C), &queue, NULL);
    case SYMM:
        return CALL(CLBlastCsymm, Symm, ROWS, LEFT, LOWER, M, N, SCALAR(alpha), MATRIX(A),
                    MATRIX(B), SCALAR(beta), MATRIX(C), &queue, NULL);
    case HEMM:
        return CALL(CLBlastChemm, Hemm, ROWS, LEFT, LOWER, M, N, SCALAR(alpha), MATRIX(A),
                    MATRIX(B), SCALAR(beta), MATRIX(C), &queue, NULL);
    case SYRK:
        return CALL(CLBlastCsyrk, Syrk, ROWS, LOWER, PLAIN, M, K, SCALAR(alpha), MATRIX(A),
                    SCALAR(beta), MATRIX(C), &queue, NULL);
    case HERK:
        return CALL(CLBlastCherk, Herk, ROWS, LOWER, PLAIN, M, K, alpha.s[0], MATRIX(A), beta.s[0],
                    MATRIX(C), &queue, NULL);
    case SYR2K:
        return CALL(CLBlastCsyr2k, Syr2k, ROWS, LOWER, PLAIN, M, K, SCALAR(alpha), MATRIX(A),
                    MATRIX(B), SCALAR(beta), MATRIX(C), &queue, NULL);
    case HER2K:
        return CALL(CLBlastCher2k, Her2k, ROWS, LOWER, PLAIN, M, K, SCALAR(alpha), MATRIX(A),
                    MATRIX(B), beta.s[0], MATRIX(C), &queue, NULL);
    case TRMM:
        return CALL(CLBlastCtrmm, Trmm, ROWS, LEFT, LOWER, PLAIN, UNIT, M, N, SCALAR(alpha),
                    MATRIX(A), MATRIX(C), &queue, NULL);
    default:
        return CALL(CLBlastCtrsm, Trsm, ROWS, LEFT, LOWER, PLAIN, UNIT, M, N, SCALAR(alpha),
                    MATRIX(A), MATRIX(C), &queue, NULL);
    }
}

static cl_float2 symmetric_at(int is_hermitian, int row, int col) {
    if (is_hermitian && row == col) return number(at(A, row, col).s[0], 0);
    cl_float2 lower = at(A, row > col ? row : col, row > col ? col : row);
    return conjugate_if(is_hermitian && row < col, lower);
}

static cl_float2 updated(routine which, int row, int col) {
    int conjugates = which == GEMM || which == HERK || which == HER2K;
    cl_float2 factor = which == HERK ? number(alpha.s[0], 0) : alpha;
    cl_float2 sum =
        times(which == HERK || which == HER2K ? number(beta.s[0], 0) : beta, at(C, row, col));
    for (int p = 0; (which == SYMM || which == HEMM) && p < M; p++)
        sum = plus_product(sum, times(alpha, symmetric_at(which == HEMM, row, p)), at(B, p, col));
    for (int p = 0; which != SYMM && which != HEMM && p < K; p++) {
        sum = plus_product(
            sum, times(factor, at(A, row, p)),
            conjugate_if(conjugates, at(which == SYRK || which == HERK ? A : B, col, p)));
        if (which >= SYR2K)
            sum = plus_product(sum, at(B, row, p),
                               conjugate_if(conjugates, times(alpha, at(A, col, p))));
    }
    return number(sum.s[0], conjugates && which != GEMM && row == col ? 0 : sum.s[1]);
}

/* A solve's rows depend on those of `result` above them. */
static cl_float2 expected(routine which, const cl_float2 *result, int row, int col) {
    int is_update = which >= SYRK && which <= HER2K;
    if (row >= M || (is_update ? col > row : col >= N)) return at(C, row, col);
    if (which < TRMM) return updated(which, row, col);
    cl_float2 sum = times(alpha, at(C, row, col));
    for (int p = 0; p < row; p++)
        sum = plus_product(sum, at(A, row, p),
                           which == TRMM ? times(alpha, at(C, p, col))
                                         : times(number(-1, 0), result[place(C, p, col)]));
    return sum;
}

static int is_right(routine which) {
    cl_float2 result[ELEMENTS];
    if (clEnqueueWriteBuffer(queue, buffers[C], CL_TRUE, 0, sizeof result, values[C], 0, NULL,
                             NULL) ||
        call(which) ||
        clEnqueueReadBuffer(queue, buffers[C], CL_TRUE, 0, sizeof result, result, 0, NULL, NULL))
        return 0;
    for (int i = 0; i < K * K; i++) {
        cl_float2 wanted = expected(which, result, i / K, i % K);
        cl_float2 got = result[place(C, i / K, i % K)];
        if (got.s[0] != wanted.s[0] || got.s[1] != wanted.s[1]) return 0;
    }
    return 1;
}

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return EXIT_FAILURE;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    for (int matrix = A; matrix <= C; matrix++) {
        for (int i = 0; i < ELEMENTS; i++)
            values[matrix][i] = number((float)((i + matrix) % 7 - 3), (float)(i % 3 - 1));
        buffers[matrix] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values[matrix],
                                         values[matrix], NULL);
    }
    int wrong = 0;
    for (int which = GEMM; which < ROUTINES; which++) {
        if (is_right((routine)which)) continue;
        printf("routine %d is wrong\n", which);
        wrong++;
    }
    if (!wrong) puts("right");
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
