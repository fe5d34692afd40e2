/* clgemm: matrix products, convolutions, attention and level 3 BLAS for OpenCL.
 *
 * A matrix product, a convolution or a tensor contraction computes
 *
 *     x = alpha * sum_k dequant(A) * dequant(B) + beta * C + bias
 *     D = round_and_saturate(post_ops(x) / scale_D + zero_D)
 *
 *     dequant(v) = scale * (v - zero) + min
 *
 * With beta 0, C is not read. With alpha 0 or k 0, the first term is 0.
 *
 * Unless a function says otherwise:
 * - it returns a status, and on failure clgemm_last_error() names the cause;
 * - it keeps no pointer that it is given, and writes its outputs on success only;
 * - what a create function returns is the caller's, until the matching destroy function, which
 *   accepts NULL;
 * - contexts and plans may be shared between threads, and so may any object that is not changing;
 * - any object may be destroyed while work that it enqueued is still running;
 * - a function that gives text does so as snprintf does: it writes at most `capacity` bytes,
 *   terminator included, and the whole length to `length`. `text` and `length` may each be NULL.
 *
 * Later versions add functions and constants, statuses among them, and change none. They may change
 * the kernel that is chosen, the size of the workspace, the last bits of a result, the bytes of a
 * packed operand, the entries of the binary cache, and the wording of messages.
 */
#ifndef CLGEMM_H
#define CLGEMM_H

/* To call OpenCL 2 or 3 yourself, define this, or include OpenCL's header first. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(CLGEMM_EXPORTS)
#define CLGEMM_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define CLGEMM_API __attribute__((visibility("default")))
#else
#define CLGEMM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define CLGEMM_VERSION_MAJOR 1
#define CLGEMM_VERSION_MINOR 1
#define CLGEMM_VERSION_PATCH 0

#define CLGEMM_MAX_RANK 8
#define CLGEMM_MAX_POST_OPS 16

/* ---- Status ---------------------------------------------------------------------------------- */

typedef enum clgemm_status {
    CLGEMM_SUCCESS = 0,
    CLGEMM_INVALID = 1,     /* the request makes no sense, on any device */
    CLGEMM_UNSUPPORTED = 2, /* it is valid, but this device or the forced recipe cannot do it */
    CLGEMM_OUT_OF_MEMORY = 3,
    CLGEMM_OPENCL_ERROR = 4, /* clgemm_last_opencl_error() has the code */
    CLGEMM_BUILD_FAILED = 5, /* a kernel did not compile, or failed its self-check */
    CLGEMM_FILE_ERROR = 6
} clgemm_status;

/* The version of the library that is running, such as "1.1.0". */
CLGEMM_API const char *clgemm_version(void);
/* The message of this thread's last failure; valid until the thread next calls the library. */
CLGEMM_API const char *clgemm_last_error(void);
/* The OpenCL code behind this thread's last failure, or CL_SUCCESS if there was none. */
CLGEMM_API cl_int clgemm_last_opencl_error(void);

/* ---- Types ----------------------------------------------------------------------------------- */

/* Of two 4-bit elements in a byte, the one with the lower index is in the low bits. */
typedef enum clgemm_type {
    CLGEMM_NO_TYPE = 0, /* marks a role that the problem does not use */
    CLGEMM_F32 = 1,
    CLGEMM_F64 = 2,
    CLGEMM_F16 = 3,
    CLGEMM_BF16 = 4,
    CLGEMM_E4M3 = 5,
    CLGEMM_E5M2 = 6,
    CLGEMM_E2M1 = 7,
    CLGEMM_E3M0 = 8,
    CLGEMM_S8 = 9,
    CLGEMM_U8 = 10,
    CLGEMM_S4 = 11,
    CLGEMM_U4 = 12,
    CLGEMM_S32 = 13,
    CLGEMM_E8M0 = 14, /* a power of two, for scales */
    CLGEMM_NF4 = 15,  /* bitsandbytes' NormalFloat */
    /* GGUF's block formats, for A or B of a GEMM; attention takes Q8_0 and Q4_0 for K and V. A
     * block holds adjacent elements along k, with their scales. Sizes and strides still count
     * elements: k has stride 1, and k and the other strides are multiples of a block. */
    CLGEMM_Q4_0 = 16,
    CLGEMM_Q4_1 = 17,
    CLGEMM_Q5_0 = 18,
    CLGEMM_Q5_1 = 19,
    CLGEMM_Q8_0 = 20,
    CLGEMM_Q2_K = 21,
    CLGEMM_Q3_K = 22,
    CLGEMM_Q4_K = 23,
    CLGEMM_Q5_K = 24,
    CLGEMM_Q6_K = 25,
    CLGEMM_IQ4_NL = 26,
    CLGEMM_IQ4_XS = 27,
    CLGEMM_MXFP4 = 28,
    /* A real part and then an imaginary one, for GEMM and the rest of level 3 BLAS. */
    CLGEMM_C64 = 29, /* two f32 */
    CLGEMM_C128 = 30 /* two f64 */
} clgemm_type;

/* The width of a type and its name; 0 and NULL for a value that is no type. The width of a block
 * format leaves out its scales. */
CLGEMM_API int clgemm_type_bits(clgemm_type type);
/* The fewest elements that fill whole bytes, and those bytes: 1 and 2 for f16, 2 and 1 for u4, and
 * 256 and 144 for q4_k. Both give 0 for a value that is no type. */
