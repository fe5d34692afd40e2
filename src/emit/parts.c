// Picks one variant of each part of cl/, in the order in which they build on each other.
#include "emit/parts.h"

#include "base/embedded.h"
#include "parts/expansion.h"
#include "parts/mma_ptx.h"

#include <stdio.h>

static const char *part_text(const cg_emitter *emitter, const char *part) {
    char path[96];
    snprintf(path, sizeof path, "cl/%s.cl", part);
    cg_text_format(emitter->source, "\n#line 1 \"%s\"\n", path);
    const char *text = cg_embedded_text(path);
    return text ? text : "#error this part is not in the library\n";
}

void cg_add_part(const cg_emitter *emitter, const char *part) {
    cg_text_add(emitter->source, part_text(emitter, part));
}

void cg_add_part_for(const cg_emitter *emitter, int slot, const char *part) {
    char prefix[24];
    cg_text named = {0};
    snprintf(prefix, sizeof prefix, "%s_", cg_slot_name(slot));
    cg_text_replace(&named, part_text(emitter, part), "this_", prefix);
    cg_text_replace(emitter->source, cg_text_string(&named), "THIS_", cg_in_capitals(prefix).text);
    emitter->source->failed |= named.failed;
    cg_text_free(&named);
}

void cg_add_part_for_inputs(const cg_emitter *emitter, const char *part) {
    cg_add_part_for(emitter, CLGEMM_A, part);
    cg_add_part_for(emitter, CLGEMM_B, part);
}

static void add_foundations(const cg_emitter *emitter) {
    cg_add_part(emitter, "parts/base/core");
    cg_write_signature(emitter);
    bool portable =
        emitter->design->recipe.loop == CG_LOOP_PLAIN || !cg_can(emitter->facts, CG_HAS_PTX);
    if (portable)
        cg_add_part(emitter, emitter->design->recipe.loop == CG_LOOP_PLAIN
                                 ? "parts/target/own_halves"
                                 : "parts/target/driver_halves");
    cg_add_part(emitter, portable ? "parts/target/portable" : "parts/target/nvidia");
    cg_add_part(emitter, "parts/codec/formats");
    cg_add_part(emitter, "parts/codec/factors");
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (cg_has(emitter->contraction, slot)) cg_add_part_for(emitter, slot, "parts/view/tensor");
}

static bool is_small_integer(clgemm_type type) {
    return cg_type(type)->is_integer && clgemm_type_bits(type) <= 8;
}

static bool expands_in_pairs(const cg_emitter *emitter, int input) {
    clgemm_type type = emitter->contraction->operands[input].type;
    int multiply = cg_factor_type(emitter->design->multiply);
    return cg_can(emitter->facts, CG_HAS_PTX) && is_small_integer(type) &&
           (multiply == CG_MUL_F16 || (multiply == CG_MUL_BF16 && clgemm_type_bits(type) == 4)) &&
           emitter->design->routes[input].vector > 1 &&
           cg_quantisers_in_vector(emitter, input) == 1;
}

// Whether the scale, and the zero point beside its base, are exact in the factors' type.
static bool expands_in_one_term(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    bool is_f16 = cg_factor_type(emitter->design->multiply) == CG_MUL_F16;
    clgemm_type zero = contraction->operands[cg_zero_of(input)].type;
    return (!zero || (is_small_integer(zero) && (is_f16 || clgemm_type_bits(zero) == 4))) &&
           (!cg_scales_elements(contraction, input) || emitter->design->routes[input].scales_sums ||
            contraction->operands[cg_scale_of(input)].type == (is_f16 ? CLGEMM_F16 : CLGEMM_BF16));
}

static void add_codec(const cg_emitter *emitter, int input) {
    const cg_operand *operand = &emitter->contraction->operands[input];
    cg_input_traits stored = {.type = operand->type, .bits = clgemm_type_bits(operand->type)};
    if (expands_in_pairs(emitter, input)) {
        cg_define(emitter, input == CLGEMM_A ? "A_ONE_TERM" : "B_ONE_TERM",
                  expands_in_one_term(emitter, input));
        cg_define_for(emitter, input, "INTERLEAVES",
                      stored.bits == 4 && emitter->design->recipe.loop == CG_LOOP_RINGS);
        cg_add_part_for(emitter, input, "parts/codec/quantised");
        cg_add_part_for(emitter, input, "parts/codec/integer_pairs");
    } else if (cg_is_dequantised(emitter->contraction, input)) {
        cg_add_part_for(emitter, input, "parts/codec/quantised");
        cg_add_part_for(emitter, input, "parts/codec/scaled");
    } else {
        cg_add_part_for(emitter, input,
                        cg_is_stored_as(&stored, emitter->design->multiply)
                            ? "parts/codec/same"
                            : "parts/codec/converted");
    }
}

