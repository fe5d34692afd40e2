// Keeps the portable kernels within the registers of Intel's and AMD's GPUs, which have no timings
// that would show the selector a spill. Each method's registers() hook estimates its need with the
// help of this file. The estimates are fitted to what clang and ocloc use in tests/vendor/prove.py.
#ifndef CLGEMM_PARTS_REGISTERS_H
#define CLGEMM_PARTS_REGISTERS_H

#include "design/method.h"

// The registers that a vendor's compiler has for one work-item.
struct cg_register_file {
    int registers;
    int for_float_load, for_integer_load; // spent on each load of a burst, beside its data
};

// NULL unless the design multiplies in plain OpenCL C on one of those GPUs.
const cg_register_file *cg_register_file_of(const cg_facts *facts, const cg_design *design);
// NULL, or why the selector should pass over the design. A recipe may still force it.
const char *cg_check_portable_registers(const cg_facts *facts, const cg_traits *traits,
                                        const cg_design *design);
// AMD's compiler is told the occupancy, and would spill to reach it. So this lowers it until the
// estimate fits.
void cg_fit_amd_occupancy(const cg_facts *facts, const cg_traits *traits, cg_design *design);
// The waves that each of AMD's SIMDs must have room for; 0 where the compiler is told nothing.
int cg_amd_waves(const cg_facts *facts, const cg_design *design);

static inline int cg_accumulator_words(const cg_design *design) {
    return cg_accumulator_bytes(design->multiply) / 4;
}

// For `count` accumulators. Integer products wait in registers of their own until they are added,
// and sums in f16 in half as many.
static inline int cg_registers_for(const cg_design *design, int count) {
    if (cg_sums_in_f16(design)) return count * 7 / 4;
    return count * cg_accumulator_words(design) +
           (design->multiply == CG_MUL_INT32 ? count : count / 8);
}

static inline int cg_load_overhead(const cg_register_file *file, const cg_design *design) {
    return design->multiply == CG_MUL_INT32 ? file->for_integer_load : file->for_float_load;
}

static inline int cg_windows_of(const cg_traits *traits, int input) {
    return traits->contraction->operands[input].window_count;
}

// The registers that one load of an input fills.
static inline int cg_load_words(const cg_traits *traits, const cg_design *design, int input) {
    return cg_loaded_words(&traits->inputs[input], design->routes[input].vector);
}

#endif