CLGEMM_API int clgemm_type_block_elements(clgemm_type type);
CLGEMM_API int clgemm_type_block_bytes(clgemm_type type);
CLGEMM_API const char *clgemm_type_name(clgemm_type type);
/* Accepts common spellings too (float32, fp16, half), in any letter case. */
CLGEMM_API clgemm_status clgemm_type_parse(const char *name, clgemm_type *type);
/* Convert `count` elements on the host, starting at element `first` of `data`. Encoding rounds and
 * saturates as the kernels do. Block formats are encoded in whole blocks. A complex element takes
 * two `values`. */
CLGEMM_API clgemm_status clgemm_encode(clgemm_type type, const double *values, size_t count,
                                       void *data, size_t first);
CLGEMM_API clgemm_status clgemm_decode(clgemm_type type, const void *data, size_t first,
                                       size_t count, double *values);

/* ---- Problems -------------------------------------------------------------------------------- */

typedef struct clgemm_problem clgemm_problem;

/* Tensors are described in this order of dimensions, whatever their order in memory:
 *
 *                    A                 B                  D
 *   GEMM             batch..., m, k    batch..., k, n     batch..., m, n
 *   CONV_FORWARD     x                 w                  y
 *   CONV_DATA        dy                w                  dx
 *   CONV_WEIGHTS     x                 dy                 dw
 *   ATTENTION        q                 k                  o
 *
 * where x and y are (batch, channels, spatial...), w is (out, in / groups, spatial...), and q, k, o
 * and CLGEMM_V are (batch, heads, length, dim).
 *
 * EINSUM is the general tensor contraction. A, B and D have one dimension for each index, in the
 * same order, with size 1 where they lack that index. The sum runs over those that D lacks.
 *
 * The rest are level 3 BLAS, on matrices with batch dimensions in front, as GEMM's. A transpose is
 * a matter of strides, and ' below is one that also conjugates in HERK and HER2K.
 *
 *                  D is                                    A         B         D
 *   GEMMT          alpha A B + beta C                      n, k      k, n      n, n
 *   SYRK, HERK     alpha A A' + beta C                     n, k      none      n, n
 *   SYR2K, HER2K   alpha A B' + B (alpha A)' + beta C      n, k      n, k      n, n
 *   SYMM, HEMM     alpha A B + beta C, or with B A         square    m, n      m, n
 *   TRMM           alpha A B, or with B A                  square    m, n      m, n
 *   TRSM           the X of A X = alpha B, or with X A     square    m, n      m, n
 *
 * Only one triangle of a square A, or of a D of n by n and its C, is read or written. All tensors
 * have one type: f32, f64, c64 or c128. These operations, and a complex GEMM, take no other tensors
 * and no post-ops. HERK's scalars and HER2K's beta are real. The diagonal of a Hermitian matrix is
 * taken to be real. B of TRMM and TRSM may be the same memory as D, just as C may. */
typedef enum clgemm_operation {
    CLGEMM_GEMM = 1,
    CLGEMM_CONV_FORWARD = 2,
    CLGEMM_CONV_DATA = 3,
    CLGEMM_CONV_WEIGHTS = 4,
    CLGEMM_ATTENTION = 5,
    CLGEMM_EINSUM = 6,
    CLGEMM_GEMMT = 7,
    CLGEMM_SYRK = 8,
    CLGEMM_HERK = 9,
    CLGEMM_SYR2K = 10,
    CLGEMM_HER2K = 11,
    CLGEMM_SYMM = 12,
    CLGEMM_HEMM = 13,
    CLGEMM_TRMM = 14,
    CLGEMM_TRSM = 15
} clgemm_operation;

/* C, the bias and post-op operands broadcast over D as in NumPy; so do the batch dimensions of A
 * and B. Scales and zero points cover their owner in blocks, and a vector of them runs along n; for
 * A of a GEMM, give two dimensions. In a convolution, a tensor of rank 1 runs along its owner's
 * channels (for filters, the output channels).
 *
 * C, the bias or a post-op operand may be the same memory as D, if it has D's type and strides,
 * and is bound to the same cl_mem and offset. No other tensor may overlap an output. */
