#include "sweep/shapes.h"

// A solver's blocks are of any size, and often much longer one way than the other.
static long any_order(shape_draw *draw, range sizes) {
    return draw_chance(&draw->form, 0.3) ? any_size(draw, sizes, draw->scale)
                                         : aligned_size(draw, sizes, draw->scale);
}

// With a real type, the Hermitian routines are the symmetric ones.
void draw_level3(shape_draw *draw, cg_text *text) {
    static const char *const updates[] = {"syrk", "herk", "her2k"};
    static const char *const sided[] = {"symm", "hemm", "trmm", "trsm", "trsm"};
    long order = any_order(draw, (range){256, 8192});
    long other = any_order(draw, (range){32, 8192});
    bool transposes = draw_chance(&draw->form, 0.4);
    if (draw_chance(&draw->form, 0.4)) {
        const char *routine = ONE_OF(draw, updates);
        cg_text_format(text, "%s n=%ld k=%ld beta=1", routine, order, other);
        if (transposes) cg_text_format(text, " trans=%c", routine[0] == 'h' ? 'c' : 't');
    } else {
        const char *routine = ONE_OF(draw, sided);
        bool is_left = draw_chance(&draw->form, 0.6);
        cg_text_format(text, "%s m=%ld n=%ld side=%s", routine, is_left ? order : other,
                       is_left ? other : order, is_left ? "left" : "right");
        if (transposes && routine[0] == 't') cg_text_format(text, " trans=t");
    }
    if (draw_chance(&draw->form, 0.4)) cg_text_format(text, " uplo=upper");
    if (draw_chance(&draw->form, 0.7)) cg_text_format(text, " order=col");
}
