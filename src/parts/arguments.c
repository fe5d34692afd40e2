// Sizes and strides are arguments, so that a new shape rarely needs a new program. Each value is
// declared, assigned to its place in the kernel's Call, and stored for the host, all at once.
#include "emit/emitter.h"
#include "parts/tensor_map.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const cg_emitter *emitter;
    cg_text fields, assignments, parameters, names, entering;
    int field_count;
    int phase, phase_values; // whose values are being bound, or CG_UNUSED; how many so far
    char place[64];          // of the next value, as a member of Call
} binder;

static binder *at(binder *b, const char *format, ...) CG_PRINTF(2);
static binder *at(binder *b, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(b->place, sizeof b->place, format, args);
    va_end(args);
    return b;
}

// Declares a field and stores its value at its natural alignment, which is how OpenCL lays it out.
static int add_field(binder *b, const char *type, const void *value, int bytes) {
    cg_step *step = b->emitter->step;
    int offset = (int)cg_round_up(step->arguments.value_bytes, bytes);
    memcpy(step->values + offset, value, (size_t)bytes);
    step->arguments.value_bytes = offset + bytes;
    cg_text_format(&b->fields, "    %s v%d;\n", type, b->field_count++);
    return offset;
}

static int bind_value(binder *b, const char *member, const char *type, const void *value,
                      int bytes) {
    if (b->phase == 0)
        cg_text_format(&b->entering, "    call->%s%s = phase_value(call, phase, %d);\n", b->place,
                       member, b->phase_values);
    if (b->phase == CG_UNUSED)
        cg_text_format(&b->assignments, "    call->%s%s", b->place, member);
    else
        cg_text_format(&b->assignments, "    call->phases[%d][%d]", b->phase, b->phase_values++);
    cg_text_format(&b->assignments, " = in.v%d;\n", b->field_count);
    return add_field(b, type, value, bytes);
}

static void bind_literal(binder *b, int64_t value) {
    cg_text_format(&b->assignments, "    call->%s = %" PRId64 ";\n", b->place, value);
}

static void bind_int(binder *b, int64_t value) {
    int32_t narrow = (int32_t)value;
    bind_value(b, "", "int", &narrow, sizeof narrow);
}

static int bind_long(binder *b, int64_t value) {
    return bind_value(b, "", "long", &value, sizeof value);
}

static void bind_offset(binder *b, int64_t value) {
    if (b->emitter->wide_offsets)
        bind_long(b, value);
    else
        bind_int(b, value);
}

// A value that is compiled in where it is `telling`, unless the program is to serve any geometry.
static void bind_layout(binder *b, int64_t value, bool telling) {
    (telling && !b->emitter->contraction->is_open ? bind_literal : bind_offset)(b, value);
}

// Strides of 0 and 1 describe a layout, not a size, and the compiler gains from knowing them.
static void bind_stride(binder *b, int64_t value) {
    bind_layout(b, value, value == 0 || value == 1);
}

static int bind_real(binder *b, double value) {
    float single = (float)value;
    if (b->emitter->step->arguments.scalars_are_double)
        return bind_value(b, "", "double", &value, sizeof value);
    return bind_value(b, "", "float", &single, sizeof single);
}

// Granlund and Montgomery's round-up method, with the multiplier's 33rd bit left implicit.
static void bind_divisor(binder *b, int64_t divisor) {
    uint32_t value = (uint32_t)cg_min(cg_max(divisor, 1), INT32_MAX);
    uint32_t shift = 0;
    while ((uint64_t)1 << shift < value) shift++;
    uint32_t magic = (uint32_t)(((((uint64_t)1 << shift) - value) << 32) / value + 1);
    bind_value(b, ".value", "uint", &value, sizeof value);
    bind_value(b, ".magic", "uint", &magic, sizeof magic);
    bind_value(b, ".shift", "uint", &shift, sizeof shift);
}

static void bind_buffer(binder *b, const char *name, int role, int64_t base) {
    cg_arguments *arguments = &b->emitter->step->arguments;
    cg_text_format(&b->parameters, "global uchar *%s_buffer, ", name);
    cg_text_format(&b->names, "%s_buffer, ", name);
    cg_text_format(&b->assignments, "    call->%s = %s_buffer + in.v%d;\n", b->place, name,
                   b->field_count);
    arguments->buffers[arguments->buffer_count++] =
        (cg_buffer_argument){role, add_field(b, "long", &base, sizeof base), base};
}

static void bind_strides(binder *b, int slot, int axis, const char *member) {
    const cg_contraction *contraction = b->emitter->contraction;
    for (int d = 0; d < cg_strides_needed(contraction, slot, axis); d++)
        bind_stride(at(b, "%s_tensor.%s[%d]", cg_slot_name(slot), member, d),
                    contraction->operands[slot].stride[axis][d]);
    if (contraction->operands[slot].block[axis] > 1)
        bind_divisor(at(b, "%s_tensor.%s_block", cg_slot_name(slot), member),
                     contraction->operands[slot].block[axis]);
}

