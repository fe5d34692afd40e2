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

const char *cg_check_portable_registers(const cg_facts *facts, const cg_traits *traits,
                                        const cg_design *design) {
    enum { FOR_ROW_SUMS = 12 };
    const cg_method *method = design->recipe.method;
    const cg_register_file *file = cg_register_file_of(facts, design);
    if (!file || !method->registers) return NULL;
    int registers = method->registers(file, traits, design);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_has(traits->contraction, cg_sums_of(input))) registers += FOR_ROW_SUMS;
    return registers > file->registers ? "its registers would spill" : NULL;
}