typedef enum clgemm_role {
    CLGEMM_A = 0,
    CLGEMM_B = 1,
    CLGEMM_C = 2,
    CLGEMM_D = 3,
    CLGEMM_BIAS = 4,
    CLGEMM_A_SCALE = 5,
    CLGEMM_A_ZERO = 6,
    CLGEMM_B_SCALE = 7,
    CLGEMM_B_ZERO = 8,
    CLGEMM_D_SCALE = 9,
    CLGEMM_D_ZERO = 10,
    CLGEMM_A_SUMS = 11, /* output (batch..., m, 1): the row sums of dequant(A) */
    CLGEMM_B_SUMS = 12, /* output (batch..., 1, n): the column sums of dequant(B); in
                           CONV_WEIGHTS, the bias gradient, one value for each channel of dy */
    CLGEMM_A_MIN = 13,  /* added after the scale, in blocks as scales are */
    CLGEMM_B_MIN = 14,

    /* Indices of a GEMM, in s32. One that is out of range touches no memory outside its tensor.
     *
     *   ROW_ENDS  (groups)    B is (groups, k, n), and its matrix g multiplies the rows from
     *                         ends[g - 1] up to ends[g]. Rows after the last end are not written
     *   B_INDEX   (batch...)  B is (matrices, k, n), and each batch item takes one of them
     *   A_ROWS    (m)         row i of the product reads row a_rows[i] of A
     *   D_ROWS    (m)         and is written to row d_rows[i] of D
     *   K_ORDER   (k)         row i of B multiplies column k_order[i] of A */
    CLGEMM_ROW_ENDS = 15,
    CLGEMM_B_INDEX = 16,
    CLGEMM_A_ROWS = 17,
    CLGEMM_D_ROWS = 18,
    CLGEMM_K_ORDER = 19,

    /* Attention. The scales of q and k are A_SCALE and B_SCALE.
     *
     *   MASK         broadcasts over (batch, heads, queries, keys), and is added to the scores
     *   SINKS        (heads): the score of one more key, whose value is zero
     *   LENGTHS      s32 (batch): the keys of each sequence
     *   PAGES        s32 (batch, pages): k and v are then (pool, heads, page length, dim)
     *   LOG_SUM_EXP  an output, (batch, heads, queries, 1) */
    CLGEMM_V = 32,
    CLGEMM_V_SCALE = 33,
    CLGEMM_MASK = 34,
    CLGEMM_SINKS = 35,
    CLGEMM_LENGTHS = 36,
    CLGEMM_PAGES = 37,
    CLGEMM_LOG_SUM_EXP = 38,

    CLGEMM_POST_OPERAND = 64, /* plus the post-op's position in the whole chain; C++ needs a cast */
    /* These are no tensors, and appear in argument lists only. */
    CLGEMM_WORKSPACE = 256,
    CLGEMM_ALPHA = 257,
    CLGEMM_BETA = 258,
    CLGEMM_SEED = 259,
    /* The sizes of one call to a plan for ranges. In attention, m counts queries and n keys. */
    CLGEMM_SIZE_BATCH = 260, /* of the first batch dimension */
    CLGEMM_SIZE_M = 261,
    CLGEMM_SIZE_N = 262,
    CLGEMM_SIZE_K = 263,
    /* The imaginary parts of complex scalars, whose real parts are ALPHA and BETA. */
    CLGEMM_ALPHA_IMAG = 264,
    CLGEMM_BETA_IMAG = 265
} clgemm_role;

/* Permissions, to be joined by |. A device without the hardware computes strictly. */
typedef enum clgemm_math {
    CLGEMM_MATH_STRICT = 0,
    CLGEMM_MATH_TF32 = 1,     /* f32 inputs may be rounded to 10 bits of fraction */
    CLGEMM_MATH_BF16 = 2,     /* f32 inputs may be rounded to bf16, or to tf32 */
    CLGEMM_MATH_F16 = 4,      /* f32 inputs may be rounded to f16, or to tf32 */
    CLGEMM_MATH_TF32X3 = 8,   /* an f32 product may be formed from three tf32 products */
    CLGEMM_MATH_RELAXED = 16, /* sums may be kept with less precision than f32 */
    CLGEMM_MATH_ATOMIC = 32   /* sums may be added in an order that differs from run to run */
} clgemm_math;

/* x is the running value, p and q are the parameters, and y is the operand. */
typedef enum clgemm_post_op {
    CLGEMM_RELU = 1,
    CLGEMM_LEAKY_RELU = 2, /* x < 0 ? p * x : x */
    CLGEMM_GELU = 3,
    CLGEMM_GELU_TANH = 4,
    CLGEMM_SILU = 5,
    CLGEMM_SIGMOID = 6,
    CLGEMM_TANH = 7,
    CLGEMM_CLIP = 8, /* x limited to [p, q] */
    CLGEMM_HARD_SWISH = 9,
    CLGEMM_LINEAR = 10, /* p * x + q */
    CLGEMM_ADD = 64,    /* this and the rest are binary */
    CLGEMM_SUB = 65,    /* x - y */
    CLGEMM_MUL = 66,
    CLGEMM_DIV = 67, /* x / y */
    CLGEMM_MIN = 68,
    CLGEMM_MAX = 69,
    CLGEMM_PRELU = 70 /* x < 0 ? y * x : x */
} clgemm_post_op;

typedef enum clgemm_rounding {
    CLGEMM_ROUND_NEAREST = 0,
    CLGEMM_ROUND_STOCHASTIC = 1
} clgemm_rounding;

/* These have the values of CBLAS. */
typedef enum clgemm_uplo { CLGEMM_UPPER = 121, CLGEMM_LOWER = 122 } clgemm_uplo;
typedef enum clgemm_diag { CLGEMM_NON_UNIT = 131, CLGEMM_UNIT = 132 } clgemm_diag;
typedef enum clgemm_side { CLGEMM_LEFT = 141, CLGEMM_RIGHT = 142 } clgemm_side;

/* A problem with no tensors yet, alpha 1, beta 0 and strict math. */
CLGEMM_API clgemm_status clgemm_problem_create(clgemm_operation operation,
                                               clgemm_problem **problem);
/* A valid problem from its text form, such as "gemm m=64 n=64 k=64 type=f16 trans=nt". Where a
 * word is given twice, the later one holds. */
CLGEMM_API clgemm_status clgemm_problem_parse(const char *text, clgemm_problem **problem);
CLGEMM_API clgemm_status clgemm_problem_copy(const clgemm_problem *problem, clgemm_problem **copy);
CLGEMM_API void clgemm_problem_destroy(clgemm_problem *problem);