static void bind_tensor(binder *b, int slot) {
    const cg_operand *operand = &b->emitter->contraction->operands[slot];
    const char *name = cg_slot_name(slot);
    bind_buffer(at(b, "%s_tensor.data", name), name, operand->role, operand->base);
    bind_layout(at(b, "%s_tensor.origin", name), operand->origin, operand->origin == 0);
    bind_strides(b, slot, CG_BATCH, "batch");
    bind_strides(b, slot, cg_row_axis(slot), "row");
    bind_strides(b, slot, cg_col_axis(b->emitter, slot), "col");
    if (operand->window_count ||
        (slot <= CLGEMM_B && b->emitter->design->recipe.loop == CG_LOOP_PACKED))
        bind_offset(at(b, "%s_tensor.extent", name), operand->extent);
    for (int w = 0; w < operand->window_count; w++) {
        const cg_window *window = &operand->windows[w];
        bind_layout(at(b, "%s_tensor.windows[%d].row_dim", name, w), window->dim[0], true);
        bind_layout(at(b, "%s_tensor.windows[%d].col_dim", name, w), window->dim[1], true);
        bind_int(at(b, "%s_tensor.windows[%d].row_step", name, w), window->step[0]);
        bind_int(at(b, "%s_tensor.windows[%d].col_step", name, w), window->step[1]);
        bind_int(at(b, "%s_tensor.windows[%d].origin", name, w), window->origin);
        bind_int(at(b, "%s_tensor.windows[%d].limit", name, w), window->limit);
    }
}

static void bind_axis(binder *b, const char *name, const cg_axis *axis) {
    bind_int(at(b, "%s.length", name), axis->length);
    for (int d = 0; d + 1 < axis->dims; d++)
        bind_divisor(at(b, "%s.size[%d]", name, d), axis->size[d]);
}

static void bind_phase(binder *b, int number) {
    cg_contraction phase = b->emitter->contraction->phases[number];
    cg_see_as(&b->emitter->design->recipe, &phase);
    b->phase = number;
    b->phase_values = 0;
    bind_axis(b, "k", &phase.axes[CG_K]);
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        const cg_operand *operand = &phase.operands[slot];
        const char *name = cg_slot_name(slot);
        if (operand->type) bind_offset(at(b, "%s_tensor.origin", name), operand->origin);
        for (int w = 0; w < operand->window_count; w++)
            bind_int(at(b, "%s_tensor.windows[%d].origin", name, w), operand->windows[w].origin);
    }
    b->phase = CG_UNUSED;
}

static void bind_totals(binder *b, int input) {
    enum { WIDEST_VECTOR = 32 };
    const cg_design *design = b->emitter->design;
    const char *name = cg_slot_name(input);
    int parts = cg_parts_of_totals(design, input);
    int64_t depth = cg_ceil_div(b->emitter->contraction->axes[CG_K].length, parts);
    bind_int(at(b, "%s_totals.ways", name), design->totals[input].ways);
    bind_int(at(b, "%s_totals.depth", name), cg_round_up(depth, WIDEST_VECTOR));
    if (design->recipe.finish != CG_FINISH_STEP) {
        bind_literal(at(b, "%s_totals.parts", name), 1);
        return;
    }
    bind_int(at(b, "%s_totals.parts", name), parts);
    bind_buffer(at(b, "%s_totals.partials", name), input == CLGEMM_A ? "a_totals" : "b_totals",
                CLGEMM_WORKSPACE, design->workspace.totals[input]);
}

static void bind_strips(binder *b) {
    const cg_strips *strips = &b->emitter->design->strips;
    const int64_t *sizes = b->emitter->contraction->axes[strips->axis].size;
    bind_int(at(b, "strips.count"), strips->count);
    bind_int(at(b, "strips.height"), sizes[1]);
    bind_divisor(at(b, "strips.width"), sizes[0]);
    bind_divisor(at(b, "strips.per_image"), cg_ceil_div(sizes[1], strips->pixels));
}

