#include "methods/emit.h"

#include "design/rewrite.h"
#include "emit/reach.h"
#include "ir/conversion.h"
#include "ir/zero_sums.h"
#include "methods/copy/copy.h"
#include "methods/design.h"
#include "methods/level3/level3.h"
#include "methods/plain/plain.h"
#include "parts/attention.h"

static clgemm_status append_packing(cg_builder *builder, const cg_contraction *copy,
                                    bool to_k_major) {
    int64_t length = copy->axes[to_k_major ? CG_K : CG_M].length;
    const cg_operand *to = &copy->operands[CLGEMM_D];
    int64_t pitch = to->padded ? cg_packed_pitch(to->type, length) : length;
    return cg_append_copy(builder, &(cg_copy){*copy, to_k_major, pitch});
}

// Appends the step that packs an input into the workspace, and makes the contraction read it there.
static clgemm_status pack_input(cg_builder *builder, cg_contraction *contraction,
                                const cg_design *design, int input) {
    bool k_major = design->routes[input].k_major;
    cg_operand packed = cg_packed_operand(contraction, input, k_major);
    packed.role = CLGEMM_WORKSPACE;
    packed.base = cg_ask_for_temporary(builder, design->routes[input].copy_bytes);

    cg_contraction copy;
    cg_begin_copy(contraction, input, &copy);
    copy.operands[CLGEMM_D] = packed;
    cg_orient_copy(input, &copy);
    contraction->operands[input] = packed;
    return append_packing(builder, &copy, k_major);
}

// Likewise for an input whose channels are put last. `given` is the contraction before any swap.
static clgemm_status copy_channels(cg_builder *builder, const cg_contraction *given,
                                   const cg_design *design, int input, cg_operand *seen) {
    cg_contraction copy;
    cg_lower_channels_last(given, cg_unswapped(&design->recipe, input), &copy);
    cg_operand *to = &copy.operands[CLGEMM_D];
    seen->role = to->role;
    seen->base = to->base = cg_ask_for_temporary(builder, design->routes[input].copy_bytes);
    return cg_append_copy(builder, &(cg_copy){copy, true, to->stride[CG_M][0]});
}

// And for one that is converted or transposed.
static clgemm_status convert_input(cg_builder *builder, const cg_contraction *given,
                                   const cg_design *design, int input, cg_operand *seen) {
    int own = cg_unswapped(&design->recipe, input);
    cg_contraction source = *given;
    if (design->recipe.zeros == CG_ZEROS_SUMS) cg_defer_zeros(&source);
    cg_contraction copy;
    cg_lower_conversion(&source, own, cg_conversion_of(&design->recipe, given, own), &copy);
    seen->base = copy.operands[CLGEMM_D].base =
        cg_ask_for_temporary(builder, design->routes[input].copy_bytes);
    return append_packing(builder, &copy, true);
}

static clgemm_status append_plain(cg_builder *builder, const cg_contraction *contraction,
                                  const char *purpose) {
    cg_traits traits;
    cg_traits_of(contraction, &traits);
    cg_recipe plain = {.method = &cg_plain_method, .multiply = traits.multiplies};
    cg_design design;
    const char *reason = cg_design_kernel(builder->facts, &traits, &plain, &design);
    if (!reason) reason = cg_design_schedule(builder->facts, &traits, &design);
    if (reason) return CG_FAIL(CLGEMM_UNSUPPORTED, "cannot %s: %s", purpose, reason);
    return cg_plain_method.emit(builder, contraction, &design);
}

// Appends the step that adds up an input's rows, for the other input's zero points.
static clgemm_status add_up(cg_builder *builder, cg_contraction *seen, int input) {
    cg_operand *totals = &seen->operands[cg_total_of(input)];
    totals->base = cg_ask_for_temporary(builder, cg_bytes_of(totals->type, totals->extent));
    cg_contraction lone;
    cg_lower_totals(seen, input, &lone);
    return append_plain(builder, &lone, "add up an input");
}

// And the one that gives a caller the sums of an input whose zero point is deferred.
static clgemm_status add_up_apart(cg_builder *builder, const cg_contraction *given,
                                  const cg_recipe *recipe, int input) {
    cg_contraction lone;
    cg_lower_sums_apart(given, cg_unswapped(recipe, input), &lone);
    return append_plain(builder, &lone, "add up an input");
}