/* Strides are in elements, and only that of a dimension of size 1 may be negative. NULL means
 * dense, the last dimension adjacent. CLGEMM_NO_TYPE removes the tensor. */
CLGEMM_API clgemm_status clgemm_problem_set_tensor(clgemm_problem *problem, clgemm_role role,
                                                   clgemm_type type, int rank, const int64_t *sizes,
                                                   const int64_t *strides);
/* How many elements of its owner one scale or zero point covers, in the owner's last `rank`
 * dimensions. It is needed where equal blocks do not fit the owner, or where blocks of a power of
 * two with a short last one would fit too. Such a problem is invalid without it. */
CLGEMM_API clgemm_status clgemm_problem_set_block(clgemm_problem *problem, clgemm_role role,
                                                  int rank, const int64_t *block);
/* Promises that the byte offset bound to `role` is a multiple of `bytes`, a power of two. The
 * default is 16, which the fastest kernels need. */
CLGEMM_API clgemm_status clgemm_problem_set_alignment(clgemm_problem *problem, clgemm_role role,
                                                      size_t bytes);
/* Says that A or B of a GEMM will be bound in the form that clgemm_plan_create_pack() makes. */
CLGEMM_API clgemm_status clgemm_problem_set_packed(clgemm_problem *problem, clgemm_role role,
                                                   bool packed);
/* The values that hold where an argument list gives none. A beta other than 0 needs C. */
CLGEMM_API clgemm_status clgemm_problem_set_scalars(clgemm_problem *problem, double alpha,
                                                    double beta);
/* The same for a complex problem: each is a real part and an imaginary one. */
CLGEMM_API clgemm_status clgemm_problem_set_complex_scalars(clgemm_problem *problem,
                                                            const double alpha[2],
                                                            const double beta[2]);
/* Says that A or B of a GEMM, or of another level 3 routine, is conjugated as it is read. */
CLGEMM_API clgemm_status clgemm_problem_set_conjugate(clgemm_problem *problem, clgemm_role role,
                                                      bool conjugate);
/* For level 3 routines other than GEMM: the side of B on which a square A stands, the triangle that
 * is used, and whether a triangular A has ones on its diagonal, which is then not read. The
 * triangle is that of the tensor as it is described, so after any transpose. By default they are
 * left, lower and non-unit. A value that the routine does not use is ignored. */
CLGEMM_API clgemm_status clgemm_problem_set_triangle(clgemm_problem *problem, clgemm_side side,
                                                     clgemm_uplo uplo, clgemm_diag diag);
/* `math` is a set of clgemm_math flags. */
CLGEMM_API clgemm_status clgemm_problem_set_math(clgemm_problem *problem, unsigned math);
CLGEMM_API clgemm_status clgemm_problem_set_rounding(clgemm_problem *problem,
                                                     clgemm_rounding rounding, uint64_t seed);
/* Appends to the chain. The operand of a binary post-op is set as a tensor: in the chain RELU, ADD
 * its role is CLGEMM_POST_OPERAND + 1. A parameter that the post-op does not use is ignored. */
CLGEMM_API clgemm_status clgemm_problem_add_post_op(clgemm_problem *problem, clgemm_post_op op,
                                                    double p, double q);
/* Each array has a value for each of `dims` spatial dimensions. NULL means strides and dilations
 * of 1, no padding, and as much padding at the end as at the beginning. */
CLGEMM_API clgemm_status clgemm_problem_set_convolution(clgemm_problem *problem, int dims,
                                                        const int64_t *strides,
                                                        const int64_t *dilations,
                                                        const int64_t *pad_begin,
                                                        const int64_t *pad_end, int64_t groups);
/* Makes a GEMM a gated unit, such as SwiGLU (CLGEMM_SILU) or GeGLU (CLGEMM_GELU), or with 0 an
 * ordinary product again. B's last batch dimension has size 2, for the gate and the up projection,
 * and D's has size 1. The bias may have either. The post-ops get activation(x[0]) * x[1]. */
CLGEMM_API clgemm_status clgemm_problem_set_gate(clgemm_problem *problem,
                                                 clgemm_post_op activation);
/* O = softmax(cap(scale * Q K^T) + mask) V, where cap(s) = softcap * tanh(s / softcap). Adjacent
 * query heads share a key head. The last query lines up with the last key; `causal` hides the keys
 * after a query's own, and `window` keeps only so many that end at its own. By default the scale is
 * NaN, which stands for 1 / sqrt(dim), and the window and the cap are 0, which stands for none. */
CLGEMM_API clgemm_status clgemm_problem_set_attention(clgemm_problem *problem, double scale,
                                                      bool causal, int64_t window, double softcap);

/* Checks the parts against each other. Planning does this too, and so do the functions below,
 * whose outputs may each be NULL. */
CLGEMM_API clgemm_status clgemm_problem_validate(const clgemm_problem *problem);
/* Text that clgemm_problem_parse() reads back as the same problem. */
CLGEMM_API clgemm_status clgemm_problem_text(const clgemm_problem *problem, char *text,
                                             size_t capacity, size_t *length);
/* The tensor with its rank raised to D's, and a stride of 0 wherever the size is 1 or less. The
 * arrays take CLGEMM_MAX_RANK values. A role that is not in use gives CLGEMM_NO_TYPE. */