static void bind_schedule(binder *b) {
    const cg_design *design = b->emitter->design;
    const cg_schedule *schedule = &design->schedule;
    int64_t band = cg_min(design->recipe.band, schedule->tiles_m);
    bind_int(at(b, "schedule.tiles_m"), schedule->tiles_m);
    bind_divisor(at(b, "schedule.tiles_n"), schedule->tiles_n);
    bind_divisor(at(b, "schedule.per_batch"), schedule->tiles_m * schedule->tiles_n);
    bind_int(at(b, "schedule.tiles"), schedule->tiles);
    bind_int(at(b, "schedule.steps"), schedule->steps);
    if (design->recipe.order == CG_ORDER_BANDED || design->recipe.order == CG_ORDER_SNAKE) {
        bind_divisor(at(b, "schedule.band"), band);
        bind_divisor(at(b, "schedule.last_band"), schedule->tiles_m % band);
        bind_divisor(at(b, "schedule.per_band"), band * schedule->tiles_n);
    }
    int phases = b->emitter->contraction->phase_count;
    if (phases) bind_divisor(at(b, "schedule.per_phase"), schedule->tiles / phases);
    if (design->strips.pixels) bind_strips(b);
    if (!cg_is_split(design)) return;
    bind_int(at(b, "schedule.whole"), schedule->whole);
    bind_int(at(b, "schedule.workers"), schedule->workers);
    bind_int(at(b, "schedule.slot_skew"), design->recipe.schedule == CG_SCHEDULE_STREAM);
    if (design->recipe.finish == CG_FINISH_STEP)
        bind_int(at(b, "schedule.join_ways"), schedule->join_ways);
    bind_divisor(at(b, "schedule.span"), schedule->span);
    bind_divisor(at(b, "schedule.share"), schedule->share);
}

// The copy engine reads the maps where they lie, at the start of the values. Gives their alignment.
static int add_tensor_maps(binder *b) {
    const cg_emitter *emitter = b->emitter;
    cg_arguments *arguments = &emitter->step->arguments;
    for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++) {
        if (!cg_has_tensor_map(emitter->design, slot)) continue;
        const char *name = cg_slot_name(slot);
        cg_tensor_map map = cg_tensor_map_of(emitter, slot);
        cg_text_format(emitter->source, "#define %s_MAP %d\n", cg_in_capitals(name).text,
                       arguments->value_bytes);
        cg_text_format(&b->fields, "    uint %s_map[%d] __attribute__((aligned(%d)));\n", name,
                       CG_COUNT(map.words), CG_TENSOR_MAP_ALIGNMENT);
        memcpy(emitter->step->values + arguments->value_bytes, &map, sizeof map);
        arguments->value_bytes += (int)sizeof map;
    }
    return arguments->value_bytes ? CG_TENSOR_MAP_ALIGNMENT : 1;
}

static void bind_workspace(binder *b) {
    const cg_design *design = b->emitter->design;
    if (!cg_is_split(design) || design->recipe.finish == CG_FINISH_ATOMIC) return;
    bind_buffer(at(b, "partials"), "partials", CLGEMM_WORKSPACE, design->workspace.partials);
    if (design->recipe.finish != CG_FINISH_LAST) return;
    bind_buffer(at(b, "counters"), "counters", CLGEMM_WORKSPACE, design->workspace.counters);
    b->emitter->step->arguments.scalar_at[CG_TOKEN] = bind_long(at(b, "token"), 0);
}

static void bind_epilogue(binder *b) {
    const cg_contraction *contraction = b->emitter->contraction;
    const cg_epilogue *epilogue = &contraction->epilogue;
    int *scalar_at = b->emitter->step->arguments.scalar_at;
    if (cg_is_all_integer(contraction)) {
        bind_literal(at(b, "alpha"), (int64_t)epilogue->alpha);
        bind_literal(at(b, "beta"), (int64_t)epilogue->beta);
    } else {
        scalar_at[CG_ALPHA] = bind_real(at(b, "alpha"), epilogue->alpha);
        scalar_at[CG_BETA] = bind_real(at(b, "beta"), epilogue->beta);
    }
    if (epilogue->rounding == CLGEMM_ROUND_STOCHASTIC)
        scalar_at[CG_SEED] = bind_long(at(b, "seed"), (int64_t)epilogue->seed);
    for (int i = 0; i < epilogue->post_count; i++) {
        int used = cg_post_op_parameters(epilogue->post[i].op);
        if (used > 0) bind_real(at(b, "post_p[%d]", i), epilogue->post[i].p);
        if (used > 1) bind_real(at(b, "post_q[%d]", i), epilogue->post[i].q);
    }
}

