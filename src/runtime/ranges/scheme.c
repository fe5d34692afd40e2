#include "runtime/ranges/scheme.h"

#include "runtime/ranges/choose.h"

#include <stdlib.h>

clgemm_status cg_scheme_begin(const cg_job *most, const clgemm_range *ranges, int range_count,
                              cg_scheme *scheme) {
    cg_draft_init(most, &scheme->draft);
    scheme->most = most->normal;
    CG_TRY(cg_grid_make(&scheme->most, ranges, range_count, &scheme->grid));
    if (cg_tensor_extent(&scheme->most.tensors[CLGEMM_D]) > 0) return CLGEMM_SUCCESS;
    return CG_FAIL(CLGEMM_UNSUPPORTED, "d is empty at every size, so the plan needs no ranges");
}

void cg_scheme_free(cg_scheme *scheme) {
    cg_draft_free(&scheme->draft);
    cg_text_free(&scheme->scripts);
    free(scheme->starts);
}

cg_demand cg_demand_of(const clgemm_context *context, const cg_job *most, const cg_scheme *scheme) {
    return (cg_demand){.context = context,
                       .options = &most->options,
                       .most = &scheme->most,
                       .grid = &scheme->grid,
                       .tries_every_size = scheme->grid.size_count <= CG_MAX_TABLED_SIZES};
}

// The recipes to try for a cell, in order: its own, its neighbours' and the spares.
enum { NEIGHBOURS = 2 * CG_SIZES, MAX_TRIES = 1 + NEIGHBOURS + CG_MAX_SPARES };

static int list_recipes(const cg_scheme *scheme, int cell, const cg_recipe **recipes) {
    int count = 0;
    recipes[count++] = &scheme->cells[cell].recipe;
    for (int i = 0; i < NEIGHBOURS; i++) {
        int neighbour = cg_grid_neighbour(&scheme->grid, cell, i / 2, i % 2 ? -1 : 1);
        if (neighbour >= 0) recipes[count++] = &scheme->cells[neighbour].recipe;
    }
    for (int i = 0; i < scheme->spare_count; i++) recipes[count++] = &scheme->spares[i];
    return count;
}

static bool has_room_for_draft(const cg_scheme *scheme) {
    const cg_draft *draft = &scheme->draft;
    for (int i = 0; i < draft->kernel_count; i++)
        if (cg_kernel_index(&scheme->kernels, draft->kernels[i].name) < 0) return false;
    return draft->workspace_bytes <= scheme->workspace_bytes &&
           draft->launch_count <= scheme->most_launches;
}

static clgemm_status refuse(const cg_scheme *scheme, const cg_sizes *sizes) {
    char room[128];
    cg_text words = {.data = room, .capacity = sizeof room, .is_fixed = true};
    room[0] = '\0';
    cg_grid_print(&scheme->grid, &(cg_cell){*sizes, *sizes}, &words);
    return CG_FAIL(CLGEMM_UNSUPPORTED, "none of the plan's kernels can run%s", room);
}

// It is CLGEMM_UNSUPPORTED if the scheme lacks the kernels or the workspace.
static clgemm_status try_recipe(cg_scheme *scheme, const cg_recipe *recipe) {
    CG_TRY(cg_draft_write(&scheme->draft, recipe));
    return has_room_for_draft(scheme) ? CLGEMM_SUCCESS : CLGEMM_UNSUPPORTED;
}

static clgemm_status draft_nearby(cg_scheme *scheme, const cg_sizes *sizes,
                                  const cg_recipe **recipe) {
    const cg_recipe *recipes[MAX_TRIES];
    int count = list_recipes(scheme, cg_grid_cell_of(&scheme->grid, sizes), recipes);
    CG_TRY(cg_grid_resize(&scheme->grid, &scheme->most, sizes, &scheme->draft.job.normal));
    clgemm_status status = CLGEMM_UNSUPPORTED;
    for (int i = 0; i < count && status == CLGEMM_UNSUPPORTED; i++) {
        *recipe = recipes[i];
        status = try_recipe(scheme, *recipe);
    }
    return status;
}

