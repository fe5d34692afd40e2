// Estimates of the registers that a work-item needs. They are fitted to what clang and ocloc use
// in tests/vendor/prove.py.
#include "methods/registers.h"

// The registers that a vendor's compiler has for one work-item.
typedef struct {
    int registers;
    int for_float_load, for_integer_load; // spent on each load of a batch, beside its data
} register_file;

// Intel's compiler narrows the sub-groups to avoid a spill, until a work-item has 128 registers.
static const register_file intel = {128, 0, 0}, amd = {256, 2, 3};

static const register_file *register_file_of(const cg_facts *facts, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    bool is_portable =
        (recipe->mma == CG_MMA_FMA || recipe->mma == CG_MMA_DOT) && recipe->loop != CG_LOOP_DIRECT;
    if (!is_portable || facts->kind != CG_KIND_GPU) return NULL;
    if (facts->vendor == CG_VENDOR_INTEL) return &intel;
    return facts->vendor == CG_VENDOR_AMD ? &amd : NULL;
}

bool cg_rolls_k(const cg_facts *facts, const cg_design *design) {
    return register_file_of(facts, design) != NULL;
}

static int sum_words(const cg_design *design) { return cg_accumulator_bytes(design->multiply) / 4; }

// Integer products wait in registers of their own until they are added.
static int for_accumulators(const cg_design *design, int count) {
    return count * sum_words(design) + (design->multiply == CG_MUL_INT32 ? count : count / 8);
}

static int for_burst_load(const register_file *file, const cg_design *design) {
    return design->multiply == CG_MUL_INT32 ? file->for_integer_load : file->for_float_load;
}

static int windows_of(const cg_traits *traits, int input) {
    return traits->contraction->operands[input].window_count;
}

static int load_words(const cg_traits *traits, const cg_design *design, int input) {
    return (design->routes[input].vector * traits->inputs[input].bits + 31) / 32;
}

// An input on its way to local memory: each load's data, address, and what it takes to widen it.
static int for_feed(const cg_traits *traits, const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    const cg_input_traits *from = &traits->inputs[input];
    bool is_awkward =
        from->dequantised || design->multiply == CG_MUL_INT32 || route->vector * from->bits < 32;
    int each =
        load_words(traits, design, input) + 2 + windows_of(traits, input) / 2 + 2 * is_awkward;
    bool moves_bytes = design->recipe.mma == CG_MMA_DOT && !route->k_major;
    if (design->recipe.slices > 1) each += 2; // a long step spreads its loads along k
    return route->loads * (each + (moves_bytes ? route->vector : 0));
}

static int for_staged(const cg_traits *traits, const cg_design *design) {
    enum { OTHERS = 30 };
    int operand_words = design->recipe.mma == CG_MMA_DOT ? design->shape[2] / 4 : sum_words(design);
    return OTHERS + for_accumulators(design, cg_accumulators(design)) +
           (design->acc_rows + design->acc_runs * design->acc_run) * operand_words +
           for_feed(traits, design, CLGEMM_A) + for_feed(traits, design, CLGEMM_B);
}

static int for_skinny(const cg_traits *traits, const cg_design *design) {
    enum { OTHERS = 28 };
    const int *tile = design->recipe.tile;
    const cg_route *a = &design->routes[CLGEMM_A];
    int along_k = a->k_major ? a->fast_items : design->items / a->fast_items;
    int rows = (int)cg_max(tile[0] * along_k / design->items, 1);
    int registers = OTHERS + for_accumulators(design, rows * tile[1]) + tile[1];
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        registers += design->routes[input].loads *
                     (load_words(traits, design, input) + traits->inputs[input].dequantised);
    return registers + design->routes[CLGEMM_A].loads * (1 + windows_of(traits, CLGEMM_A));
}

static int for_channelwise(const register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    enum { OTHERS = 36 };
    int depth = design->recipe.tile[2] / design->recipe.slices;
    int together = depth % 3 == 0 ? 3 : (depth % 4 == 0 ? 4 : 1); // as in cl/methods/channelwise
    int loads = together * design->acc_rows * design->acc_runs;
    return OTHERS + for_accumulators(design, cg_accumulators(design)) +
           loads * (load_words(traits, design, CLGEMM_A) + for_burst_load(file, design)) +
           design->acc_runs * design->acc_run * sum_words(design) +
           design->acc_rows * (1 + windows_of(traits, CLGEMM_A)) +
           design->routes[CLGEMM_B].loads * (load_words(traits, design, CLGEMM_B) + 2);
}

static int for_sliding(const register_file *file, const cg_design *design) {
    enum { OTHERS = 48 };
    const cg_strips *strips = &design->strips;
    int loads = (strips->span + (strips->axis == CG_K ? strips->pixels : 0)) * design->acc_runs;
    return OTHERS + for_accumulators(design, cg_accumulators(design)) + strips->words +
           loads * (int)cg_max(for_burst_load(file, design), 1);
}

static int count_registers(const register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    switch (design->recipe.loop) {
    case CG_LOOP_STAGED: return for_staged(traits, design);
    case CG_LOOP_SKINNY: return for_skinny(traits, design);
    case CG_LOOP_CHANNELWISE: return for_channelwise(file, traits, design);
    case CG_LOOP_SLIDING: return for_sliding(file, design);
    default: return 0;
    }
}

const char *cg_check_portable_registers(const cg_facts *facts, const cg_traits *traits,
                                        const cg_design *design) {
    enum { FOR_TOTALS = 12 };
    const register_file *file = register_file_of(facts, design);
    if (!file) return NULL;
    int registers = count_registers(file, traits, design);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_has(traits->contraction, cg_sums_of(input))) registers += FOR_TOTALS;
    return registers > file->registers ? "its registers would spill" : NULL;
}
