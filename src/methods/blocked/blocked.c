// The blocked method is register blocking alone, for GPUs whose local memory is no faster than
// their cache. Each work-item loads the operands of its own block of results, and waits for no
// other.
#include "parts/cost.h"
#include "parts/epilogue.h"
#include "parts/kernel.h"
#include "parts/mma.h"
#include "parts/registers.h"
#include "parts/schedule.h"

enum { MOST_LOADS = 128, USUAL_K_STEP = 4 };

// A work-item's rows of A, or its columns of B.
static int lines_of(const cg_design *design, int input) {
    return input == CLGEMM_A ? design->acc_rows : design->acc_runs * design->acc_run;
}

// Neighbouring work-items have neighbouring rows and columns, so those are adjacent in a copy.
static void choose_route(int input, int longest, cg_design *design) {
    cg_route *route = &design->routes[input];
    route->local_k_major = false;
    if (cg_packs(&design->recipe, input)) route->k_major = route->local_k_major;
    int run = input == CLGEMM_A ? cg_row_run(design) : design->acc_run;
    route->vector = (int)cg_min(route->vector, route->k_major ? longest : run);
}

static const char *design_blocked(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design) {
    (void)facts;
    (void)traits;
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma != CG_MMA_FMA || recipe->slices != 1) return "this loop uses fma, in one slice";
    const char *reason = cg_design_accumulators(design);
    if (reason) return reason;
    design->items = design->feed_items = recipe->warps[0] * recipe->warps[1] * recipe->lanes;
    // A k-step is one vector of an input that lies along k. A recipe may ask for a shorter one than
    // usual, which leaves more registers to the accumulators.
    int usual = design->multiply == CG_MUL_F64 ? USUAL_K_STEP / 2 : USUAL_K_STEP;
    bool is_short = recipe->tile[2] < usual;
    recipe->tile[2] = is_short ? cg_power_of_two_in(recipe->tile[2], usual) : usual;
    int longest = is_short ? recipe->tile[2] : 2 * usual;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        choose_route(input, longest, design);
        if (design->routes[input].k_major)
            recipe->tile[2] = (int)cg_max(recipe->tile[2], design->routes[input].vector);
    }
    // Nothing is in flight, but the self-check must get through more than one sum in f16.
    recipe->stages = cg_sums_in_f16(design) ? CG_F16_SUM_DEPTH / recipe->tile[2] : 1;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_route *route = &design->routes[input];
        route->loads = lines_of(design, input) * recipe->tile[2] / route->vector;
        if (route->loads > MOST_LOADS) return "an input is too finely strided for this tile";
    }
    return NULL;
}

// Where an input lies along k, each of a sub-group's rows or columns asks the cache for another
// line.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    enum { SCATTERED_LOADS = 3 }; // coalesced ones that cost as much
    cg_traits read = *traits;     // a packed A does not lie as the caller's does
    read.inputs[CLGEMM_A].k_major = design->routes[CLGEMM_A].k_major;
    cg_costs usual = cg_usual_costs(model, &read, design);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_route *route = &design->routes[input];
        if (route->k_major)
            usual.k_step += (SCATTERED_LOADS - 1) * route->loads * design->items *
                            model->constants->load_cycles * model->constants->cycle_ns;
    }
    return usual;
}

static int count_registers(const cg_register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    enum { OTHERS = 24 };
    int registers = OTHERS + cg_registers_for(design, cg_accumulators(design));
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        registers += lines_of(design, input) * (1 + cg_windows_of(traits, input)) +
                     design->routes[input].loads *
                         (cg_load_words(traits, design, input) + cg_load_overhead(file, design));
    return registers;
}

static void add_files(const cg_emitter *emitter) {
    cg_add_part(emitter, "mma/tile");
    cg_add_outer_products(emitter);
    cg_add_schedule(emitter);
    cg_add_store(emitter);
    cg_add_own_for(emitter, CLGEMM_A, "reader");
    cg_add_own_for(emitter, CLGEMM_B, "reader");
    cg_add_own(emitter, "loop");
    cg_add_part(emitter, "loop/uniform");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files, .decodes_in_loop = true};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_blocked_method = {
    .name = "blocked",
    .can = CG_TAKES_MATRICES | CG_TAKES_PHASES | CG_TAKES_TAILS | CG_TAKES_COPIES | CG_SPLITS_K |
           CG_SUMS_IN_F16,
    .design = design_blocked,
    .emit = emit,
    .costs = costs,
    .registers = count_registers,
};