static cg_expansion expansion_of(const cg_emitter *emitter, int input) {
    return cg_expansion_of(emitter->contraction, emitter->design, input);
}

static bool mends_sums(const cg_emitter *emitter) {
    return expansion_of(emitter, CLGEMM_A).may_fail || expansion_of(emitter, CLGEMM_B).may_fail;
}

static bool checks_zeros(const cg_emitter *emitter) {
    return cg_has_free_zeros(emitter->contraction, CLGEMM_A) ||
           cg_has_free_zeros(emitter->contraction, CLGEMM_B);
}

// For the sums that a kernel may have to work out again, element by element.
static void add_elements(const cg_emitter *emitter) {
    cg_text_format(emitter->source, "#define element_t %s\n",
                   checks_zeros(emitter) ? "long" : "float");
    cg_add_part_for_inputs(emitter, "parts/codec/element");
    cg_add_part(emitter, "parts/codec/product");
}

static void add_inputs(const cg_emitter *emitter) {
    if (expands_in_pairs(emitter, CLGEMM_A) || expands_in_pairs(emitter, CLGEMM_B))
        cg_add_part(emitter, "parts/target/nvidia_pairs");
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_add_part_for(emitter, input,
                        emitter->contraction->operands[input].window_count ? "parts/view/window"
                                                                           : "parts/view/strided");
        cg_expansion expansion = expansion_of(emitter, input);
        cg_define_for(emitter, input, "RAISE", expansion.raise);
        cg_define_for(emitter, input, "LEAST_SCALE", expansion.least_scale);
        add_codec(emitter, input);
        cg_add_part_for(emitter, input, "parts/view/fetch");
    }
    if (mends_sums(emitter) || checks_zeros(emitter)) add_elements(emitter);
}

static bool has_whole_totals(const cg_contraction *contraction, int input) {
    const cg_operand *operands = contraction->operands;
    clgemm_type zero = operands[cg_zero_of(input)].type;
    return cg_type(operands[input].type)->is_integer && !cg_has(contraction, cg_scale_of(input)) &&
           (!zero || cg_type(zero)->is_integer);
}

static const char *total_type(const cg_contraction *contraction, int input) {
    if (has_whole_totals(contraction, input)) return "long";
    return cg_uses_f64(contraction) ? "double" : "float";
}

// A vector has one scale and one zero point, and a work-item's totals must fit in local memory.
static int totals_vector(const cg_emitter *emitter, int input, int axis) {
    enum { MOST_ROWS = 8, TOTAL_BYTES = 8 };
    const cg_contraction *contraction = emitter->contraction;
    const cg_design *design = emitter->design;
    int vector = cg_vector_width(contraction, input, axis);
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        if (cg_has(contraction, slot) && cg_strides_needed(contraction, slot, axis))
            vector = cg_power_of_two_in(contraction->operands[slot].block[axis], vector);
    int most = (int)cg_min(design->local_bytes / design->items / TOTAL_BYTES, MOST_ROWS);
    while (axis != CG_K && vector > most) vector /= 2;
    return vector;
}

static void add_totals(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int slot = cg_sums_of(input);
        if (!cg_has(contraction, slot)) continue;
        bool k_major = cg_is_k_major(contraction, input);
        cg_define_for(emitter, slot, "K_MAJOR", k_major);
        cg_define_for(emitter, slot, "VECTOR",
                      totals_vector(emitter, input, k_major ? CG_K : cg_outer_axis(input)));
        cg_define_for(emitter, slot, "ARE_S32", contraction->operands[slot].type == CLGEMM_S32);
        cg_define_for(emitter, slot, "ARE_WHOLE", has_whole_totals(contraction, input));
        cg_define_word(emitter, slot, "TOTAL", total_type(contraction, input));
        cg_add_part_for(emitter, input, "parts/row_sums/lines");
    }
    cg_add_part(emitter, "parts/row_sums/inputs");
}

