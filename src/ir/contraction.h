// The one form of work that kernels know: D[batch, m, n] from the sum over k of A[batch, m, k] *
// B[batch, n, k]. Each axis counts through several dimensions, and each operand has a stride for
// each of them, so a convolution is a contraction too.
#ifndef CLGEMM_IR_CONTRACTION_H
#define CLGEMM_IR_CONTRACTION_H

#include "ops/problem.h"

enum { CG_BATCH, CG_M, CG_N, CG_K, CG_AXES };
enum { CG_AXIS_DIMS = CLGEMM_MAX_RANK - 2, CG_PACKED_ALIGNMENT = 128, CG_MAX_PHASES = 8 };

typedef struct {
    int dims;                   // at least 1
    int64_t size[CG_AXIS_DIMS]; // the fastest first
    int64_t length;             // their product
} cg_axis;

// A coordinate that may leave its tensor, whose elements are then zero:
// origin + step[0] * (digit dim[0] of the operand's own axis) + step[1] * (digit dim[1] of k).
// For a D that is scattered into, the two axes are m and n.
typedef struct {
    int dim[2];
    int64_t step[2], origin, limit;
} cg_window;

typedef struct {
    clgemm_type type; // CLGEMM_NO_TYPE where the slot is empty
    int role;         // the argument that holds it
    int alignment;    // of that argument, in bytes
    int64_t base;     // bytes into the argument, for a copy in the workspace
    int64_t origin;   // the element at which all digits are 0
    int64_t extent;   // elements in the whole tensor
    int64_t stride[CG_AXES][CG_AXIS_DIMS];
    int64_t block[CG_AXES]; // indices that share an element; more than 1 only on a 1-dim axis
    bool padded;            // zeros follow each line, up to CG_PACKED_ALIGNMENT bytes
    bool is_copy;           // see cg_put_channels_last()
    int window_count;
    cg_window windows[CG_MAX_SPATIAL];
} cg_operand;

typedef struct cg_contraction {
    cg_axis axes[CG_AXES];
    unsigned math;
    bool filters;  // A is an image, and k its channels and taps
    bool scatters; // its results overlap in D, so they must be added to it atomically
    bool can_add_atomically;
    bool is_phase;       // of a strided data pass
    bool is_open;        // see cg_open_geometry()
    unsigned wide_steps; // of a miniature: a bit for each launch that gets 64-bit offsets anyway
    cg_epilogue epilogue;
    cg_operand operands[CG_SLOTS];
    // Unless the count is 0, it stands for these, which differ from it only in their origins and
    // the sizes of k. The first is the deepest. They are left as they are when this one is
    // rewritten.
    int phase_count;
    const struct cg_contraction *phases;
} cg_contraction;

typedef struct {
    int count;
    cg_contraction *items; // free() it
} cg_lowering;

typedef clgemm_status cg_form(const clgemm_problem *normal, cg_lowering *lowering);

// The contractions that compute a problem in normal form, in order; none if its outputs are empty.
clgemm_status cg_lower(const clgemm_problem *normal, cg_lowering *lowering);
// The same, but the phases of a strided data pass become one contraction if they can.
clgemm_status cg_lower_joining(const clgemm_problem *normal, cg_lowering *lowering);
// Whether a data pass may be one product whose results are added atomically into a prepared D.
bool cg_can_scatter(const clgemm_problem *normal);
clgemm_status cg_lower_as_scatter(const clgemm_problem *normal, cg_lowering *lowering);
// A copy from A to D, along batch, m and k, that packs an input of a GEMM.
void cg_lower_pack(const clgemm_problem *normal, int input, cg_contraction *copy);
// The elements in the packed form of an input.
int64_t cg_packed_elements(const cg_tensor *tensor, int input);
// The index of the contraction with the most arithmetic.
int cg_largest_contraction(const cg_lowering *lowering);

// Exchanges A with B and m with n, which leaves the result as it is.
void cg_contraction_swap(cg_contraction *contraction);
// Exchanges n with the batch, so that A has a stride along n. Only a loop for narrow groups reads
// that.
void cg_contraction_swap_groups(cg_contraction *contraction);
// Gives a filtering contraction the dimensions and windows of any other, as far as two spatial
// dimensions need them, and hides which of its strides nest. Its program then serves those too.
void cg_open_geometry(cg_contraction *contraction);
// Describes input A or B as a dense, padded copy, with k or its own axis adjacent.
cg_operand cg_packed_operand(const cg_contraction *contraction, int input, bool k_major);

// Makes A a copy of the image with its channels adjacent, and k count through those first. If they
// are no whole vectors, zeros are added to them, and B is such a copy too. False, with nothing
// changed, unless A is an image that has something to gain.
bool cg_put_channels_last(cg_contraction *contraction);
// The copy from A to D, along batch, m and k, that puts the channels of one input of `given` last.
void cg_lower_channels_last(const cg_contraction *given, int input, cg_contraction *copy);

// m for A and n for B.
static inline int cg_outer_axis(int input) { return input == CLGEMM_A ? CG_M : CG_N; }
static inline bool cg_has(const cg_contraction *contraction, int slot) {
    return contraction->operands[slot].type != CLGEMM_NO_TYPE;
}

// How many strides an operand needs on an axis: 0 if it is constant along it, 1 if its dimensions
// nest, and otherwise all of them.
int cg_strides_needed(const cg_contraction *contraction, int slot, int axis);
// The most elements, up to 16 bytes of them, that can be moved as one aligned vector along `axis`.
int cg_vector_width(const cg_contraction *contraction, int slot, int axis);
// Whether an input's rows share elements, as an image's windows do; a copy would be larger.
bool cg_overlaps_itself(const cg_contraction *contraction, int input);
// Whether k, rather than its own axis, is the one along which an input is closer together.
bool cg_is_k_major(const cg_contraction *contraction, int input);
// Whether an input's scale multiplies each element. One that is the same for all k usually waits
// for the finished sum.
bool cg_scales_elements(const cg_contraction *contraction, int input);
static inline bool cg_is_dequantised(const cg_contraction *contraction, int input) {
    return cg_scales_elements(contraction, input) || cg_has(contraction, cg_zero_of(input));
}
// The largest magnitude of an input's element less its zero point.
double cg_largest_factor(const cg_contraction *contraction, int input);
static inline double cg_largest_product(const cg_contraction *contraction) {
    return cg_largest_factor(contraction, CLGEMM_A) * cg_largest_factor(contraction, CLGEMM_B);
}
// Whether the sum is one of whole numbers, which must be exact.
bool cg_sums_integers(const cg_contraction *contraction);
// Whether an input of such a sum has zero points that may lie far outside its own range.
static inline bool cg_has_free_zeros(const cg_contraction *contraction, int input) {
    return contraction->operands[cg_zero_of(input)].type == CLGEMM_S32 &&
           cg_sums_integers(contraction);
}
// Whether D is that sum, with whole numbers alone applied to it.
bool cg_is_all_integer(const cg_contraction *contraction);
// The elements from one packed line of `length` to the next.
static inline int64_t cg_packed_pitch(clgemm_type type, int64_t length) {
    return cg_round_up(length, CG_PACKED_ALIGNMENT * 8 / clgemm_type_bits(type));
}
bool cg_uses_f64(const cg_contraction *contraction);

#endif