// Sizes that were not tried when the plan was made may need a kernel from far away. That is slower,
// but better than a refusal.
clgemm_status cg_scheme_draft(cg_scheme *scheme, const cg_sizes *sizes, const cg_recipe **recipe) {
    clgemm_status status = draft_nearby(scheme, sizes, recipe);
    for (int cell = scheme->grid.cell_count - 1; cell >= 0 && status == CLGEMM_UNSUPPORTED;
         cell--) {
        *recipe = &scheme->cells[cell].recipe;
        status = try_recipe(scheme, *recipe);
    }
    return status == CLGEMM_UNSUPPORTED ? refuse(scheme, sizes) : status;
}

// Makes the scheme serve the call that was last drafted.
static clgemm_status admit(cg_scheme *scheme, const cg_sizes *sizes, const cg_recipe *recipe) {
    const cg_draft *draft = &scheme->draft;
    cg_kernel_set *kernels = &scheme->kernels;
    cg_witness witness = {*sizes, recipe, false};
    bool has_new_path = false;
    for (const cg_draft_kernel *used = draft->kernels; used < draft->kernels + draft->kernel_count;
         used++) {
        int at = cg_kernel_index(kernels, used->name);
        if (at < 0 && kernels->count == CG_MAX_RANGE_KERNELS)
            return CG_FAIL(CLGEMM_UNSUPPORTED, "the ranges need more than %d kernels",
                           kernels->count);
        if (at < 0) {
            at = kernels->count++;
            kernels->names[at] = used->name;
            scheme->paths[at] = 0;
            witness.has_new_kernel = true;
        }
        has_new_path |= (used->paths & ~scheme->paths[at]) != 0;
        scheme->paths[at] |= used->paths;
    }
    scheme->workspace_bytes = cg_max(scheme->workspace_bytes, draft->workspace_bytes);
    scheme->most_launches = (int)cg_max(scheme->most_launches, draft->launch_count);
    if (draft->script.length > scheme->longest_script)
        scheme->longest_script = draft->script.length;
    if (!witness.has_new_kernel && !has_new_path) return CLGEMM_SUCCESS;
    if (scheme->witness_count == CG_MAX_WITNESSES)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the ranges need more than %d self-checks",
                       CG_MAX_WITNESSES);
    scheme->witnesses[scheme->witness_count++] = witness;
    return CLGEMM_SUCCESS;
}

// Adds whatever the cell's own recipe needs at these sizes.
static clgemm_status admit_own(cg_scheme *scheme, const cg_sizes *sizes) {
    const cg_recipe *recipe = &scheme->cells[cg_grid_cell_of(&scheme->grid, sizes)].recipe;
    CG_TRY(cg_grid_resize(&scheme->grid, &scheme->most, sizes, &scheme->draft.job.normal));
    CG_TRY(cg_draft_write(&scheme->draft, recipe));
    return admit(scheme, sizes, recipe);
}

static clgemm_status admit_spare(const cg_demand *demand, cg_scheme *scheme,
                                 const cg_sizes *sizes) {
    cg_offer exact;
    CG_TRY(cg_exact_offer(demand, &scheme->draft, sizes, &exact));
    int at = 0;
    while (at < scheme->spare_count && !cg_same_recipe(&scheme->spares[at], &exact.recipe)) at++;
    if (at == CG_MAX_SPARES) return refuse(scheme, sizes);
    if (at == scheme->spare_count) scheme->spares[scheme->spare_count++] = exact.recipe;
    CG_TRY(cg_draft_write(&scheme->draft, &scheme->spares[at]));
    return admit(scheme, sizes, &scheme->spares[at]);
}

// Makes sure that the sizes are served, with a further kernel if need be, and leaves their draft.
static clgemm_status cover(const cg_demand *demand, cg_scheme *scheme, const cg_sizes *sizes) {
    const cg_recipe *recipe = NULL;
    clgemm_status status = draft_nearby(scheme, sizes, &recipe);
    if (status == CLGEMM_SUCCESS) return admit(scheme, sizes, recipe);
    if (status == CLGEMM_UNSUPPORTED) status = admit_own(scheme, sizes);
    return status == CLGEMM_UNSUPPORTED ? admit_spare(demand, scheme, sizes) : status;
}

static clgemm_status cover_every_size(const cg_demand *demand, cg_scheme *scheme) {
    int64_t count = scheme->grid.size_count;
    if (!scheme->starts) scheme->starts = calloc((size_t)count + 1, sizeof *scheme->starts);
    if (!scheme->starts) return CG_NO_MEMORY();
    for (int64_t number = 0; number < count; number++) {
        cg_sizes sizes = cg_grid_sizes_at(&scheme->grid, number);
        CG_TRY(cover(demand, scheme, &sizes));
        cg_text_append(&scheme->scripts, scheme->draft.script.data, scheme->draft.script.length);
        scheme->starts[number + 1] = scheme->scripts.length;
    }
    return cg_text_status(&scheme->scripts);
}

