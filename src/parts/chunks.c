#include "parts/chunks.h"

// In products. Up to `longest` k, a sum is left whole. Beyond it, no accumulator takes more than
// `chunk`, which is about what a BLAS adds up before it turns to memory.
typedef struct {
    int longest, chunk;
} limits;

// A matrix instruction rounds once for several products.
static limits limits_of(const cg_design *design) {
    bool rounds_each = design->recipe.mma == CG_MMA_FMA || design->multiply == CG_MUL_F32;
    return rounds_each ? (limits){4096, 512} : (limits){16384, 4096};
}

static bool has_integer_sums(const cg_design *design) {
    return design->multiply == CG_MUL_INT8 || design->multiply == CG_MUL_INT9 ||
           design->multiply == CG_MUL_INT32;
}

// Wide sums are stored by a loop that stays rolled, which checking the zero points needs too. The
// plain loop and the CPU's have such a store anyway.
bool cg_must_widen_sums(const cg_traits *traits, const cg_design *design) {
    int loop = design->recipe.loop;
    return traits->sums_may_wrap ||
           (traits->has_free_zeros && loop != CG_LOOP_PLAIN && loop != CG_LOOP_PACKED);
}

bool cg_needs_chunks(const cg_traits *traits, const cg_design *design, int64_t depth) {
    if (has_integer_sums(design)) return design->widens_sums;
    limits most = limits_of(design);
    return traits->length[CG_K] > most.longest && depth > (int64_t)most.chunk * design->chains &&
           design->multiply != CG_MUL_F32_IN_F64;
}

const char *cg_design_chunks(const cg_traits *traits, cg_design *design) {
    int step = design->recipe.tile[2];
    cg_schedule *schedule = &design->schedule;
    schedule->chunk = 0;
    if (!cg_needs_chunks(traits, design, cg_most_steps(schedule) * step)) return NULL;
    if (!has_integer_sums(design)) {
        schedule->chunk = cg_max((int64_t)limits_of(design).chunk * design->chains / step, 1);
        return NULL;
    }
    schedule->chunk = (int64_t)(INT32_MAX / cg_largest_product(traits->contraction)) / step;
    return schedule->chunk ? NULL : "the integer sums of one step may not fit in 32 bits";
}