CLGEMM_API clgemm_status clgemm_problem_get_tensor(const clgemm_problem *problem, clgemm_role role,
                                                   clgemm_type *type, int *rank, int64_t *sizes,
                                                   int64_t *strides);
/* The block shape of a scale or zero point, one value for each dimension. */
CLGEMM_API clgemm_status clgemm_problem_get_block(const clgemm_problem *problem, clgemm_role role,
                                                  int64_t *block);
/* The bytes that the tensor spans before any packing, its promised alignment, and whether it is
 * bound packed. */
CLGEMM_API clgemm_status clgemm_problem_get_storage(const clgemm_problem *problem, clgemm_role role,
                                                    size_t *bytes, size_t *alignment, bool *packed);
CLGEMM_API clgemm_status clgemm_problem_get_operation(const clgemm_problem *problem,
                                                      clgemm_operation *operation);
CLGEMM_API clgemm_status clgemm_problem_get_scalars(const clgemm_problem *problem, double *alpha,
                                                    double *beta);
CLGEMM_API clgemm_status clgemm_problem_get_complex_scalars(const clgemm_problem *problem,
                                                            double alpha[2], double beta[2]);
CLGEMM_API clgemm_status clgemm_problem_get_conjugate(const clgemm_problem *problem,
                                                      clgemm_role role, bool *conjugate);
CLGEMM_API clgemm_status clgemm_problem_get_triangle(const clgemm_problem *problem,
                                                     clgemm_side *side, clgemm_uplo *uplo,
                                                     clgemm_diag *diag);
CLGEMM_API clgemm_status clgemm_problem_get_math(const clgemm_problem *problem, unsigned *math);
CLGEMM_API clgemm_status clgemm_problem_get_rounding(const clgemm_problem *problem,
                                                     clgemm_rounding *rounding, uint64_t *seed);
CLGEMM_API clgemm_status clgemm_problem_get_post_op_count(const clgemm_problem *problem,
                                                          int *count);
CLGEMM_API clgemm_status clgemm_problem_get_post_op(const clgemm_problem *problem, int position,
                                                    clgemm_post_op *op, double *p, double *q);
/* The arrays take three values. */
CLGEMM_API clgemm_status clgemm_problem_get_convolution(const clgemm_problem *problem, int *dims,
                                                        int64_t *strides, int64_t *dilations,
                                                        int64_t *pad_begin, int64_t *pad_end,
                                                        int64_t *groups);
CLGEMM_API clgemm_status clgemm_problem_get_gate(const clgemm_problem *problem,
                                                 clgemm_post_op *activation);
CLGEMM_API clgemm_status clgemm_problem_get_attention(const clgemm_problem *problem, double *scale,
                                                      bool *causal, int64_t *window,
                                                      double *softcap);
/* The word for a role in the text form ("a", "b_scale", "post0"), or NULL. */
CLGEMM_API const char *clgemm_role_name(clgemm_role role);

/* ---- Options --------------------------------------------------------------------------------- */

/* A NULL pointer to options means the defaults. Options given to a context hold for every plan
 * that is made with none of its own, those of the one-call helpers included. A plan's own options
 * replace them, but for a recipe or a self-check that they leave unset. */
typedef struct clgemm_options clgemm_options;

/* The kernels that are checked. */
typedef enum clgemm_self_check {
    CLGEMM_CHECK_NONE = 1,   /* none, and earlier failures are ignored */
    CLGEMM_CHECK_VENDOR = 2, /* those that multiply or load in a vendor's way */
    CLGEMM_CHECK_ALL = 3     /* the default */
} clgemm_self_check;

CLGEMM_API clgemm_status clgemm_options_create(clgemm_options **options);
CLGEMM_API void clgemm_options_destroy(clgemm_options *options);
/* The most workspace that a plan may ask for. Zero still gives a plan, except for complex types and
 * level 3 routines other than GEMM. */
CLGEMM_API clgemm_status clgemm_options_set_workspace_limit(clgemm_options *options, size_t bytes);
/* Forces a recipe, whole or in part ("entry=fma-64x64 split=4"); NULL frees the choice again.
 * Takes precedence over CLGEMM_RECIPE. */
CLGEMM_API clgemm_status clgemm_options_set_recipe(clgemm_options *options, const char *recipe);
/* Whether planning takes the next kernel when one fails to build or to pass its self-check. It does
 * by default. */
CLGEMM_API clgemm_status clgemm_options_set_fallback(clgemm_options *options, bool allowed);
/* Which programs must give a known answer, once for each device and driver, before a plan uses
 * them. A wrong answer counts as a failed build. Overrides CLGEMM_SELF_CHECK. */
CLGEMM_API clgemm_status clgemm_options_set_self_check(clgemm_options *options,
                                                       clgemm_self_check which);
/* The most threads on which a plan's programs are compiled side by side. With 1, the default, the
 * library starts none. */
CLGEMM_API clgemm_status clgemm_options_set_threads(clgemm_options *options, int threads);
/* For contexts: whether a GPU that its driver describes poorly is measured. By default it is, once,
 * in under two seconds, and the binary cache keeps the answer. Overrides CLGEMM_PROBE. */
CLGEMM_API clgemm_status clgemm_options_set_probe(clgemm_options *options, bool allowed);
/* For contexts: the folder of the binary cache, or "" for none. Overrides CLGEMM_CACHE_DIR. */
CLGEMM_API clgemm_status clgemm_options_set_cache_dir(clgemm_options *options, const char *path);
/* For contexts: the most bytes that the binary cache keeps. Overrides CLGEMM_CACHE_MIB; the default
 * is 256 MiB. */