void cg_write_signature(const cg_emitter *emitter) {
    cg_arguments *arguments = &emitter->step->arguments;
    *arguments = (cg_arguments){.scalars_are_double = cg_uses_f64(emitter->contraction)};
    for (int i = 0; i < CG_SCALARS; i++) arguments->scalar_at[i] = CG_UNUSED;
    binder b = {.emitter = emitter, .phase = CG_UNUSED};
    int64_t alignment = cg_max(add_tensor_maps(&b), sizeof(int64_t));
    for (int i = 0; i < CG_AXES; i++)
        bind_axis(&b, cg_axis_names[i], &emitter->contraction->axes[i]);
    for (int i = 0; i < emitter->contraction->phase_count; i++) bind_phase(&b, i);
    if (emitter->design->recipe.loop != CG_LOOP_PLAIN) bind_schedule(&b);
    if (emitter->design->schedule.chunk)
        bind_int(at(&b, "schedule.chunk"), emitter->design->schedule.chunk);
    if (!emitter->is_pack) bind_epilogue(&b);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (cg_has(emitter->contraction, slot)) bind_tensor(&b, slot);
    bind_workspace(&b);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_has(emitter->contraction, cg_sums_of(input))) bind_totals(&b, input);
    if (emitter->design->recipe.swap == CG_SWAP_GROUPS)
        bind_stride(at(&b, "channel_stride"),
                    emitter->contraction->operands[CLGEMM_A].stride[CG_N][0]);
    // Drivers disagree on whether a struct's size includes the padding at its end, so it has none.
    if (arguments->value_bytes % (int)sizeof(int64_t))
        add_field(&b, "int", &(int32_t){0}, sizeof(int32_t));
    arguments->value_bytes = (int)cg_round_up(arguments->value_bytes, alignment);
    if (alignment == CG_TENSOR_MAP_ALIGNMENT)
        cg_text_format(emitter->source, "#define VALUES_IN_PTX \"clgemm_main_param_%d\"\n",
                       arguments->buffer_count);

    cg_text_format(emitter->source,
                   "\ntypedef struct {\n%s} Values;\n\n"
                   "#define KERNEL_PARAMETERS %sconst Values in\n"
                   "#define KERNEL_ARGUMENTS %sin\n\n"
                   "// False in the trial launch that follows a build, whose values are all zero.\n"
                   "INLINE bool bind_call(Call *call, KERNEL_PARAMETERS) {\n%s"
                   "    return call->batch.length > 0;\n}\n\n"
                   "INLINE void enter_phase(Call *call, int phase) {\n%s}\n",
                   cg_text_string(&b.fields), cg_text_string(&b.parameters),
                   cg_text_string(&b.names), cg_text_string(&b.assignments),
                   cg_text_string(&b.entering));
    cg_text *pieces[] = {&b.fields, &b.assignments, &b.parameters, &b.names, &b.entering};
    for (int i = 0; i < CG_COUNT(pieces); i++) {
        emitter->source->failed |= pieces[i]->failed;
        cg_text_free(pieces[i]);
    }
}

// What follows bounds what the functions above bind, without a design and far more quickly.
enum { INT_BYTES = 4, LONG_BYTES = 8, DIVISOR_BYTES = 3 * INT_BYTES };

static int axis_bytes(const cg_axis *axis) {
    return INT_BYTES + DIVISOR_BYTES * (int)cg_max(axis->dims - 1, 0);
}

// With its entries in the table of phases.
static int most_tensor_bytes(const cg_contraction *joint, int slot, int offset_bytes) {
    const cg_operand *operand = &joint->operands[slot];
    int offsets = 2 + 2 * operand->window_count + joint->phase_count;
    int bytes = 2 * LONG_BYTES + (4 + joint->phase_count) * operand->window_count * INT_BYTES;
    for (int axis = 0; axis < CG_AXES; axis++) {
        offsets += cg_strides_needed(joint, slot, axis);
        if (operand->block[axis] > 1) bytes += DIVISOR_BYTES;
    }
    int padding = INT_BYTES * (offset_bytes == LONG_BYTES ? 1 + joint->phase_count : 1);
    return bytes + offsets * offset_bytes + padding;
}

bool cg_phase_arguments_fit(const cg_facts *facts, const cg_contraction *joint) {
    enum { PROMISED_BYTES = 1024, NVIDIA_BYTES = 4096, TENSOR_MAPS = 3 };
    enum { SCHEDULE_BYTES = 4 * INT_BYTES + 6 * DIVISOR_BYTES };
    int offset_bytes = cg_needs_wide_offsets(joint) ? LONG_BYTES : INT_BYTES;
    int bytes = SCHEDULE_BYTES + (4 + 2 * joint->epilogue.post_count) * LONG_BYTES +
                joint->phase_count * axis_bytes(&joint->axes[CG_K]);
    for (int axis = 0; axis < CG_AXES; axis++) bytes += axis_bytes(&joint->axes[axis]);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (cg_has(joint, slot)) bytes += most_tensor_bytes(joint, slot, offset_bytes);
    if (!cg_can(facts, CG_HAS_PTX)) return bytes <= PROMISED_BYTES;
    return bytes + TENSOR_MAPS * (int)sizeof(cg_tensor_map) <= NVIDIA_BYTES;
}
