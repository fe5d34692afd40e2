// The launches that carry out a design.
#include "emit/emitter.h"
#include "emit/reach.h"

#include <stdio.h>
#include <string.h>

enum { PACK_ITEMS = 128 };

// Offsets into the padding must fit too, though nothing is read there.
bool cg_needs_wide_offsets(const cg_contraction *contraction) {
    for (const cg_operand *operand = contraction->operands;
         operand < contraction->operands + CG_SLOTS; operand++) {
        if (!operand->type) continue;
        double reach = (double)cg_max(operand->origin, -operand->origin);
        if (contraction->phase_count) reach += (double)operand->extent; // the others' origins
        for (int axis = 0; axis < CG_AXES; axis++)
            for (int d = 0; d < contraction->axes[axis].dims; d++)
                reach +=
                    (double)cg_max(operand->stride[axis][d], -operand->stride[axis][d]) *
                    (double)(contraction->axes[axis].size[d] +
                             (axis == CG_K && d + 1 == contraction->axes[axis].dims ? 4096 : 0));
        if (reach >= INT32_MAX) return true;
    }
    return false;
}

void cg_add_build_option(cg_step *step, const char *option) {
    size_t used = strlen(step->options);
    snprintf(step->options + used, sizeof step->options - used, "%s%s", used ? " " : "", option);
}

static cg_emitter begin_step(const cg_facts *facts, const cg_contraction *contraction,
                             const cg_design *design, cg_steps *steps) {
    cg_step *step = &steps->steps[steps->count++];
    memset(step, 0, sizeof *step);
    step->kernel = "clgemm_main";
    cg_add_build_option(step, "-w"); // some compilers count their warnings on standard error
    step->groups = (size_t)design->schedule.groups;
    step->items = (size_t)design->items;
    step->wide_offsets =
        cg_needs_wide_offsets(contraction) || (steps->wide_steps >> (steps->count - 1) & 1);
    return (cg_emitter){.facts = facts,
                        .contraction = contraction,
                        .design = design,
                        .wide_offsets = step->wide_offsets,
                        .step = step,
                        .source = &step->source};
}

static clgemm_status add_kernel(const cg_facts *facts, const cg_contraction *contraction,
                                const cg_design *design, cg_steps *steps) {
    cg_emitter emitter = begin_step(facts, contraction, design, steps);
    cg_step *step = emitter.step;
    step->resident = design->recipe.resident;
    step->needs_sm90a = design->recipe.loop == CG_LOOP_SPECIALISED;
    if (cg_can(facts, CG_HAS_PTX) && !step->needs_sm90a && design->recipe.loop != CG_LOOP_PLAIN) {
        char limit[40];
        snprintf(limit, sizeof limit, "-cl-nv-maxrregcount=%d", cg_register_limit(facts, design));
        cg_add_build_option(step, limit);
    }
    cg_write_prelude(&emitter);
    cg_write_parts(&emitter);
    return cg_text_status(&step->source);
}

// Writes lines of `pitch` elements: those of A, and then zeros.
static clgemm_status add_copy(const cg_facts *facts, const cg_contraction *copy, bool to_k_major,
                              int64_t pitch, cg_steps *steps) {
    bool from_k_major = cg_is_k_major(copy, CLGEMM_A);
    // A transposing work-item writes a whole sector of the cache, since its neighbours write far
    // away.
    int64_t line_bytes = cg_bytes_of(copy->operands[CLGEMM_A].type, pitch);
    int piece_bytes = cg_power_of_two_in(line_bytes, from_k_major == to_k_major ? 16 : 32);
    int64_t lines = copy->axes[to_k_major ? CG_M : CG_K].length;
    int64_t pieces = line_bytes / piece_bytes;
    if (cg_product(lines, pieces) > INT32_MAX)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the matrix is too large to pack");

    cg_design design = {.recipe = {.order = CG_ORDER_LINEAR},
                        .multiply = CG_MUL_F32,
                        .items = (int)cg_min(PACK_ITEMS, facts->max_group),
                        .routes = {{.k_major = from_k_major, .vector = 1}}};
    design.schedule.tiles_m = from_k_major == to_k_major ? lines : pieces;
    design.schedule.tiles_n = from_k_major == to_k_major ? pieces : lines;
    design.schedule.groups =
        cg_min(cg_ceil_div(lines * pieces * copy->axes[CG_BATCH].length, design.items),
               cg_min(cg_widest_grid(facts) / design.items, 1 << 22));
    steps->copies[steps->copy_count++] = (cg_copy){*copy, to_k_major, pitch};
    cg_emitter emitter = begin_step(facts, copy, &design, steps);
    emitter.is_pack = true;
    cg_write_prelude(&emitter);
    cg_define(&emitter, "PACK_K_MAJOR", to_k_major);
    cg_define(&emitter, "PACK_BYTES", piece_bytes);
    cg_write_parts(&emitter);
    return cg_text_status(emitter.source);
}

static clgemm_status add_packing(const cg_facts *facts, const cg_contraction *copy, bool to_k_major,
                                 cg_steps *steps) {
    int64_t length = copy->axes[to_k_major ? CG_K : CG_M].length;
    return add_copy(facts, copy, to_k_major, cg_packed_pitch(copy->operands[CLGEMM_A].type, length),
                    steps);
}

