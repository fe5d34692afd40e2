// A contraction computes D[batch, m, n] from the sum over k of A[batch, m, k] * B[batch, n, k].
// Each axis counts through several dimensions, and each operand has a stride for each of them. So
// a convolution is a contraction too: an implicit GEMM.
#ifndef CLGEMM_IR_CONTRACTION_H
#define CLGEMM_IR_CONTRACTION_H

#include "base/integers.h"
#include "ir/attention.h"
#include "ir/image.h"
#include "ir/post_ops.h"
#include "ir/roles.h"
#include "ir/types.h"

enum { CG_BATCH, CG_M, CG_N, CG_K, CG_AXES };
enum {
    CG_AXIS_DIMS = CLGEMM_MAX_RANK - 2,
    CG_MAX_PHASES = 8,
    CG_BLOCK_VECTOR = 32,      // the most elements of a block format that a kernel loads at once
    CG_DEFAULT_ALIGNMENT = 16, // bytes, which is also the widest vector
    CG_PACKED_ALIGNMENT = 128  // bytes, of each line of a packed operand
};

// Kernels count along each axis in 32 bits, with room to step past the end.
#define CG_MAX_SIZE (((int64_t)1 << 31) - (1 << 20))

typedef struct {
    int dims;                   // at least 1
    int64_t size[CG_AXIS_DIMS]; // the fastest first
    int64_t length;             // their product
} cg_axis;

// Zero padding along one spatial dimension. An element is zero unless this is in [0, limit):
//     origin + step[0] * (index along dimension dim[0] of the operand's own axis)
//            + step[1] * (index along dimension dim[1] of k)
// For a D that is scattered into, the two axes are m and n.
typedef struct {
    int dim[2];
    int64_t step[2], origin, limit;
} cg_window;

typedef struct {
    clgemm_type type; // CLGEMM_NO_TYPE where the slot is empty
    int role;         // the argument or the temporary that holds it
    int alignment;    // of its start, in bytes
    int64_t base;     // its start, in bytes from that of what holds it
    int64_t origin;   // the element at which all indices are 0
    int64_t extent;   // elements from its first to its last, gaps included
    int64_t stride[CG_AXES][CG_AXIS_DIMS];
    int64_t block[CG_AXES]; // indices that share an element; more than 1 only on a 1-dim axis
    bool padded;            // zeros follow each line, up to CG_PACKED_ALIGNMENT bytes
    bool has_any_length;    // its lines may have any length; see tails.h
    bool is_copy;           // see cg_put_channels_last() and ir/conversion.h
    bool is_min;            // it is in a zero point's slot, but is added after the scale
    // The slot of the indices through which it is read along each axis, or 0. An index operand
    // names itself, on the one axis that it has. Along the batch, an index picks a matrix, and the
    // strides still add to that; along any other axis it replaces the axis's own.
    unsigned char lookup[CG_AXES];
    int64_t matrix_stride; // for a lookup along the batch
    int64_t limit;         // of an index operand: its values are valid below this
    int window_count;
    cg_window windows[CG_MAX_SPATIAL];
} cg_operand;

// What happens to a finished accumulator, apart from the tensors that take part.
typedef struct {
    double alpha, beta;
    uint64_t seed;
    clgemm_rounding rounding;
    // With a gate, the batch's first dimension is the gate and the up projection, which give one
    // result together. 0 for none.
    clgemm_post_op gate;
    int post_count;
    cg_post_op post[CLGEMM_MAX_POST_OPS];
} cg_epilogue;

