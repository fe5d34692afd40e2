#include "parts/registers.h"

// Intel's compiler narrows the sub-groups to avoid a spill, until a work-item has 128 registers.
static const cg_register_file intel = {128, 0, 0}, amd = {256, 2, 3};

const cg_register_file *cg_register_file_of(const cg_facts *facts, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    bool is_portable = recipe->mma == CG_MMA_FMA || recipe->mma == CG_MMA_DOT;
    if (!is_portable || facts->kind != CG_KIND_GPU) return NULL;
    if (facts->vendor == CG_VENDOR_INTEL) return &intel;
    return facts->vendor == CG_VENDOR_AMD ? &amd : NULL;
}

static int estimate(const cg_register_file *file, const cg_traits *traits,
                    const cg_design *design) {
    enum { FOR_ROW_SUMS = 12 };
    int registers = design->recipe.method->registers(file, traits, design);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_has(traits->contraction, cg_sums_of(input))) registers += FOR_ROW_SUMS;
    return registers;
}

const char *cg_check_portable_registers(const cg_facts *facts, const cg_traits *traits,
                                        const cg_design *design) {
    const cg_register_file *file = cg_register_file_of(facts, design);
    if (!file || !design->recipe.method->registers) return NULL;
    return estimate(file, traits, design) > file->registers ? "its registers would spill" : NULL;
}

static bool tells_amd(const cg_facts *facts, const cg_design *design) {
    return facts->vendor == CG_VENDOR_AMD && facts->kind == CG_KIND_GPU && facts->generation &&
           design->recipe.method->registers;
}

// A unit has four SIMDs.
static int lanes_of_unit(const cg_facts *facts) {
    return 4 * (facts->sub_groups & 1 << 5 ? 32 : 64);
}

int cg_amd_waves(const cg_facts *facts, const cg_design *design) {
    if (!tells_amd(facts, design)) return 0;
    return (int)cg_ceil_div((int64_t)design->items * design->recipe.occupancy,
                            lanes_of_unit(facts));
}

void cg_fit_amd_occupancy(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    enum { GRANULE = 8 };
    if (!tells_amd(facts, design)) return;
    int64_t registers = estimate(&amd, traits, design);
    int64_t margin =
        registers / (design->multiply == CG_MUL_INT32 ? 3 : 8); // by which it may be low
    registers = cg_round_up(registers + margin, GRANULE);
    while (design->recipe.occupancy > 1 &&
           registers * cg_amd_waves(facts, design) * lanes_of_unit(facts) > facts->unit_registers)
        design->recipe.occupancy--;
}
