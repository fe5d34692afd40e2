// Plans for ranges. The caller's plan describes the greatest sizes. Each call is checked and
// launched by a second plan, whose needs and launches are first set to the call's sizes.
#include "runtime/ranges/recent.h"
#include "runtime/ranges/witnesses.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cg_sizer sizer; // first, so that a pointer to it is one to the whole
    cg_facts facts; // the plan may outlive its context
    cg_scheme scheme;
    cg_recent recent; // if the scheme has too many sizes for a table
    clgemm_plan *fitted;
    bool has_sizes;
    cg_sizes sizes; // to which `fitted` is set
} ranged;

static clgemm_status find_script(ranged *r, const cg_sizes *sizes, cg_script *script) {
    cg_scheme *scheme = &r->scheme;
    if (scheme->starts) {
        const size_t *start = &scheme->starts[cg_grid_number_of(&scheme->grid, sizes)];
        *script = (cg_script){scheme->scripts.data + start[0], start[1] - start[0]};
        return CLGEMM_SUCCESS;
    }
    if (cg_recent_find(&r->recent, sizes, script)) return CLGEMM_SUCCESS;
    const cg_recipe *recipe = NULL;
    CG_TRY(cg_scheme_draft(scheme, sizes, &recipe));
    *script = (cg_script){scheme->draft.script.data, scheme->draft.script.length};
    cg_recent_add(&r->recent, sizes, *script);
    return CLGEMM_SUCCESS;
}

static clgemm_status fit(cg_sizer *sizer, const clgemm_arg *args, size_t arg_count,
                         const clgemm_plan **fitted) {
    ranged *r = (ranged *)sizer;
    cg_sizes sizes = cg_grid_most(&r->scheme.grid);
    for (const clgemm_arg *arg = args; arg && arg < args + arg_count; arg++) {
        if (!cg_is_size(arg->role)) continue;
        if (arg->memory != CLGEMM_MEMORY_INTEGER)
            return CG_INVALID("%s must be bound to an integer",
                              clgemm_role_name((clgemm_role)arg->role));
        sizes.of[arg->role - CLGEMM_SIZE_BATCH] = (int64_t)arg->value.integer;
    }
    *fitted = r->fitted;
    if (r->has_sizes && cg_same_sizes(&sizes, &r->sizes)) return CLGEMM_SUCCESS;
    CG_TRY(cg_grid_check(&r->scheme.grid, &sizes));
    r->has_sizes = false;
    cg_script script;
    CG_TRY(find_script(r, &sizes, &script));
    cg_script_load(script, &r->scheme.kernels, r->fitted);
    r->has_sizes = true;
    r->sizes = sizes;
    return CLGEMM_SUCCESS;
}

static void destroy(cg_sizer *sizer) {
    ranged *r = (ranged *)sizer;
    if (r->fitted) r->fitted->launch_count = 0; // they own nothing
    clgemm_plan_destroy(r->fitted);
    cg_release_kernels(&r->scheme.kernels);
    cg_scheme_free(&r->scheme);
    cg_recent_free(&r->recent);
    free(r);
}

// Bars an entry that fails, and starts again without it. `fallback` gets the first such failure.
static clgemm_status build_what_works(clgemm_context *context, const cg_job *most,
                                      cg_scheme *scheme, cg_text *fallback, clgemm_plan **plan) {
    cg_demand demand = cg_demand_of(context, most, scheme);
    for (;;) {
        clgemm_status status = cg_scheme_make(&demand, scheme);
        if (status == CLGEMM_UNSUPPORTED && demand.barred_count)
            return CG_FAIL(CLGEMM_BUILD_FAILED, "%s", cg_text_string(fallback));
        CG_TRY(status);
        const cg_recipe *culprit = NULL;
        status = cg_build_witnesses(context, most, scheme, plan, &culprit);
        if (status == CLGEMM_SUCCESS || status == CLGEMM_OUT_OF_MEMORY ||
            !most->options.allows_fallback || demand.barred_count == CG_MAX_BARRED)
            return status;
        if (!demand.barred_count) cg_text_add(fallback, cg_error_message());
        CG_TRY(cg_text_status(fallback));
        memcpy(demand.barred[demand.barred_count++], culprit->entry, sizeof culprit->entry);
    }
}

