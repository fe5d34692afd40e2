#include "sweep/shapes.h"

enum { PAGE = 16 };

// Blocks lie along a head, which must be a whole number of them.
static void add_heads(shape_draw *draw, cg_text *text) {
    static const int counts[] = {8, 12, 16, 32, 32, 64};
    static const int sharing[] = {1, 1, 4, 4, 8};
    static const int sizes[] = {40, 64, 64, 80, 96, 128, 128, 128, 256};
    int heads = ONE_OF(draw, counts);
    int shared = ONE_OF(draw, sharing);
    long dim = ONE_OF(draw, sizes);
    cg_text_format(text, " heads=%d kv_heads=%d dim=%ld", heads,
                   heads % shared ? heads : heads / shared,
                   draw->format->block ? round_up(dim, draw->format->block) : dim);
    if (draw_chance(&draw->form, 0.4)) cg_text_format(text, " layout=blhd");
}

// An encoder, a prompt, the next chunk of a prompt, or an image's view of a short text.
void draw_prefill(shape_draw *draw, cg_text *text) {
    long queries = any_size(draw, (range){64, 8192}, sqrt(draw->scale));
    bool is_causal = draw_chance(&draw->form, 0.55);
    long keys = queries;
    if (draw_chance(&draw->form, 0.25))
        keys = is_causal ? queries + any_size(draw, (range){256, 16384}, sqrt(draw->scale))
                         : any_size(draw, (range){32, 512}, 1);
    cg_text_format(text, "attention batch=%ld queries=%ld keys=%ld",
                   any_size(draw, (range){1, 32}, fmin(draw->scale, 1)), queries, keys);
    add_heads(draw, text);
    if (is_causal) cg_text_format(text, " causal=yes");
    if (draw_chance(&draw->form, 0.15))
        cg_text_format(text, is_causal ? " window=1024" : " mask=keys");
}

// One token, or a few that a draft model proposes, against a cache.
void draw_decode(shape_draw *draw, cg_text *text) {
    static const int tokens[] = {1, 1, 1, 1, 2, 5};
    long batch = any_size(draw, (range){1, 128}, fmin(draw->scale, 1));
    long keys = any_size(draw, (range){512, 65536}, draw->scale);
    bool has_pages = draw_chance(&draw->form, 0.3);
    cg_text_format(text, "attention batch=%ld queries=%d keys=%ld causal=yes", batch,
                   ONE_OF(draw, tokens), has_pages ? round_up(keys, PAGE) : keys);
    add_heads(draw, text);
    if (has_pages) cg_text_format(text, " page=%d", PAGE);
}