static void write_post_ops(const cg_emitter *emitter) {
    const cg_epilogue *epilogue = &emitter->contraction->epilogue;
    cg_text *source = emitter->source;
    cg_text_add(source, "\nINLINE void apply_post_ops(const Call *call, Place place, real *x) {\n"
                        "    real operand[ACC_RUN];\n");
    for (int i = 0; i < epilogue->post_count; i++) {
        clgemm_post_op op = epilogue->post[i].op;
        if (cg_is_binary(op))
            cg_text_format(source, "    post%d_read_run(call, place, true, operand);\n", i);
        cg_text_format(source, "    UNROLL for (int i = 0; i < ACC_RUN; i++) x[i] = post_%s(x[i], ",
                       cg_post_op_name(op));
        if (cg_post_op_parameters(op) == 2)
            cg_text_format(source, "call->post_p[%d], call->post_q[%d]);\n", i, i);
        else if (cg_post_op_parameters(op) == 1)
            cg_text_format(source, "call->post_p[%d], 0);\n", i);
        else
            cg_text_add(source, cg_is_binary(op) ? "operand[i], 0);\n" : "0, 0);\n");
    }
    cg_text_add(source, "}\n");
}

static void add_free_zeros(const cg_emitter *emitter) {
    cg_define(emitter, "CHECKS_ZEROS", checks_zeros(emitter));
    if (!checks_zeros(emitter)) return;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_type_info *type = cg_type(emitter->contraction->operands[input].type);
        cg_define_for(emitter, input, "CHECKS_ZEROS",
                      cg_has_free_zeros(emitter->contraction, input));
        cg_define_for(emitter, input, "LOWEST", (int64_t)type->lowest);
        cg_define_for(emitter, input, "HIGHEST", (int64_t)type->highest);
        cg_add_part_for(emitter, input, "parts/codec/zero_range");
    }
    cg_add_part(emitter, "parts/epilogue/exact");
}

void cg_add_epilogue(const cg_emitter *emitter) {
    cg_add_part(emitter, "parts/epilogue/functions");
    add_free_zeros(emitter);
    for (int slot = CLGEMM_C; slot < CG_SLOTS; slot++)
        if (cg_has(emitter->contraction, slot) && slot != CLGEMM_D && cg_owner_of(slot) == CLGEMM_D)
            cg_add_part_for(emitter, slot, "parts/epilogue/read");
    write_post_ops(emitter);
    cg_add_part(emitter, "parts/epilogue/scale");
    cg_add_part(emitter, "parts/epilogue/value");
    cg_add_part(emitter, emitter->design->recipe.finish == CG_FINISH_ATOMIC
                             ? "parts/epilogue/write_atomic"
                             : "parts/epilogue/write");
}

void cg_add_schedule(const cg_emitter *emitter) {
    static const char *const orders[] = {[CG_ORDER_LINEAR] = "parts/schedule/order_linear",
                                         [CG_ORDER_BANDED] = "parts/schedule/order_banded",
                                         [CG_ORDER_SNAKE] = "parts/schedule/order_banded",
                                         [CG_ORDER_HILBERT] = "parts/schedule/order_hilbert"};
    const cg_design *design = emitter->design;
    cg_add_part(emitter, orders[design->recipe.order]);
    cg_add_part(emitter, "parts/schedule/work");
    if (cg_is_split(design))
        cg_add_part(emitter, "parts/schedule/split");
    else
        cg_add_part(emitter, design->recipe.schedule == CG_SCHEDULE_GRID
                                 ? "parts/schedule/grid"
                                 : "parts/schedule/persistent");
}

static void add_store(const cg_emitter *emitter) {
    const cg_recipe *recipe = &emitter->design->recipe;
    cg_add_epilogue(emitter);
    cg_add_part(emitter, "parts/schedule/chunks");
    cg_define(emitter, "MENDS_SUMS", mends_sums(emitter));
    cg_add_part(emitter, "parts/epilogue/mend");
    if (recipe->store == CG_STORE_DIRECT) {
        cg_add_part(emitter, emitter->design->widens_sums ? "parts/epilogue/store_rolled"
                                                          : "parts/epilogue/store_direct");
    } else {
        cg_add_part(emitter, "parts/epilogue/box");
        cg_add_part(emitter, recipe->store == CG_STORE_TMA ? "parts/epilogue/send_tma"
                                                           : "parts/epilogue/send_rows");
        cg_add_part(emitter, "parts/epilogue/store_boxes");
    }
    if (recipe->finish == CG_FINISH_STEP || recipe->finish == CG_FINISH_LAST)
        cg_add_part(emitter, recipe->finish == CG_FINISH_STEP ? "parts/epilogue/reduce_kernel"
                                                              : "parts/epilogue/reduce_last");
    else
        cg_add_part(emitter, "parts/epilogue/reduce_none");
    cg_add_part(emitter, "parts/epilogue/finish");
}