// A line for each run of cells along one size that share a recipe.
static void log_scheme(const cg_scheme *scheme) {
    const cg_grid *grid = &scheme->grid;
    int along = 0;
    while (along + 1 < CG_SIZES && grid->ranges[along].count == 1) along++;
    cg_text lines = {0};
    cg_text_add(&lines, "clgemm: problem=\"");
    cg_problem_print(&scheme->most, &lines);
    cg_text_format(&lines, "\" programs=%d workspace=%zu\n", cg_scheme_program_count(scheme),
                   (size_t)scheme->workspace_bytes);
    for (int cell = 0; cell < grid->cell_count; cell++) {
        const cg_recipe *recipe = &scheme->cells[cell].recipe;
        cg_cell run = cg_grid_cell(grid, cell);
        while (cg_grid_neighbour(grid, cell, along, 1) >= 0 &&
               cg_same_recipe(&scheme->cells[cell + 1].recipe, recipe))
            run.top = cg_grid_cell(grid, ++cell).top;
        cg_text_add(&lines, "clgemm:  ");
        cg_grid_print(grid, &run, &lines);
        cg_text_add(&lines, " recipe=\"");
        cg_text printed = {0};
        cg_recipe_print(recipe, &printed);
        cg_text_format(&lines, "%s\"\n", cg_text_string(&printed));
        cg_text_free(&printed);
    }
    if (!lines.failed) fputs(lines.data, stderr);
    cg_text_free(&lines);
}

// The caller destroys the plan, whatever the status.
static clgemm_status fill(clgemm_context *context, const cg_job *most, ranged *r,
                          clgemm_plan **plan) {
    cg_scheme *scheme = &r->scheme;
    CG_TRY(cg_plan_begin(&context->device, &most->normal, most->tasks.items, false, &r->fitted));
    scheme->draft.plan = r->fitted;
    cg_text fallback = {0};
    clgemm_status status = build_what_works(context, most, scheme, &fallback, plan);
    if (status != CLGEMM_SUCCESS) cg_text_free(&fallback);
    CG_TRY(status);
    (*plan)->fallback = fallback;
    (*plan)->workspace_limit = most->request.workspace_limit;
    cg_plan_reserve(*plan, scheme->workspace_bytes);
    cg_plan_reserve(r->fitted, scheme->workspace_bytes);
    r->fitted->takes_sizes = true;
    r->fitted->launches = calloc((size_t)scheme->most_launches, sizeof(cg_launch));
    if (!r->fitted->launches) return CG_NO_MEMORY();
    if (!scheme->starts) CG_TRY(cg_recent_begin(&r->recent, scheme->longest_script));
    r->facts = context->device.facts;
    scheme->draft.job.request.facts = &r->facts;
    if (context->verbose) log_scheme(scheme);
    return CLGEMM_SUCCESS;
}

static clgemm_status plan_ranges(clgemm_context *context, const cg_job *most,
                                 const clgemm_range *ranges, int range_count, clgemm_plan **plan) {
    ranged *r = calloc(1, sizeof *r);
    if (!r) return CG_NO_MEMORY();
    r->sizer = (cg_sizer){fit, destroy};
    clgemm_plan *made = NULL;
    clgemm_status status = cg_scheme_begin(most, ranges, range_count, &r->scheme);
    if (status == CLGEMM_SUCCESS) status = fill(context, most, r, &made);
    if (status != CLGEMM_SUCCESS) {
        clgemm_plan_destroy(made);
        destroy(&r->sizer);
        return status;
    }
    made->sizer = &r->sizer;
    *plan = made;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_plan_create_for_ranges(clgemm_context *context, const clgemm_problem *problem,
                                            const clgemm_range *ranges, int range_count,
                                            const clgemm_options *options, clgemm_plan **plan) {
    CG_REQUIRE(plan);
    if (range_count < 0) return CG_INVALID("the number of ranges is %d", range_count);
    if (range_count) CG_REQUIRE(ranges);
    cg_job most;
    CG_TRY(cg_job_begin(context, problem, options, &most));
    clgemm_status status = plan_ranges(context, &most, ranges, range_count, plan);
    cg_job_end(&most);
    return status;
}