// Sizes that have been covered, and a digest of the programs that serve them.
typedef struct {
    cg_sizes sizes;
    uint64_t programs;
} point;

static clgemm_status cover_point(const cg_demand *demand, cg_scheme *scheme, point *p) {
    CG_TRY(cover(demand, scheme, &p->sizes));
    p->programs = 0;
    for (int i = 0; i < scheme->draft.kernel_count; i++)
        p->programs += scheme->draft.kernels[i].name.program;
    return CLGEMM_SUCCESS;
}

// Programs change at thresholds, such as the depth from which sums go in chunks. Bisection finds
// any program that lies between those of two points.
static clgemm_status cover_between(const cg_demand *demand, cg_scheme *scheme, point low,
                                   point top) {
    if (low.programs == top.programs) return CLGEMM_SUCCESS;
    point middle = low;
    for (int size = 0; size < CG_SIZES; size++) {
        int64_t step = scheme->grid.ranges[size].step;
        middle.sizes.of[size] += (top.sizes.of[size] - low.sizes.of[size]) / step / 2 * step;
    }
    if (cg_same_sizes(&middle.sizes, &low.sizes)) return CLGEMM_SUCCESS;
    CG_TRY(cover_point(demand, scheme, &middle));
    CG_TRY(cover_between(demand, scheme, low, middle));
    return cover_between(demand, scheme, middle, top);
}

static clgemm_status cover_corners(const cg_demand *demand, cg_scheme *scheme, int cell) {
    cg_cell bounds = cg_grid_cell(&scheme->grid, cell);
    point top = {.sizes = bounds.top};
    CG_TRY(cover_point(demand, scheme, &top));
    unsigned wide = 0; // a bit for each size that has more than one value in the cell
    for (int size = 0; size < CG_SIZES; size++)
        wide |= (unsigned)(bounds.low.of[size] < bounds.top.of[size]) << size;
    for (unsigned lowered = wide; lowered; lowered = (lowered - 1) & wide) {
        point corner = top;
        for (int size = 0; size < CG_SIZES; size++)
            if (lowered >> size & 1) corner.sizes.of[size] = bounds.low.of[size];
        CG_TRY(cover_point(demand, scheme, &corner));
        CG_TRY(cover_between(demand, scheme, corner, top));
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status choose_cells(const cg_demand *demand, cg_scheme *scheme) {
    cg_offers *offers = calloc(1, sizeof *offers);
    if (!offers) return CG_NO_MEMORY();
    clgemm_status status = cg_gather_offers(demand, &scheme->draft, offers);
    if (status == CLGEMM_SUCCESS) cg_choose_offers(&scheme->grid, offers, scheme->cells);
    cg_offers_free(offers);
    free(offers);
    return status;
}

static clgemm_status cover_grid(const cg_demand *demand, cg_scheme *scheme) {
    for (int cell = scheme->grid.cell_count - 1; cell >= 0; cell--) {
        cg_cell bounds = cg_grid_cell(&scheme->grid, cell);
        CG_TRY(admit_own(scheme, &bounds.top));
    }
    if (demand->tries_every_size) return cover_every_size(demand, scheme);
    for (int cell = 0; cell < scheme->grid.cell_count; cell++)
        CG_TRY(cover_corners(demand, scheme, cell));
    return CLGEMM_SUCCESS;
}

clgemm_status cg_scheme_make(const cg_demand *demand, cg_scheme *scheme) {
    scheme->spare_count = scheme->kernels.count = scheme->witness_count = scheme->most_launches = 0;
    scheme->workspace_bytes = 0;
    scheme->scripts.length = 0;
    CG_TRY(choose_cells(demand, scheme));
    scheme->draft.finds_paths = true;
    clgemm_status status = cover_grid(demand, scheme);
    scheme->draft.finds_paths = false;
    return status;
}

int cg_scheme_program_count(const cg_scheme *scheme) {
    const cg_kernel_name *names = scheme->kernels.names;
    int count = 0;
    for (int i = 0; i < scheme->kernels.count; i++) {
        int first = 0;
        while (names[first].program != names[i].program) first++;
        count += first == i;
    }
    return count;
}
