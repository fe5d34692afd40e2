// What decides which kernels can run a contraction. It is worked out once, for all entries.
#ifndef CLGEMM_CATALOG_TRAITS_H
#define CLGEMM_CATALOG_TRAITS_H

#include "design/recipe.h"
#include "ir/contraction.h"

// A cache looks up a line at a time, and moves no less than a sector.
enum { CG_LINE_BYTES = 128, CG_SECTOR_BYTES = 32 };

typedef struct {
    clgemm_type type;
    int bits;           // of an element in a register, which for a block format is a byte
    double stored_bits; // of one in memory, with its share of a block's scales
    bool k_major;
    int vector;            // elements that can be loaded at once, along the major axis
    int vector_with_tails; // the same or more, if the last one of a line may be short
    bool dequantised;      // each element has a scale or a zero point applied
    bool is_matrix;        // one stride for each axis and no padding
    bool fits_boxes;       // each k-step's tile lies in such a matrix, as TMA needs
    bool can_pack;
    int64_t copy_bytes;      // of the workspace, for an input that is a copy
    double conversion_ns;    // to make it, if the search has converted or transposed the input
    int64_t total_bytes;     // of the workspace, for the totals that zeros=sums needs of it
    int64_t packed_bytes[2]; // of a packed copy, with its own axis and with k adjacent
    double bytes;            // that must be read
    double run_bytes;        // that follow each other along the major axis
    int run_alignment;       // of those runs, in bytes up to CG_LINE_BYTES
    double spread; // bytes fetched for each that is used, where the elements are not adjacent
} cg_input_traits;

typedef struct {
    const cg_contraction *contraction;
    int64_t length[CG_AXES]; // of a grouped product, as if its groups were even
    int phases;              // at least 1
    double mean_depth;       // of the phases, as a share of k's length
    int multiplies;          // a bit for each cg_multiply that is precise enough
    bool can_defer_zeros;    // with zeros=sums, it may multiply in int8 too
    bool sums_may_wrap;      // they are of integers, and may not fit in 32 bits
    bool has_free_zeros;     // see cg_has_free_zeros()
    cg_input_traits inputs[2];
    int d_bits, d_vector; // the vector runs along n
    bool d_is_adjacent;   // along n
    bool d_is_matrix;
    bool d_along_m;      // D is closer together along m than along n
    int d_pitch;         // bytes between a phase's nearest results, if others lie between; or 0
    double output_bytes; // of D, and of what is read to finish it
} cg_traits;

void cg_traits_of(const cg_contraction *contraction, cg_traits *traits);
// Its d_pitch.
int cg_pitch_of_phase(const cg_contraction *contraction);

// The registers that hold one load of `vector` elements. Blocks bring their scales, and some bring
// a second byte for each element.
static inline int cg_loaded_words(const cg_input_traits *input, int vector) {
    enum { HEAD_WORDS = 2, SUB_SCALE_WORDS = 2 };
    const cg_block_format *block = cg_block_of(input->type);
    int words = (vector * input->bits + 31) / 32;
    if (!block) return words;
    int head = HEAD_WORDS + (block->group < block->elements) * SUB_SCALE_WORDS;
    return words * (1 + (block->code.high.span > 1)) +
           head * (int)cg_ceil_div(vector, block->group);
}

// The multiply type whose operands this one takes: itself, unless it borrows an instruction.
static inline int cg_operand_multiply(int multiply) {
    switch (multiply) {
    case CG_MUL_INT9:
    case CG_MUL_SCALED_F16: return CG_MUL_F16;
    case CG_MUL_SCALED_INT8: return CG_MUL_INT8;
    case CG_MUL_SCALED_FP8: return CG_MUL_FP8;
    case CG_MUL_BF16X3: return CG_MUL_BF16;
    case CG_MUL_F32_IN_F64: return CG_MUL_F32;
    default: return multiply;
    }
}

// Whether it leaves the operands unscaled, and scales the sum of each block along k.
static inline bool cg_scales_blocks(int multiply) {
    return multiply >= CG_MUL_SCALED_INT8 && multiply <= CG_MUL_SCALED_F16;
}

static inline int cg_multiply_bits(int multiply) {
    switch (cg_operand_multiply(multiply)) {
    case CG_MUL_INT8:
    case CG_MUL_FP8: return 8;
    case CG_MUL_F16:
    case CG_MUL_BF16: return 16;
    case CG_MUL_F64: return 64;
    default: return 32;
    }
}

static inline bool cg_multiplies_in_f64(int multiply) {
    return multiply == CG_MUL_F64 || multiply == CG_MUL_F32_IN_F64;
}

static inline int cg_accumulator_bytes(int multiply) {
    return cg_multiplies_in_f64(multiply) ? 8 : 4;
}

// Whether a codec must apply a scale or a zero point to each element.
static inline bool cg_dequantises(const cg_input_traits *input, int multiply) {
    return input->dequantised && !cg_scales_blocks(multiply);
}

// Whether the stored bits are the operands, so that they need no conversion.
bool cg_is_stored_as(const cg_input_traits *input, int multiply);

#endif
