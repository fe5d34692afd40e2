#include "emit/emitter.h"

#include "base/embedded.h"

#include <inttypes.h>
#include <stdio.h>

// Kernels work out offsets into the padding and past the end of k, though they read nothing there.
bool cg_needs_wide_offsets(const cg_contraction *contraction) {
    enum { LONGEST_K_STEP = 4096 };
    for (const cg_operand *operand = contraction->operands;
         operand < contraction->operands + CG_KERNEL_SLOTS; operand++) {
        if (!operand->type) continue;
        double reach = (double)cg_max(operand->origin, -operand->origin);
        // Other phases have other origins, and an index may lead anywhere.
        if (contraction->phase_count || cg_has_lookup(operand)) reach += (double)operand->extent;
        for (int axis = 0; axis < CG_AXES; axis++) {
            const cg_axis *along = &contraction->axes[axis];
            for (int d = 0; d < along->dims; d++) {
                int overrun = axis == CG_K && d + 1 == along->dims ? LONGEST_K_STEP : 0;
                reach += (double)cg_max(operand->stride[axis][d], -operand->stride[axis][d]) *
                         (double)(along->size[d] + overrun);
            }
        }
        if (reach >= INT32_MAX) return true;
    }
    return false;
}

clgemm_status cg_begin_kernel(cg_builder *builder, const cg_contraction *contraction,
                              const cg_design *design, const cg_kernel *kernel,
                              cg_emitter *emitter) {
    int index = builder->steps->count;
    cg_step *step = NULL;
    CG_TRY(cg_append_step(builder, &step));
    step->kernel = "clgemm_main";
    cg_add_build_option(step, "-w"); // some compilers count their warnings on standard error
    step->groups = (size_t)cg_whole_grid(design);
    if (cg_is_cut(design))
        step->groups_in_launch =
            (size_t)cg_ceil_div(cg_whole_grid(design), design->recipe.launches);
    step->items = (size_t)design->items;
    step->occupancy = design->recipe.occupancy;
    step->needs_sm90a = kernel->needs_sm90a;
    step->takes_any_grid = kernel->takes_any_grid;
    step->wide_offsets =
        cg_needs_wide_offsets(contraction) || (builder->wide_steps & cg_step_bit(index));
    *emitter =
        (cg_emitter){builder->facts, contraction, design, kernel, builder, step, &step->source};
    return CLGEMM_SUCCESS;
}

// Writes the marker with which a compiler's messages name the file, and gives the file's text.
static const char *begin_file(const cg_emitter *emitter, bool is_own, const char *name) {
    if (emitter->source->is_digest) { // the names stand for the text
        if (is_own) cg_text_add(emitter->source, emitter->design->recipe.method->name);
        return name;
    }
    char path[96];
    if (is_own)
        snprintf(path, sizeof path, "cl/methods/%s/%s.cl", emitter->design->recipe.method->name,
                 name);
    else
        snprintf(path, sizeof path, "cl/parts/%s.cl", name);
    cg_text_format(emitter->source, "\n#line 1 \"%s\"\n", path);
    const char *text = cg_embedded_text(path);
    return text ? text : "#error this file is not in the library\n";
}

// In a draft, adds a slot and a word to the digest, which is far quicker than writing them out.
static bool is_mixed(const cg_emitter *emitter, int slot, const char *word) {
    if (!emitter->source->is_digest) return false;
    cg_text_mix(emitter->source, (uint64_t)slot);
    cg_text_add(emitter->source, word);
    return true;
}

static void add_for(const cg_emitter *emitter, int slot, const char *text) {
    if (is_mixed(emitter, slot, text)) return;
    char prefix[24];
    cg_text named = {0};
    snprintf(prefix, sizeof prefix, "%s_", cg_slot_name(slot));
    cg_text_replace(&named, text, "this_", prefix);
    cg_text_replace(emitter->source, cg_text_string(&named), "THIS_", cg_in_capitals(prefix).text);
    emitter->source->failed |= named.failed;
    cg_text_free(&named);
}

void cg_add_part(const cg_emitter *emitter, const char *part) {
    cg_text_add(emitter->source, begin_file(emitter, false, part));
}

void cg_add_own(const cg_emitter *emitter, const char *file) {
    cg_text_add(emitter->source, begin_file(emitter, true, file));
}

void cg_add_part_for(const cg_emitter *emitter, int slot, const char *part) {
    add_for(emitter, slot, begin_file(emitter, false, part));
}

void cg_add_own_for(const cg_emitter *emitter, int slot, const char *file) {
    add_for(emitter, slot, begin_file(emitter, true, file));
}

void cg_add_part_for_inputs(const cg_emitter *emitter, const char *part) {
    cg_add_part_for(emitter, CLGEMM_A, part);
    cg_add_part_for(emitter, CLGEMM_B, part);
}

cg_capitals cg_in_capitals(const char *name) {
    cg_capitals capitals = {{0}};
    for (size_t i = 0; name[i] && i + 1 < sizeof capitals.text; i++)
        capitals.text[i] = (char)(name[i] >= 'a' && name[i] <= 'z' ? name[i] - 'a' + 'A' : name[i]);
    return capitals;
}

void cg_define(const cg_emitter *emitter, const char *name, int64_t value) {
    if (is_mixed(emitter, CG_UNUSED, name))
        cg_text_mix(emitter->source, (uint64_t)value);
    else
        cg_text_format(emitter->source, "#define %s %" PRId64 "\n", name, value);
}

void cg_define_word(const cg_emitter *emitter, int slot, const char *name, const char *word) {
    if (is_mixed(emitter, slot, name))
        cg_text_add(emitter->source, word);
    else
        cg_text_format(emitter->source, "#define %s_%s %s\n",
                       cg_in_capitals(cg_slot_name(slot)).text, name, word);
}

void cg_define_for(const cg_emitter *emitter, int slot, const char *name, int64_t value) {
    if (is_mixed(emitter, slot, name)) {
        cg_text_mix(emitter->source, (uint64_t)value);
        return;
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    cg_define_word(emitter, slot, name, digits);
}