CLGEMM_API clgemm_status clgemm_options_set_cache_limit(clgemm_options *options, size_t bytes);
/* For contexts: the text of an overlay catalog, or "" for none. Overrides CLGEMM_CATALOG. */
CLGEMM_API clgemm_status clgemm_options_set_catalog(clgemm_options *options, const char *text);

/* ---- Contexts -------------------------------------------------------------------------------- */

typedef struct clgemm_context clgemm_context;

/* Retains `cl` and `device`. Plans keep what they need of a context, and may outlive it. */
CLGEMM_API clgemm_status clgemm_context_create(cl_context cl, cl_device_id device,
                                               const clgemm_options *options,
                                               clgemm_context **context);
/* The same, for the context and device of a queue. */
CLGEMM_API clgemm_status clgemm_context_create_for_queue(cl_command_queue queue,
                                                         const clgemm_options *options,
                                                         clgemm_context **context);
/* A context for a device that is not there: it ranks kernels and gives their source, but makes no
 * plans. `profile` is the name of a shipped profile or the path of a profile file. */
CLGEMM_API clgemm_status clgemm_context_create_offline(const char *profile,
                                                       const clgemm_options *options,
                                                       clgemm_context **context);
CLGEMM_API void clgemm_context_destroy(clgemm_context *context);
/* The device's facts, as the text of a profile file. */
CLGEMM_API clgemm_status clgemm_context_profile(const clgemm_context *context, char *text,
                                                size_t capacity, size_t *length);
/* The constants that score kernels on this device, as the text of an overlay catalog. */
CLGEMM_API clgemm_status clgemm_context_constants(const clgemm_context *context, char *text,
                                                  size_t capacity, size_t *length);
/* The names of the shipped profiles, for `index` from 0 until NULL. */
CLGEMM_API const char *clgemm_profile_name(int index);

/* ---- Plans ----------------------------------------------------------------------------------- */

typedef struct clgemm_plan clgemm_plan;

typedef enum clgemm_memory {
    CLGEMM_MEMORY_BUFFER = 1,  /* value.buffer, from byte `offset` */
    CLGEMM_MEMORY_SCALAR = 2,  /* value.scalar: alpha or beta, or a part of one */
    CLGEMM_MEMORY_INTEGER = 3, /* value.integer: the seed, or a size */
    CLGEMM_MEMORY_SVM = 4      /* value.pointer, from byte `offset` */
} clgemm_memory;

/* Binds one role for one call. This layout never changes. */
typedef struct clgemm_arg {
    int32_t role;   /* a clgemm_role */
    int32_t memory; /* a clgemm_memory */
    uint64_t offset;
    union {
        cl_mem buffer;
        double scalar;
        uint64_t integer;
        void *pointer;
    } value;
} clgemm_arg;

CLGEMM_API clgemm_arg clgemm_arg_buffer(clgemm_role role, cl_mem buffer, size_t offset);
/* Shared virtual memory. Its size cannot be checked. */
CLGEMM_API clgemm_arg clgemm_arg_svm(clgemm_role role, void *pointer, size_t offset);
CLGEMM_API clgemm_arg clgemm_arg_scalar(clgemm_role role, double value);
CLGEMM_API clgemm_arg clgemm_arg_integer(clgemm_role role, uint64_t value);

/* Selects kernels, and compiles them unless the cache has them. */
CLGEMM_API clgemm_status clgemm_plan_create(clgemm_context *context, const clgemm_problem *problem,
                                            const clgemm_options *options, clgemm_plan **plan);

/* A size that may change from call to call. The most is the problem's own. */
typedef struct clgemm_range {
    int64_t size; /* CLGEMM_SIZE_BATCH to CLGEMM_SIZE_K */
    int64_t least;
} clgemm_range;

/* A plan for every size in the ranges, with the problem's strides. It compiles all its kernels now.
 * A call gives its sizes with clgemm_arg_integer(), and its buffers need hold only those. */
CLGEMM_API clgemm_status clgemm_plan_create_for_ranges(clgemm_context *context,
                                                       const clgemm_problem *problem,
                                                       const clgemm_range *ranges, int range_count,
                                                       const clgemm_options *options,
                                                       clgemm_plan **plan);
/* A plan that reads `role` (A or B) as `problem` describes it, and writes its packed form, of
 * `packed_bytes`, to the buffer bound as D. It needs no workspace, and leaves scales and zero
 * points as they are. That form serves every problem with the same tensor on the same device and
 * version of the library. */
CLGEMM_API clgemm_status clgemm_plan_create_pack(clgemm_context *context,
                                                 const clgemm_problem *problem, clgemm_role role,
                                                 clgemm_plan **plan, size_t *packed_bytes);

/* How a checkpoint stores weights of 4 bits. */
typedef enum clgemm_checkpoint {
    CLGEMM_GPTQ = 1,    /* qweight and qzeros; the zero points are stored less 1 */
    CLGEMM_GPTQ_V2 = 2, /* the same, with zero points as they are */
    CLGEMM_AWQ = 3,
    CLGEMM_BITSANDBYTES = 4 /* (n, k), with the first of two elements in the high bits */
} clgemm_checkpoint;

