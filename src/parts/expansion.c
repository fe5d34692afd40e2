#include "parts/expansion.h"

#include <math.h>

// These suit real checkpoints. The usual one allows weights of up to 1023, with scales from 2^-20.
// e4m3 spans more of the range itself, so it allows weights of up to 32, with scales from 2^-16.
enum { USUAL_RAISE = 6, E4M3_RAISE = 11 };

// Every value of the type is a multiple of 2 to this power.
static int grain_of(clgemm_type type) {
    const cg_type_info *info = cg_type(type);
    return info->is_integer ? 0 : info->min_exponent - info->fraction_bits;
}

static double largest_of(clgemm_type type) {
    return type ? fmax(cg_type(type)->highest, -cg_type(type)->lowest) : 0;
}

cg_expansion cg_expansion_of(const cg_contraction *contraction, const cg_design *design,
                             int input) {
    static const double least_overflow = 65520;
    const cg_operand *operands = contraction->operands;
    clgemm_type type = operands[input].type;
    if (design->multiply != CG_MUL_F16 || clgemm_type_bits(type) > 8 ||
        !cg_is_dequantised(contraction, input))
        return (cg_expansion){0};
    clgemm_type zero = operands[cg_zero_of(input)].type;
    double largest = largest_of(type) + largest_of(zero);
    if (!cg_scales_elements(contraction, input) || design->routes[input].scales_accumulators)
        return (cg_expansion){.may_fail = largest >= least_overflow};
    clgemm_type scale = operands[cg_scale_of(input)].type;
    // Nothing is lost at the small end if every product is a multiple of f16's least subnormal.
    if (grain_of(type) + grain_of(scale) >= grain_of(CLGEMM_F16) && (!zero || !grain_of(zero)))
        return (cg_expansion){.may_fail = largest * largest_of(scale) >= least_overflow};
    int raise = type == CLGEMM_E4M3 ? E4M3_RAISE : USUAL_RAISE;
    return (cg_expansion){true, raise, cg_type(CLGEMM_F16)->min_exponent - grain_of(type) - raise};
}