void cg_add_tile_output(const cg_emitter *emitter) {
    cg_add_schedule(emitter);
    add_store(emitter);
}

static const char *layout_of(const cg_design *design, int input) {
    if (design->recipe.loop == CG_LOOP_SKINNY) return "parts/layout/quads";
    if (design->recipe.mma == CG_MMA_WGMMA) return "parts/layout/tma_swizzle";
    if (design->recipe.mma == CG_MMA_DPAS) return "parts/layout/slabs";
    return design->routes[input].shuffle ? "parts/layout/xor_swizzle" : "parts/layout/padded";
}

// For the inputs that pass through local memory.
static void add_feeds(const cg_emitter *emitter) {
    static const char *const feeds[] = {[CG_FEED_REGISTERS] = "parts/feed/registers",
                                        [CG_FEED_ASYNC] = "parts/feed/async",
                                        [CG_FEED_TMA] = "parts/feed/tma"};
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int feed = emitter->design->routes[input].feed;
        if (!feed) continue;
        cg_add_part_for(emitter, input, layout_of(emitter->design, input));
        if (feed != CG_FEED_TMA) cg_add_part_for(emitter, input, "parts/feed/share");
        cg_add_part_for(emitter, input, feeds[feed]);
    }
}

static void add_mma(const cg_emitter *emitter) {
    cg_add_part(emitter, "parts/mma/tile");
    switch (emitter->design->recipe.mma) {
    case CG_MMA_SYNC:
        cg_define_mma_sync(emitter);
        cg_add_part(emitter, "parts/mma/blocks");
        cg_add_part(emitter, "parts/mma/ldmatrix");
        if (emitter->facts->generation < 80) cg_add_part(emitter, "parts/mma/turing_instruction");
        cg_add_part(emitter, emitter->facts->generation < 80 ? "parts/mma/turing"
                                                             : "parts/mma/sync_instruction");
        cg_add_part_for_inputs(emitter, "parts/mma/sync_fragments");
        cg_add_part(emitter, "parts/mma/sync");
        break;
    case CG_MMA_WGMMA:
        cg_define_wgmma(emitter);
        cg_add_part(emitter, "parts/mma/blocks");
        cg_add_part(emitter, "parts/mma/wgmma");
        break;
    case CG_MMA_FMA:
    case CG_MMA_DOT:
        cg_add_part(emitter, "parts/mma/lanes");
        cg_add_part(emitter,
                    emitter->design->recipe.mma == CG_MMA_DOT ? "parts/mma/dot" : "parts/mma/fma");
        break;
    default: cg_add_vendor_mma(emitter);
    }
}

static void add_plain(const cg_emitter *emitter) {
    cg_add_epilogue(emitter);
    cg_add_part(emitter, "methods/plain/loop");
}

static void add_staged(const cg_emitter *emitter) {
    add_feeds(emitter);
    add_mma(emitter);
    cg_add_tile_output(emitter);
    cg_add_part(emitter, "parts/loop/slices");
    cg_add_part(emitter, "methods/staged/loop");
    cg_add_part(emitter, "parts/loop/uniform");
}

static void add_skinny(const cg_emitter *emitter) {
    cg_add_part(emitter, "parts/mma/tile");
    cg_add_schedule(emitter);
    if (emitter->design->recipe.mma == CG_MMA_SYNC) {
        cg_define_mma_sync(emitter);
        cg_add_part(emitter, "parts/mma/blocks");
        cg_add_part(emitter, "parts/mma/sync_instruction");
        cg_add_part(emitter, "parts/loop/slices");
        add_feeds(emitter);
        cg_add_part(emitter, "methods/skinny/mma_sync");
        cg_add_part(emitter, emitter->design->routes[CLGEMM_B].feed
                                 ? "methods/skinny/b_from_local"
                                 : "methods/skinny/b_from_cache");
    } else {
        cg_add_part_for(emitter, CLGEMM_A, "parts/feed/share");
        cg_add_part(emitter, "methods/skinny/fma");
    }
    add_store(emitter);
    cg_add_part(emitter, "methods/skinny/loop");
    cg_add_part(emitter, "parts/loop/uniform");
}