/* A pack plan whose source lies as `checkpoint` stores it, whatever the problem's strides say. For
 * CLGEMM_B it writes the packed form; if the problem has CLGEMM_K_ORDER, bind that too, and row i
 * is taken from row k_order[i]. For CLGEMM_B_ZERO it writes the tensor that the problem states. */
CLGEMM_API clgemm_status clgemm_plan_create_import(clgemm_context *context,
                                                   const clgemm_problem *problem, clgemm_role role,
                                                   clgemm_checkpoint checkpoint, clgemm_plan **plan,
                                                   size_t *packed_bytes);
CLGEMM_API void clgemm_plan_destroy(clgemm_plan *plan);
/* The bytes to bind as CLGEMM_WORKSPACE, at an offset that is a multiple of 128. Calls that may
 * run at the same time need a workspace each. Its contents need no preparation. */
CLGEMM_API size_t clgemm_plan_workspace_size(const clgemm_plan *plan);
/* The recipe of the plan's largest product, in the form that can be forced. The plan owns it. */
CLGEMM_API const char *clgemm_plan_recipe(const clgemm_plan *plan);
/* Why a better-ranked kernel was passed over, or NULL if none was. The plan owns it. */
CLGEMM_API const char *clgemm_plan_fallback(const clgemm_plan *plan);
/* The kernels that one call launches. */
CLGEMM_API int clgemm_plan_launch_count(const clgemm_plan *plan);
/* Checks the arguments, then enqueues the work behind the wait list. It never compiles, allocates
 * device memory or blocks. `event`, unless NULL, gets one event for the whole call, which the
 * caller releases. A buffer for a tensor that the problem lacks is refused, unless it is C or NULL;
 * other arguments that the plan does not use are ignored, and of two for one role the later holds.
 * The queue is not flushed. After CLGEMM_INVALID nothing has been enqueued; after OpenCL has
 * failed, the first steps may have been, and the outputs are undefined. */
CLGEMM_API clgemm_status clgemm_plan_enqueue(const clgemm_plan *plan, cl_command_queue queue,
                                             const clgemm_arg *args, size_t arg_count,
                                             cl_uint wait_count, const cl_event *wait_list,
                                             cl_event *event);

/* ---- One-call helpers ------------------------------------------------------------------------ */

/* These plan on first use, and keep plans and workspace in the context, within bounds. They take
 * alignment from the offsets that they are given. */

typedef enum clgemm_order { CLGEMM_ROW_MAJOR = 101, CLGEMM_COL_MAJOR = 102 } clgemm_order;
typedef enum clgemm_transpose {
    CLGEMM_NO_TRANS = 111,
    CLGEMM_TRANS = 112,
    CLGEMM_CONJ_TRANS = 113
} clgemm_transpose;

/* C = alpha * op(A) * op(B) + beta * C, as in BLAS. Offsets count elements. All three have
 * `type`, which is neither s32 nor of 4 bits; so an 8-bit C saturates, and mixed types need
 * clgemm_run(). Messages call the output `d`, as the rest of the library does. */
CLGEMM_API clgemm_status clgemm_gemm(clgemm_context *context, cl_command_queue queue,
                                     clgemm_type type, clgemm_order order, clgemm_transpose trans_a,
                                     clgemm_transpose trans_b, int64_t m, int64_t n, int64_t k,
                                     double alpha, cl_mem a, size_t a_offset, int64_t lda, cl_mem b,
                                     size_t b_offset, int64_t ldb, double beta, cl_mem c,
                                     size_t c_offset, int64_t ldc, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *event);
/* The same for `batch` products, whose matrices lie a stride of elements apart. */
CLGEMM_API clgemm_status clgemm_gemm_batched(
    clgemm_context *context, cl_command_queue queue, clgemm_type type, clgemm_order order,
    clgemm_transpose trans_a, clgemm_transpose trans_b, int64_t m, int64_t n, int64_t k,
    double alpha, cl_mem a, size_t a_offset, int64_t lda, int64_t a_stride, cl_mem b,
    size_t b_offset, int64_t ldb, int64_t b_stride, double beta, cl_mem c, size_t c_offset,
    int64_t ldc, int64_t c_stride, int64_t batch, cl_uint wait_count, const cl_event *wait_list,
    cl_event *event);

/* A matrix argument of BLAS. The three numbers count elements. */
typedef struct clgemm_matrix {
    cl_mem buffer;
    size_t offset;
    int64_t ld;
    int64_t stride; /* from one matrix of a batch to the next */
} clgemm_matrix;

/* The arguments of a level 3 routine, with the names and meanings that they have in CBLAS. So
 * `uplo` names the triangle as it is stored, and TRMM and TRSM overwrite `b`. A member that the
 * routine lacks is ignored. This layout never changes. */
typedef struct clgemm_blas_call {
    clgemm_operation routine; /* CLGEMM_GEMM, or CLGEMM_GEMMT to CLGEMM_TRSM */
    clgemm_type type;
    clgemm_order order;
    clgemm_side side;
    clgemm_uplo uplo;
    clgemm_transpose trans_a; /* also the one `trans` of a rank update */
    clgemm_transpose trans_b;
    clgemm_diag diag;
    int64_t m, n, k;
    double alpha[2], beta[2]; /* a real part, and an imaginary one */
    clgemm_matrix a, b, c;
} clgemm_blas_call;

