// For depthwise filters, whose windows overlap. A work-item takes a strip of pixels, one below
// another. It loads and converts each element of A once, and uses it for several taps of a filter's
// column. Neighbouring work-items take neighbouring strips or channels, so their loads coalesce in
// either layout. The groups lie along n, as in the channelwise method.
//
// The pixels lie along m and the taps along k, or the other way round in a weights pass. filter.cl
// and gradient.cl define add_products() for the two cases.
//
// Takes: ACC_RUN, ACC_RUNS
//   STRIP_PIXELS  the pixels in a strip
//   SLIDE         the taps by which the window moves from one of them to the next; negative in a
//                 data pass
//   COLUMN_TAPS, COLUMN_DIM  the taps in a column of the filter, and the dimension that they lie
//                 along
//   COLUMN_SPAN   the elements of A that a column meets along a strip
//   TAPS_ALONG_K  whether the taps lie along k
// Gives: Strip, Column, strip_at(), pixel_of(), position_of(), load_column(), multiply_run()

enum {
    LAST_PIXEL = (STRIP_PIXELS - 1) * SLIDE, // in taps from the first; negative in a data pass
    SPAN_START = SLIDE < 0 ? LAST_PIXEL : 0,
};

typedef struct {
    int first;  // the index of its top pixel
    int pixels; // from there to the image's bottom; 0 for a strip past the end
} Strip;

INLINE Strip strip_at(const Call *call, int number) {
    const OwnArguments *grid = &call->own;
    int line = quotient(number, grid->width), image = quotient(line, grid->strips_down);
    int x = number - line * grid->width.value;
    int y = (line - image * grid->strips_down.value) * STRIP_PIXELS;
    if (number >= grid->strips) return (Strip){0, 0};
    return (Strip){(image * grid->height + y) * grid->width.value + x, grid->height - y};
}

INLINE int pixel_of(const Call *call, Strip strip, int p) {
    return strip.first + p * call->own.width.value;
}

// Where pixel p's tap lies in a column.
INLINE int position_of(int p, int tap) { return p * SLIDE + tap - SPAN_START; }

typedef struct {
    a_Loaded at[COLUMN_SPAN][ACC_RUNS];
} Column;

// `pixel` is the strip's first, and `tap` the first of the column.
INLINE void load_column(Column *column, const Call *call, Strip strip, a_Part pixel, a_Part tap,
                        int channel) {
    FOR_EACH (position, COLUMN_SPAN) {
        int from_top = SPAN_START + position;
        int first_user = max(SLIDE < 0 ? -from_top : from_top - (COLUMN_TAPS - 1), 0);
        bool is_used = (strip.pixels - 1) * (SLIDE < 0 ? -SLIDE : SLIDE) >= first_user;
        a_Part moved = a_moved(call, tap, TAPS_ALONG_K, COLUMN_DIM, from_top);
        FOR_EACH (run, ACC_RUNS) {
            a_Part of_run = pixel;
            of_run.offset +=
                min(channel + run * ACC_RUN, call->n.length - ACC_RUN) * call->channel_stride;
            column->at[position][run] = TAPS_ALONG_K ? a_fetch_at(call, 0, of_run, moved, is_used)
                                                     : a_fetch_at(call, 0, moved, of_run, is_used);
        }
    }
}

// The products of one run of channels.
INLINE void multiply_run(acc_t *acc, const a_Loaded *a, const Bits *b) {
    Bits operands = a_operands(a, 0);
    FOR_EACH (e, ACC_RUN)
        acc[e] = multiply_add(get_operand(&operands, e), get_operand(b, e), acc[e]);
}
