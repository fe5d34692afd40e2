// A problem as text. The usual words come first; the parser then shows what they leave unsaid.
#include "ops/settings.h"

#include <inttypes.h>
#include <string.h>

static void print_sizes(cg_text *text, const char *name, const char *suffix, const int64_t *values,
                        int count) {
    cg_text_format(text, " %s%s=", name, suffix);
    cg_text_sizes(text, values, count);
}

static bool differ(const int64_t *a, const int64_t *b, int count) {
    return memcmp(a, b, (size_t)count * sizeof *a) != 0;
}

static bool is_column_major(const cg_tensor *matrix, bool if_unclear) {
    int64_t down = matrix->strides[matrix->rank - 2];
    int64_t across = matrix->strides[matrix->rank - 1];
    if (down && across) return down < across;
    return down > 1 || across > 1 ? across > 1 : if_unclear;
}

static void print_gemm(const clgemm_problem *problem, cg_text *text) {
    const cg_tensor *a = &problem->tensors[CLGEMM_A];
    const cg_tensor *b = &problem->tensors[CLGEMM_B];
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    int batch_dims = d->rank - 2;
    cg_text_format(text, "gemm m=%" PRId64 " n=%" PRId64 " k=%" PRId64, d->sizes[batch_dims],
                   d->sizes[batch_dims + 1], a->sizes[batch_dims + 1]);
    if (batch_dims) print_sizes(text, "batch", "", d->sizes, batch_dims);
    if (differ(a->sizes, d->sizes, batch_dims))
        print_sizes(text, "a", "_batch", a->sizes, batch_dims);
    if (differ(b->sizes, d->sizes, batch_dims))
        print_sizes(text, "b", "_batch", b->sizes, batch_dims);
    bool by_column = is_column_major(d, false);
    cg_text_format(text, " trans=%c%c%s", is_column_major(a, by_column) == by_column ? 'n' : 't',
                   is_column_major(b, by_column) == by_column ? 'n' : 't',
                   by_column ? " order=col" : "");
}

static void print_spatial(cg_text *text, const char *name, const int64_t *values,
                          const int64_t *usual, int dims) {
    if (!differ(values, usual, dims)) return;
    bool all_alike = !differ(values, values + 1, dims - 1);
    print_sizes(text, name, "", values, all_alike ? 1 : dims);
}

static void print_conv(const clgemm_problem *problem, cg_text *text) {
    static const int64_t zeros[CG_MAX_SPATIAL] = {0};
    static const int64_t ones[CG_MAX_SPATIAL] = {1, 1, 1};
    const cg_geometry *geometry = &problem->geometry;
    cg_conv_slots slots = cg_conv_slots_of(problem->operation);
    const cg_tensor *x = &problem->tensors[slots.x];
    const cg_tensor *w = &problem->tensors[slots.w];
    cg_text_format(text, "conv batch=%" PRId64 " in=%" PRId64 " out=%" PRId64, x->sizes[0],
                   x->sizes[1], w->sizes[0]);
    print_sizes(text, "size", "", x->sizes + 2, geometry->dims);
    print_sizes(text, "filter", "", w->sizes + 2, geometry->dims);
    print_spatial(text, "stride", geometry->stride, ones, geometry->dims);
    print_spatial(text, "pad", geometry->pad_begin, zeros, geometry->dims);
    print_spatial(text, "pad_end", geometry->pad_end, geometry->pad_begin, geometry->dims);
    print_spatial(text, "dilation", geometry->dilation, ones, geometry->dims);
    print_spatial(text, "groups", &geometry->groups, ones, 1);
    if (x->strides[1] == 1 || problem->tensors[slots.y].strides[1] == 1)
        cg_text_add(text, " layout=nhwc");
    if (problem->operation != CLGEMM_CONV_FORWARD)
        cg_text_format(text, " pass=%s", cg_name_of(cg_pass_names, (int)problem->operation));
}

static void print_real(cg_text *text, const char *before, double value) {
    cg_text_add(text, before);
    cg_text_real(text, value);
}

// The pattern that is nearest to the shape of the bias, or of a post-op's operand.
static const char *pattern_of(const clgemm_problem *problem, int slot) {
    const cg_tensor *tensor = &problem->tensors[slot];
    unsigned varies = 0;
    for (int d = 0; d < tensor->rank; d++) varies |= (unsigned)(tensor->sizes[d] != 1) << d;
    if (!varies) return "scalar";
    if (problem->operation != CLGEMM_GEMM)
        return varies == (problem->operation == CLGEMM_CONV_WEIGHTS ? 1 : 2) ? "channel" : "full";
    if (varies == 1U << (tensor->rank - 1)) return "col";
    return varies == 1U << (tensor->rank - 2) ? "row" : "full";
}