/* Any level 3 routine. */
CLGEMM_API clgemm_status clgemm_blas(clgemm_context *context, cl_command_queue queue,
                                     const clgemm_blas_call *call, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *event);
/* The same for `batch` sets of matrices, which lie their strides apart. */
CLGEMM_API clgemm_status clgemm_blas_batched(clgemm_context *context, cl_command_queue queue,
                                             const clgemm_blas_call *call, int64_t batch,
                                             cl_uint wait_count, const cl_event *wait_list,
                                             cl_event *event);
/* Any problem, with arguments as for clgemm_plan_enqueue(), whose offsets count bytes. Without a
 * workspace, or with a NULL one, it uses the context's. */
CLGEMM_API clgemm_status clgemm_run(clgemm_context *context, cl_command_queue queue,
                                    const clgemm_problem *problem, const clgemm_arg *args,
                                    size_t arg_count, cl_uint wait_count, const cl_event *wait_list,
                                    cl_event *event);

/* The bytes of device memory that the context holds as workspace for these helpers. */
CLGEMM_API size_t clgemm_context_workspace_size(clgemm_context *context);

/* ---- The binary cache ------------------------------------------------------------------------ */

/* The entries of the cache that a context with `options` would use, most recently used first. It
 * owns the strings that it gives, and the outputs of its functions may each be NULL. */
typedef struct clgemm_cache_listing clgemm_cache_listing;

typedef enum clgemm_cache_state {
    CLGEMM_CACHE_DAMAGED = 0, /* or half written, or of another format: it is never loaded */
    CLGEMM_CACHE_BUILT = 1,   /* and has had no self-check */
    CLGEMM_CACHE_PASSED = 2,
    CLGEMM_CACHE_FAILED = 3
} clgemm_cache_state;

CLGEMM_API clgemm_status clgemm_cache_listing_create(const clgemm_options *options,
                                                     clgemm_cache_listing **listing);
CLGEMM_API void clgemm_cache_listing_destroy(clgemm_cache_listing *listing);
/* `disuse` gets the reason why the library does without the cache, or NULL if it does not. */
CLGEMM_API clgemm_status clgemm_cache_listing_get_folder(const clgemm_cache_listing *listing,
                                                         const char **path, size_t *limit,
                                                         const char **disuse);
CLGEMM_API int clgemm_cache_listing_count(const clgemm_cache_listing *listing);
/* `last_use` is in seconds since 1970. */
CLGEMM_API clgemm_status clgemm_cache_listing_get_file(const clgemm_cache_listing *listing,
                                                       int index, const char **name, size_t *bytes,
                                                       int64_t *last_use);
/* `kernel` is for people to read: the catalog entry, and the types of A, B and D. */
CLGEMM_API clgemm_status clgemm_cache_listing_get_program(const clgemm_cache_listing *listing,
                                                          int index, const char **device,
                                                          const char **kernel,
                                                          clgemm_cache_state *state);
/* Removes the cache's files, and nothing else in its folder. Contexts in use are not disturbed. */
CLGEMM_API clgemm_status clgemm_cache_clear(const clgemm_options *options);

/* ---- Looking inside -------------------------------------------------------------------------- */

/* Every catalog entry, scored against a problem's largest product: those that can run it first,
 * fastest first, then the rejected ones. If a forced recipe cannot run another of its products,
 * that one is shown instead. The ranking owns the strings that it gives. */
typedef struct clgemm_ranking clgemm_ranking;

CLGEMM_API clgemm_status clgemm_ranking_create(const clgemm_context *context,
                                               const clgemm_problem *problem,
                                               const clgemm_options *options,
                                               clgemm_ranking **ranking);
CLGEMM_API void clgemm_ranking_destroy(clgemm_ranking *ranking);
CLGEMM_API int clgemm_ranking_count(const clgemm_ranking *ranking);
/* For an index out of range, these give NULL, 0 or false. */
CLGEMM_API const char *clgemm_ranking_entry(const clgemm_ranking *ranking, int index);
/* The whole recipe; for a rejected entry, as much as the catalog gives. */
CLGEMM_API const char *clgemm_ranking_recipe(const clgemm_ranking *ranking, int index);
/* NULL for an entry that can run the problem. */
CLGEMM_API const char *clgemm_ranking_rejection(const clgemm_ranking *ranking, int index);
/* Whether the entry is meant for this device, whatever the problem. */
CLGEMM_API bool clgemm_ranking_suits_device(const clgemm_ranking *ranking, int index);
/* The predicted time and the workspace of the whole plan, with this entry for its largest product
 * and the selector's choice for any others. */
CLGEMM_API double clgemm_ranking_nanoseconds(const clgemm_ranking *ranking, int index);
CLGEMM_API size_t clgemm_ranking_workspace_size(const clgemm_ranking *ranking, int index);

/* The recipe that ranks first, found as planning finds it: faster than by ranking every entry. */
CLGEMM_API clgemm_status clgemm_recipe(const clgemm_context *context, const clgemm_problem *problem,
                                       const clgemm_options *options, char *text, size_t capacity,
                                       size_t *length);

/* The OpenCL C text that planning would compile for the problem's largest product. */
CLGEMM_API clgemm_status clgemm_source(const clgemm_context *context, const clgemm_problem *problem,
                                       const clgemm_options *options, char *text, size_t capacity,
                                       size_t *length);

#ifdef __cplusplus
}
#endif
#endif