typedef struct cg_contraction {
    cg_axis axes[CG_AXES];
    unsigned math;
    bool filters;  // A is an image, and k runs over its channels and the filter's taps
    bool scatters; // its results overlap in D, so they must be added to it atomically
    bool can_add_atomically;
    bool adds_one;       // of a copy: to each element of 4 bits, which wraps
    bool is_phase;       // it is one of several that each write their own pixels of D
    bool is_open;        // see cg_open_geometry()
    bool sums_apart[2];  // of each input: see cg_lower_sums_apart()
    unsigned wide_steps; // a bit for each launch that gets 64-bit offsets, whatever the axes show
    // Of a miniature. Where a program depends on how large the problem is, this one decides.
    const struct cg_contraction *original;
    cg_epilogue epilogue;
    cg_image image;
    cg_attention attention; // of a task of that kind
    cg_operand operands[CG_KERNEL_SLOTS];
    // Joined phases: one launch computes all of these contractions, the deepest first. They differ
    // from this one only in their origins and the sizes of k. Rewriting this one, as by a swap,
    // does not rewrite them.
    int phase_count;
    const struct cg_contraction *phases;
} cg_contraction;

// Exchanges A with B and m with n, which leaves the result as it is.
void cg_contraction_swap(cg_contraction *contraction);
// Exchanges n with the batch, for kernels that take narrow groups side by side. A then has a stride
// along n, which other kernels do not read.
void cg_contraction_swap_groups(cg_contraction *contraction);
// Likewise, but n keeps its columns, and takes the batch as a second dimension. Each has only one,
// unless there is a single group, which changes nothing.
void cg_contraction_merge_groups(cg_contraction *contraction);
// Makes an implicit GEMM look like every other of up to two spatial dimensions, so that they share
// one program. It adds the dimensions and windows that it lacks, and hides which strides nest.
void cg_open_geometry(cg_contraction *contraction);
// Describes input A or B as a dense, padded copy, with k or its own axis adjacent.
cg_operand cg_packed_operand(const cg_contraction *contraction, int input, bool k_major);

// Makes A a channels-last copy of the image, and the channels the fastest dimension of k. Zeros are
// added to channels that do not fill whole vectors, and B then becomes a copy too. False, with
// nothing changed, if A is no image or would gain nothing.
bool cg_put_channels_last(cg_contraction *contraction);
// The copy from A to D, along batch, m and k, that puts the channels of one input of `given` last.
void cg_lower_channels_last(const cg_contraction *given, int input, cg_contraction *copy);

// m for A and n for B.
static inline int cg_outer_axis(int input) { return input == CLGEMM_A ? CG_M : CG_N; }
// The terms of a sum, for which the program must make room.
static inline int64_t cg_terms_of_sum(const cg_contraction *contraction) {
    bool inherits = contraction->original && contraction->axes[CG_K].length > 0;
    return (inherits ? contraction->original : contraction)->axes[CG_K].length;
}
static inline bool cg_has(const cg_contraction *contraction, int slot) {
    return contraction->operands[slot].type != CLGEMM_NO_TYPE;
}
static inline bool cg_is_in_blocks(const cg_contraction *contraction, int slot) {
    return cg_block_of(contraction->operands[slot].type) != NULL;
}
static inline bool cg_has_lookup(const cg_operand *operand) {
    return operand->lookup[CG_BATCH] || operand->lookup[CG_M] || operand->lookup[CG_N] ||
           operand->lookup[CG_K];
}
// The axis of the indices in `slot`; -1 if there are none.
int cg_axis_of_index(const cg_contraction *contraction, int slot);
// In a grouped product, the batch is the groups, and each has only its own stretch of m, or of n
// after a swap. That axis is ragged. -1 for any other product.
static inline int cg_ragged_axis(const cg_contraction *contraction) {
    return cg_axis_of_index(contraction, CLGEMM_ROW_ENDS);
}
// The products that each result takes: 2 with a gate, and otherwise 1.
static inline int cg_passes(const cg_contraction *contraction) {
    return contraction->epilogue.gate ? 2 : 1;
}
bool cg_has_indices(const cg_contraction *contraction);

