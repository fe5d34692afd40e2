/* clgemm: matrix products and convolutions for OpenCL.
 *
 * Every operation computes
 *
 *     x = alpha * sum_k dequant(A) * dequant(B) + beta * C + bias
 *     D = round_and_saturate(post_ops(x) / scale_D + zero_D)      dequant(v) = scale * (v - zero)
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
#define CLGEMM_VERSION_MINOR 0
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

/* The version of the library that is running, such as "1.0.0". */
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
    CLGEMM_S32 = 13
} clgemm_type;

/* The width of a type and its name; 0 and NULL for a value that is no type. */
CLGEMM_API int clgemm_type_bits(clgemm_type type);
CLGEMM_API const char *clgemm_type_name(clgemm_type type);
/* Accepts common spellings too (float32, fp16, half), in any letter case. */
CLGEMM_API clgemm_status clgemm_type_parse(const char *name, clgemm_type *type);
/* Convert `count` elements on the host, starting at element `first` of `data`. Encoding rounds and
 * saturates as the kernels do. */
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
 *
 * where x and y are (batch, channels, spatial...) and w is (out, in / groups, spatial...). */
typedef enum clgemm_operation {
    CLGEMM_GEMM = 1,
    CLGEMM_CONV_FORWARD = 2,
    CLGEMM_CONV_DATA = 3,
    CLGEMM_CONV_WEIGHTS = 4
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
    CLGEMM_A_SUMS = 11,       /* output (batch..., m, 1): the row sums of dequant(A) */
    CLGEMM_B_SUMS = 12,       /* output (batch..., 1, n): the column sums of dequant(B); in
                                 CONV_WEIGHTS, the bias gradient, one value for each channel of dy */
    CLGEMM_POST_OPERAND = 64, /* plus the post-op's position in the whole chain; C++ needs a cast */
    /* These are no tensors, and appear in argument lists only. */
    CLGEMM_WORKSPACE = 256,
    CLGEMM_ALPHA = 257,
    CLGEMM_BETA = 258,
    CLGEMM_SEED = 259
} clgemm_role;

/* Permissions, to be joined by |. A device without the hardware computes strictly. */
typedef enum clgemm_math {
    CLGEMM_MATH_STRICT = 0,
    CLGEMM_MATH_TF32 = 1,     /* f32 inputs may be cut to 10 bits of fraction */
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

/* A problem with no tensors yet, alpha 1, beta 0 and strict math. */
CLGEMM_API clgemm_status clgemm_problem_create(clgemm_operation operation,
                                               clgemm_problem **problem);
/* A valid problem from its text form, such as "gemm m=64 n=64 k=64 type=f16 trans=nt". Where a
 * word is given twice, the later one holds. */
CLGEMM_API clgemm_status clgemm_problem_parse(const char *text, clgemm_problem **problem);
CLGEMM_API clgemm_status clgemm_problem_copy(const clgemm_problem *problem, clgemm_problem **copy);
CLGEMM_API void clgemm_problem_destroy(clgemm_problem *problem);

/* Strides are in elements and not negative; NULL means dense, the last dimension adjacent.
 * CLGEMM_NO_TYPE removes the tensor. */
CLGEMM_API clgemm_status clgemm_problem_set_tensor(clgemm_problem *problem, clgemm_role role,
                                                   clgemm_type type, int rank, const int64_t *sizes,
                                                   const int64_t *strides);
/* How many elements of its owner one scale or zero point covers, in the owner's last `rank`
 * dimensions. It is needed only where blocks do not divide the owner evenly. */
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
    CLGEMM_CHECK_VENDOR = 2, /* those that multiply or load in a vendor's way; the default */
    CLGEMM_CHECK_ALL = 3
} clgemm_self_check;

CLGEMM_API clgemm_status clgemm_options_create(clgemm_options **options);
CLGEMM_API void clgemm_options_destroy(clgemm_options *options);
/* The most workspace that a plan may ask for. Zero still gives a plan. */
CLGEMM_API clgemm_status clgemm_options_set_workspace_limit(clgemm_options *options, size_t bytes);
/* Forces a recipe, whole or in part ("entry=fma-64x64 split=4"); NULL frees the choice again.
 * Takes precedence over CLGEMM_RECIPE. */
CLGEMM_API clgemm_status clgemm_options_set_recipe(clgemm_options *options, const char *recipe);
/* Whether planning takes the next kernel when one fails to build. It does by default. */
CLGEMM_API clgemm_status clgemm_options_set_fallback(clgemm_options *options, bool allowed);
/* Which programs must give a known answer, once for each device and driver, before a plan uses
 * them. A wrong answer counts as a failed build. Overrides CLGEMM_SELF_CHECK. */
CLGEMM_API clgemm_status clgemm_options_set_self_check(clgemm_options *options,
                                                       clgemm_self_check which);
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
    CLGEMM_MEMORY_BUFFER = 1, /* value.buffer, from byte `offset` */
    CLGEMM_MEMORY_SCALAR = 2, /* value.scalar: alpha or beta */
    CLGEMM_MEMORY_INTEGER = 3 /* value.integer: the seed */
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
CLGEMM_API clgemm_arg clgemm_arg_scalar(clgemm_role role, double value);
CLGEMM_API clgemm_arg clgemm_arg_integer(clgemm_role role, uint64_t value);

/* Selects kernels, and compiles them unless the cache has them. */
CLGEMM_API clgemm_status clgemm_plan_create(clgemm_context *context, const clgemm_problem *problem,
                                            const clgemm_options *options, clgemm_plan **plan);
/* A plan that reads `role` (A or B) as `problem` describes it, and writes its packed form, of
 * `packed_bytes`, to the buffer bound as D. It needs no workspace, and leaves scales and zero
 * points as they are. That form serves every problem with the same tensor on the same device and
 * version of the library. */
CLGEMM_API clgemm_status clgemm_plan_create_pack(clgemm_context *context,
                                                 const clgemm_problem *problem, clgemm_role role,
                                                 clgemm_plan **plan, size_t *packed_bytes);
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
typedef enum clgemm_transpose { CLGEMM_NO_TRANS = 111, CLGEMM_TRANS = 112 } clgemm_transpose;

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