clgemm_status cg_emit_pack(const cg_facts *facts, const cg_contraction *copy, cg_steps *steps) {
    steps->count = steps->product = steps->copy_count = 0;
    steps->wide_steps = copy->wide_steps;
    CG_TRY(add_packing(facts, copy, true, steps));
    cg_extend_reach(facts, copy, 0, steps);
    return CLGEMM_SUCCESS;
}

// Adds the step that packs an input into the workspace, and makes the contraction read it there.
static clgemm_status pack_input(const cg_facts *facts, cg_contraction *contraction,
                                const cg_design *design, int input, cg_steps *steps) {
    bool k_major = design->routes[input].k_major;
    cg_operand packed = cg_packed_operand(contraction, input, k_major);
    packed.role = CLGEMM_WORKSPACE;
    packed.base = design->workspace.packed[input];

    cg_contraction copy = {0};
    memcpy(copy.axes, contraction->axes, sizeof copy.axes);
    copy.operands[input] = contraction->operands[input];
    copy.operands[CLGEMM_D] = packed;
    if (input == CLGEMM_B) cg_contraction_swap(&copy);
    cg_axis *batch = &copy.axes[CG_BATCH];
    for (int d = 0; d < batch->dims; d++) {
        if (packed.stride[CG_BATCH][d] != 0) continue;
        batch->length /= batch->size[d];
        batch->size[d] = 1;
    }
    contraction->operands[input] = packed;
    return add_packing(facts, &copy, k_major, steps);
}

// Likewise for an input whose channels are put last. `given` is the contraction before any swap.
static clgemm_status copy_channels(const cg_facts *facts, const cg_contraction *given,
                                   const cg_design *design, int input, cg_operand *seen,
                                   cg_steps *steps) {
    cg_contraction copy;
    cg_lower_channels_last(given, design->recipe.swap == CG_YES ? CLGEMM_B - input : input, &copy);
    cg_operand *to = &copy.operands[CLGEMM_D];
    seen->role = to->role;
    seen->base = to->base = design->workspace.packed[input];
    return add_copy(facts, &copy, true, to->stride[CG_M][0], steps);
}

// Parts that add themselves to D need it to hold beta * C + bias first: a product with no k.
static clgemm_status start_atomic_sums(const cg_facts *facts, cg_contraction *contraction,
                                       cg_steps *steps) {
    cg_contraction empty = *contraction;
    empty.axes[CG_K].length = 0;
    empty.operands[CLGEMM_A_SUMS].type = empty.operands[CLGEMM_B_SUMS].type = CLGEMM_NO_TYPE;
    cg_traits traits;
    cg_traits_of(&empty, &traits);
    cg_recipe plain = {.loop = CG_LOOP_PLAIN, .multiply = traits.multiplies};
    cg_design design;
    const char *reason = cg_design_kernel(facts, &traits, &plain, &design);
    if (!reason) reason = cg_design_schedule(facts, &traits, &design);
    if (reason) return CG_FAIL(CLGEMM_UNSUPPORTED, "cannot prepare D for atomic sums: %s", reason);
    contraction->operands[CLGEMM_C].type = contraction->operands[CLGEMM_BIAS].type = CLGEMM_NO_TYPE;
    return add_kernel(facts, &empty, &design, steps);
}

// The kernel that joins split sums is in the product's program, and takes the same arguments.
static clgemm_status add_join(const cg_facts *facts, const cg_design *design, cg_steps *steps) {
    const cg_step *product = &steps->steps[steps->product];
    cg_step *join = &steps->steps[steps->count++];
    *join = *product;
    join->source = (cg_text){0};
    cg_text_add(&join->source, product->source.data);
    join->kernel = "clgemm_join";
    join->items = (size_t)design->schedule.join_items;
    int64_t items = design->schedule.join_pieces * design->schedule.join_ways;
    join->groups = (size_t)cg_min(cg_ceil_div(items, design->schedule.join_items),
                                  cg_widest_grid(facts) / design->schedule.join_items);
    return cg_text_status(&join->source);
}

clgemm_status cg_emit(const cg_facts *facts, const cg_contraction *contraction,
                      const cg_design *design, cg_steps *steps) {
    steps->count = steps->copy_count = 0;
    steps->wide_steps = contraction->wide_steps;
    cg_contraction seen = *contraction;
    if (design->recipe.geometry == CG_GEOMETRY_OPEN) cg_open_geometry(&seen);
    cg_see_as(&design->recipe, &seen);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (cg_packs(&design->recipe, input))
            CG_TRY(pack_input(facts, &seen, design, input, steps));
        if (seen.operands[input].is_copy)
            CG_TRY(copy_channels(facts, contraction, design, input, &seen.operands[input], steps));
    }
    if (design->recipe.finish == CG_FINISH_ATOMIC && !seen.scatters)
        CG_TRY(start_atomic_sums(facts, &seen, steps));
    steps->product = steps->count;
    CG_TRY(add_kernel(facts, &seen, design, steps));
    if (design->recipe.finish == CG_FINISH_STEP) CG_TRY(add_join(facts, design, steps));
    cg_extend_reach(facts, contraction, design->workspace.size, steps);
    return CLGEMM_SUCCESS;
}

void cg_steps_free(cg_steps *steps) {
    for (int i = 0; i < steps->count; i++) cg_text_free(&steps->steps[i].source);
    steps->count = 0;
}
