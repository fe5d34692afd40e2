#include "parts/expansion.h"

#include <math.h>

// These suit real checkpoints. The usual one allows weights of up to 1023, with scales from 2^-20.
// e4m3 spans more of the range itself, so it allows weights of up to 32, with scales from 2^-16.
enum { USUAL_RAISE = 6, E4M3_RAISE = 11 };

// Every value of the type is a multiple of 2 to this power; or in a table, no smaller.
static int grain_of(clgemm_type type) {
    const cg_type_info *info = cg_type(type);
    if (info->table) return info->min_exponent;
    return info->is_integer ? 0 : info->min_exponent - info->fraction_bits;
}

static double largest_of(clgemm_type type) {
    return type ? fmax(cg_type(type)->highest, -cg_type(type)->lowest) : 0;
}

// `scale` is absent unless it is applied to each operand.
static cg_expansion expand(clgemm_type type, clgemm_type zero, clgemm_type scale) {
    static const double least_overflow = 65520;
    const int least_normal = cg_type(CLGEMM_F16)->min_exponent;
    // A block's values are whole multiples of its scale and its min, so of f16's least subnormal.
    if (cg_block_of(type))
        return cg_block_of(type)->scale_is_power
                   ? (cg_expansion){true, USUAL_RAISE, least_normal - USUAL_RAISE}
                   : (cg_expansion){.may_fail = true};
    double largest = largest_of(type) + largest_of(zero);
    if (!scale) return (cg_expansion){.may_fail = largest >= least_overflow};
    // Nothing is lost at the small end if every product is a multiple of f16's least subnormal.
    if (grain_of(type) + grain_of(scale) >= grain_of(CLGEMM_F16) && (!zero || !grain_of(zero)) &&
        !cg_type(type)->table)
        return (cg_expansion){.may_fail = largest * largest_of(scale) >= least_overflow};
    int raise = type == CLGEMM_E4M3 ? E4M3_RAISE : USUAL_RAISE;
    return (cg_expansion){true, raise, least_normal - grain_of(type) - raise};
}

cg_expansion cg_expansion_of(const cg_contraction *contraction, const cg_design *design,
                             int input) {
    const cg_operand *operands = contraction->operands;
    if (design->takes_fnuz) return (cg_expansion){.may_fail = true, .raise = -1};
    if (cg_has(contraction, cg_source_of(input)))
        return expand(operands[cg_source_of(input)].type, operands[cg_source_zero_of(input)].type,
                      operands[cg_source_scale_of(input)].type);
    // An infinity splits into NaNs, and a sum may overflow before it is scaled.
    if (design->multiply == CG_MUL_BF16X3) return (cg_expansion){.may_fail = true};
    // Likewise where a block format's scales and mins wait for the sums.
    if (cg_is_in_blocks(contraction, input) && design->routes[input].scales_accumulators)
        return (cg_expansion){.may_fail = true};
    // So may the product of two scales.
    if (cg_scales_blocks(design->multiply))
        return (cg_expansion){.may_fail = cg_scales_elements(contraction, CLGEMM_A) &&
                                          cg_scales_elements(contraction, CLGEMM_B)};
    if (design->multiply != CG_MUL_F16 || clgemm_type_bits(operands[input].type) > 8 ||
        !cg_is_dequantised(contraction, input))
        return (cg_expansion){0};
    bool scales_operands =
        cg_scales_elements(contraction, input) && !design->routes[input].scales_accumulators;
    return expand(operands[input].type, operands[cg_zero_of(input)].type,
                  scales_operands ? operands[cg_scale_of(input)].type : CLGEMM_NO_TYPE);
}

cg_expansion cg_expansion_of_copy(const cg_contraction *copy) {
    const cg_operand *operands = copy->operands;
    if (operands[CLGEMM_D].type != CLGEMM_F16 || clgemm_type_bits(operands[CLGEMM_A].type) > 8)
        return (cg_expansion){0};
    return expand(operands[CLGEMM_A].type, operands[CLGEMM_A_ZERO].type,
                  operands[CLGEMM_A_SCALE].type);
}