static void add_rings(const cg_emitter *emitter) {
    const cg_ring *ring = &emitter->design->ring;
    cg_define(emitter, "SHARES_QUANTISERS", ring->shares_quantisers);
    cg_define_mma_sync(emitter);
    cg_add_part(emitter, "parts/mma/tile");
    cg_add_part(emitter, "methods/rings/places");
    cg_add_part(emitter, "parts/mma/sync_instruction");
    cg_add_part(emitter, "methods/rings/mma_sync");
    cg_add_tile_output(emitter);
    for (int slot = CLGEMM_A_SCALE; slot <= CLGEMM_A_ZERO; slot++) {
        if (!cg_travels_with_a(emitter->contraction, slot)) continue;
        cg_define_for(emitter, slot, "IN_SLOT", ring->quantiser_at[slot - CLGEMM_A_SCALE]);
        cg_add_part_for(emitter, slot, "methods/rings/quantiser");
    }
    cg_add_part_for(emitter, CLGEMM_B, "parts/layout/quads");
    cg_add_part(emitter, "methods/rings/ring");
    cg_add_part(emitter, "methods/rings/loop");
    cg_add_part(emitter, "parts/loop/uniform");
}

static void add_channelwise(const cg_emitter *emitter) {
    add_feeds(emitter);
    cg_add_part(emitter, "parts/mma/tile");
    cg_add_part(emitter, "parts/mma/channels");
    cg_add_tile_output(emitter);
    cg_add_part(emitter, "parts/loop/slices");
    cg_add_part(emitter, "methods/channelwise/loop");
    cg_add_part(emitter, "parts/loop/uniform");
}

static void add_sliding(const cg_emitter *emitter) {
    const cg_strips *strips = &emitter->design->strips;
    int taps_axis = CG_M + CG_K - strips->axis;
    cg_define(emitter, "STRIP_PIXELS", strips->pixels);
    cg_define(emitter, "SLIDE", strips->slide);
    cg_define(emitter, "TAPS_ALONG_K", taps_axis == CG_K);
    cg_define(emitter, "COLUMN_TAPS", strips->taps);
    cg_define(emitter, "COLUMN_DIM", emitter->contraction->axes[taps_axis].dims - 1);
    add_feeds(emitter);
    cg_add_part(emitter, "parts/mma/tile");
    cg_add_part(emitter, "parts/mma/channels");
    cg_add_schedule(emitter);
    cg_add_part(emitter, "parts/loop/slices");
    cg_add_part(emitter, "methods/sliding/loop");
    cg_add_part(emitter, taps_axis == CG_K ? "methods/sliding/filter" : "methods/sliding/gradient");
    add_store(emitter);
    cg_add_part(emitter, "parts/loop/uniform");
}

static void add_specialised(const cg_emitter *emitter) {
    cg_add_part(emitter, "parts/target/hopper");
    add_feeds(emitter);
    add_mma(emitter);
    cg_add_tile_output(emitter);
    cg_add_part(emitter, "methods/specialised/loop");
}

static void (*const add_loop[CG_LOOP_END])(const cg_emitter *) = {
    [CG_LOOP_PLAIN] = add_plain,
    [CG_LOOP_STAGED] = add_staged,
    [CG_LOOP_SPECIALISED] = add_specialised,
    [CG_LOOP_SKINNY] = add_skinny,
    [CG_LOOP_RINGS] = add_rings,
    [CG_LOOP_CHANNELWISE] = add_channelwise,
    [CG_LOOP_SLIDING] = add_sliding,
    [CG_LOOP_DIRECT] = cg_add_direct,
    [CG_LOOP_PACKED] = cg_add_packed,
};

void cg_write_parts(const cg_emitter *emitter) {
    add_foundations(emitter);
    if (emitter->is_pack) {
        cg_add_part(emitter, "parts/schedule/order_linear");
        cg_add_part(emitter, "methods/copy/loop");
        return;
    }
    add_inputs(emitter);
    add_totals(emitter);
    add_loop[emitter->design->recipe.loop](emitter);
}