static void print_epilogue(const clgemm_problem *problem, cg_text *text) {
    const cg_epilogue *epilogue = &problem->epilogue;
    if (epilogue->alpha != 1) print_real(text, " alpha=", epilogue->alpha);
    if (epilogue->beta != 0) print_real(text, " beta=", epilogue->beta);
    for (int i = 0; i < epilogue->post_count; i++) {
        const cg_post_op *post = &epilogue->post[i];
        cg_text_format(text, "%s%s", i ? "," : " post=", cg_post_op_name(post->op));
        if (cg_post_op_parameters(post->op) > 0) print_real(text, ":", post->p);
        if (cg_post_op_parameters(post->op) > 1) print_real(text, ":", post->q);
        if (cg_is_binary(post->op))
            cg_text_format(text, ":%s", pattern_of(problem, CG_POST_SLOT + i));
    }
    if (epilogue->rounding != CLGEMM_ROUND_NEAREST)
        cg_text_format(text, " round=%s", cg_name_of(cg_rounding_names, (int)epilogue->rounding));
    if (epilogue->seed) cg_text_format(text, " seed=%" PRIu64, epilogue->seed);
}

static void print_math(unsigned math, cg_text *text) {
    const char *before = " math=";
    for (const cg_name *mode = cg_math_names; mode->name; mode++) {
        if (!(math & (unsigned)mode->value)) continue;
        cg_text_format(text, "%s%s", before, mode->name);
        before = ",";
    }
}

static void print_presence(const clgemm_problem *problem, int slot, cg_text *text) {
    const cg_tensor *tensor = &problem->tensors[slot];
    const char *name = cg_slot_name(slot);
    if (cg_is_quantiser(slot))
        print_sizes(text, name, "", tensor->block, tensor->rank);
    else if (slot == CLGEMM_BIAS)
        cg_text_format(text, " bias=%s", pattern_of(problem, slot));
    else if (slot == CLGEMM_A_SUMS || slot == CLGEMM_B_SUMS)
        cg_text_format(text, " %s=yes", name);
    if (tensor->alignment != CG_DEFAULT_ALIGNMENT)
        cg_text_format(text, " %s_align=%d", name, tensor->alignment);
    if (tensor->packed) cg_text_format(text, " %s_packed=yes", name);
}

// Adds one word that the text so far lacks, and is false when there is none.
static bool print_correction(const clgemm_problem *problem, const clgemm_problem *read,
                             cg_text *text) {
    for (int i = 0; i < CG_SLOTS; i++) {
        int slot = cg_slot_in_turn(i);
        const cg_tensor *meant = &problem->tensors[slot];
        const cg_tensor *got = &read->tensors[slot];
        const char *name = cg_slot_name(slot);
        if (meant->type != got->type)
            cg_text_format(text, " %s_type=%s", name, clgemm_type_name(meant->type));
        else if (differ(meant->sizes, got->sizes, meant->rank))
            print_sizes(text, name, "_shape", meant->sizes, meant->rank);
        else if (differ(meant->strides, got->strides, meant->rank))
            print_sizes(text, name, "_strides", meant->strides, meant->rank);
        else
            continue;
        return true;
    }
    return false;
}

// For a problem whose usual layouts would be invalid, as dense ones of huge broadcast sizes are.
static void print_every_layout(const clgemm_problem *problem, cg_text *text) {
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        const cg_tensor *tensor = &problem->tensors[slot];
        if (!tensor->type) continue;
        cg_text_format(text, " %s_type=%s", cg_slot_name(slot), clgemm_type_name(tensor->type));
        print_sizes(text, cg_slot_name(slot), "_shape", tensor->sizes, tensor->rank);
        print_sizes(text, cg_slot_name(slot), "_strides", tensor->strides, tensor->rank);
    }
}

void cg_problem_print(const clgemm_problem *normal, cg_text *text) {
    size_t start = text->length;
    (normal->operation == CLGEMM_GEMM ? print_gemm : print_conv)(normal, text);
    cg_text_format(text, " type=%s", clgemm_type_name(normal->tensors[CLGEMM_A].type));
    print_math(normal->math, text);
    print_epilogue(normal, text);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (normal->tensors[slot].type) print_presence(normal, slot, text);

    // A tensor needs three corrections at most: its type, its shape and its strides.
    for (int round = 0; round < 3 * CG_SLOTS && !text->failed; round++) {
        clgemm_problem *parsed = NULL;
        clgemm_problem read;
        clgemm_status status = clgemm_problem_parse(text->data + start, &parsed);
        if (status == CLGEMM_SUCCESS) status = cg_problem_resolve(parsed, &read);
        clgemm_problem_destroy(parsed);
        if (status == CLGEMM_OUT_OF_MEMORY) text->failed = true;
        if (status == CLGEMM_INVALID) print_every_layout(normal, text);
        if (status != CLGEMM_SUCCESS || !print_correction(normal, &read, text)) return;
    }
}