// With finish=atomic, the parts add themselves to D, so it must first hold beta * C + bias. That is
// a product with no k. The real one then needs neither C nor the bias.
static clgemm_status prepare_d(cg_builder *builder, cg_contraction *contraction) {
    cg_contraction empty = *contraction;
    empty.axes[CG_K].length = 0;
    empty.operands[CLGEMM_A_SUMS].type = empty.operands[CLGEMM_B_SUMS].type = CLGEMM_NO_TYPE;
    contraction->operands[CLGEMM_C].type = contraction->operands[CLGEMM_BIAS].type = CLGEMM_NO_TYPE;
    return append_plain(builder, &empty, "prepare D for atomic sums");
}

static clgemm_status append_product(cg_builder *builder, const cg_contraction *contraction,
                                    const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_contraction seen = *contraction;
    if (recipe->geometry == CG_GEOMETRY_OPEN) cg_open_geometry(&seen);
    cg_see_as(recipe, &seen);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (cg_packs(recipe, input)) CG_TRY(pack_input(builder, &seen, design, input));
        if (seen.operands[input].is_copy)
            CG_TRY((recipe->channels == CG_CHANNELS_LAST ? copy_channels : convert_input)(
                builder, contraction, design, input, &seen.operands[input]));
    }
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (cg_has(&seen, cg_total_of(input))) CG_TRY(add_up(builder, &seen, input));
        if (seen.sums_apart[input]) CG_TRY(add_up_apart(builder, contraction, recipe, input));
    }
    if (recipe->finish == CG_FINISH_ATOMIC && !seen.scatters) CG_TRY(prepare_d(builder, &seen));
    return recipe->method->emit(builder, &seen, design);
}

// Only a contraction has steps that its method does not append itself.
static clgemm_status append_steps(const cg_facts *facts, const cg_contraction *contraction,
                                  const cg_design *design, cg_steps *steps) {
    cg_builder builder = {.facts = facts, .steps = steps, .wide_steps = contraction->wide_steps};
    int64_t counted = design ? design->workspace.size : 0;
    if (!design)
        CG_TRY(append_packing(&builder, contraction, true));
    else if (design->recipe.method->task == CG_TASK_CONTRACTION)
        CG_TRY(append_product(&builder, contraction, design));
    else
        CG_TRY(design->recipe.method->emit(&builder, contraction, design));
    if (builder.workspace_bytes > counted)
        return CG_FAIL(CLGEMM_BUILD_FAILED,
                       "its steps take more workspace than its design counted");
    cg_extend_reach(facts, contraction, counted, steps);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_emit_task(const cg_facts *facts, const cg_task *task, const cg_design *design,
                           cg_steps *steps) {
    if (design || task->kind == CG_TASK_COPY)
        return append_steps(facts, task->contraction, design, steps);
    CG_TRY(cg_append_level3(&(cg_builder){.facts = facts, .steps = steps}, task));
    cg_extend_reach(facts, task->contraction, 0, steps);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_emit(const cg_facts *facts, const cg_contraction *contraction,
                      const cg_design *design, cg_steps *steps) {
    *steps = (cg_steps){0};
    return append_steps(facts, contraction, design, steps);
}

static const char *design_contraction(const cg_facts *facts, const cg_contraction *contraction,
                                      const cg_recipe *whole, cg_design *design) {
    cg_contraction seen = *contraction;
    if (!cg_see_as(whole, &seen)) return "the problem has no need of the recipe's copies";
    cg_traits traits;
    cg_traits_of(&seen, &traits);
    const char *reason = cg_design_kernel(facts, &traits, whole, design);
    return reason ? reason : cg_design_schedule(facts, &traits, design);
}

static const char *design_attention(const cg_facts *facts, const cg_contraction *scores,
                                    const cg_recipe *whole, cg_design *design) {
    cg_traits traits = cg_attention_traits(scores);
    const char *reason = cg_design_attention(facts, &traits, whole, design);
    return reason ? reason : cg_design_schedule(facts, &traits, design);
}

const char *cg_design_task(const cg_facts *facts, const cg_task *task, const cg_recipe *whole,
                           cg_design *design) {
    static const char *(*const designers[CG_TASK_KINDS])(const cg_facts *, const cg_contraction *,
                                                         const cg_recipe *, cg_design *) = {
        [CG_TASK_CONTRACTION] = design_contraction,
        [CG_TASK_ATTENTION] = design_attention,
    };
    if (whole->method->task != task->kind) return "this loop runs another kind of task";
    return designers[task->kind](facts, task->contraction, whole, design);
}
