#include "parts/chunks.h"

// A sum of up to `longest` products is left whole. In a longer one, no accumulator takes more than
// `chunk` products, which is about the depth of a BLAS's blocks.
typedef struct {
    int longest, chunk;
} limits;

// A matrix instruction rounds once for several products. A narrow D hides four times the drift,
// which then still stays under half a unit in its last place.
static limits limits_of(const cg_traits *traits, const cg_design *design) {
    bool rounds_each = design->recipe.mma == CG_MMA_FMA || design->multiply == CG_MUL_F32;
    int slack = traits->d_bits <= 16 ? 4 : 1;
    return rounds_each ? (limits){4096 * slack, 512 * slack}
                       : (limits){16384 * slack, 4096 * slack};
}

static bool has_integer_sums(const cg_design *design) {
    return design->multiply == CG_MUL_INT8 || design->multiply == CG_MUL_INT9 ||
           design->multiply == CG_MUL_INT32;
}

// Checking zero points takes too much code to unroll. Wide sums come with a store that is not
// unrolled, so a method that has no such store of its own takes them for that reason too.
bool cg_must_widen_sums(const cg_traits *traits, const cg_design *design) {
    return traits->sums_may_wrap ||
           (traits->has_free_zeros && !cg_method_can(&design->recipe, CG_STORES_IN_A_LOOP));
}

bool cg_needs_chunks(const cg_traits *traits, const cg_design *design, int64_t depth) {
    if (has_integer_sums(design)) return design->widens_sums;
    limits most = limits_of(traits, design);
    return traits->length[CG_K] > most.longest && depth > (int64_t)most.chunk * design->chains &&
           design->multiply != CG_MUL_F32_IN_F64;
}

const char *cg_design_chunks(const cg_traits *traits, cg_design *design) {
    int k_step = design->recipe.tile[2];
    cg_schedule *schedule = &design->schedule;
    schedule->chunk = 0;
    if (!cg_needs_chunks(traits, design, cg_most_k_steps(schedule) * k_step)) return NULL;
    if (!has_integer_sums(design)) {
        schedule->chunk =
            cg_max((int64_t)limits_of(traits, design).chunk * design->chains / k_step, 1);
        return NULL;
    }
    schedule->chunk = (int64_t)(INT32_MAX / cg_largest_product(traits->contraction)) / k_step;
    return schedule->chunk ? NULL : "the integer sums of one k-step may not fit in 32 bits";
}