// How many strides an operand needs on an axis: 0 if it is constant along it, 1 if its dimensions
// nest, and otherwise all of them.
int cg_strides_needed(const cg_contraction *contraction, int slot, int axis);
// The most elements, up to 16 bytes of them, that can be moved as one aligned vector along `axis`.
int cg_vector_width(const cg_contraction *contraction, int slot, int axis);
// The same, whether or not the axis is a whole number of them.
int cg_aligned_width(const cg_contraction *contraction, int slot, int axis);
// Whether an input's rows share elements, as an image's do. Packing it (im2col) would enlarge it.
bool cg_overlaps_itself(const cg_contraction *contraction, int input);
// Whether an input can be copied as a matrix, or as one for each index of the batch.
static inline bool cg_can_pack(const cg_contraction *contraction, int input) {
    return contraction->axes[CG_K].length > 0 && !contraction->phase_count &&
           !contraction->operands[input].lookup[CG_BATCH] &&
           !cg_overlaps_itself(contraction, input);
}
// Whether an input's elements are closer together along k than along its own axis.
bool cg_is_k_major(const cg_contraction *contraction, int input);
// Whether an input's scale is applied to each element. A scale that is constant along k is usually
// applied once, to the accumulator.
bool cg_scales_elements(const cg_contraction *contraction, int input);
static inline bool cg_is_dequantised(const cg_contraction *contraction, int input) {
    return cg_scales_elements(contraction, input) || cg_has(contraction, cg_zero_of(input)) ||
           cg_is_in_blocks(contraction, input);
}
static inline bool cg_has_min(const cg_contraction *contraction, int input) {
    return cg_has(contraction, cg_zero_of(input)) &&
           contraction->operands[cg_zero_of(input)].is_min;
}
// Whether a loop may apply the input's scales to its partial sums, instead of to the elements.
static inline bool cg_may_scale_sums(const cg_contraction *contraction, int input) {
    return cg_scales_elements(contraction, input) && !cg_has_min(contraction, input);
}
// Whether the slot holds a scale or a zero point that applies to each element of A or B.
static inline bool cg_quantises_elements(const cg_contraction *contraction, int slot) {
    int input = cg_owner_of(slot);
    return slot == cg_scale_of(input) ? cg_scales_elements(contraction, input)
                                      : cg_has(contraction, slot);
}
// k is made of blocks this long in which none of those changes; 0 if none changes at all.
int64_t cg_quantiser_depth(const cg_contraction *contraction, int input);
// Whether those blocks are multiples of `depth`, and each scale and zero point fits in a word.
bool cg_can_stage_quantisers(const cg_contraction *contraction, int input, int depth);
// How many different scales or zero points a `vector` of an input along `axis` can meet.
int cg_quantisers_in_vector(const cg_contraction *contraction, int input, int axis, int vector);
// The largest magnitude of an element less its zero point, if it has one.
double cg_largest_difference(clgemm_type element_type, clgemm_type zero_type);
static inline double cg_largest_operand(const cg_contraction *contraction, int input) {
    return cg_largest_difference(contraction->operands[input].type,
                                 contraction->operands[cg_zero_of(input)].type);
}
static inline double cg_largest_product(const cg_contraction *contraction) {
    return cg_largest_operand(contraction, CLGEMM_A) * cg_largest_operand(contraction, CLGEMM_B);
}
// Whether both operands are integers, so that their products must be accumulated exactly.
bool cg_sums_integers(const cg_contraction *contraction);
// Whether such an operand has s32 zero points, which may lie far outside its own range.
static inline bool cg_has_free_zeros(const cg_contraction *contraction, int input) {
    return contraction->operands[cg_zero_of(input)].type == CLGEMM_S32 &&
           cg_sums_integers(contraction);
}
// Whether the epilogue too works in integers alone, so that D is exact.
bool cg_is_all_integer(const cg_contraction *contraction);
// The elements from one packed line of `length` to the next. Lines of blocks are not padded.
static inline int64_t cg_packed_pitch(clgemm_type type, int64_t length) {
    if (cg_block_of(type)) return length;
    return cg_round_up(length, CG_PACKED_ALIGNMENT * 8 / clgemm_type_bits(type));
}
bool cg_uses_f64(const cg_contraction *contraction);

#endif
