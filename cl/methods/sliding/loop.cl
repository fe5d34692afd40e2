// For depthwise filters, whose windows overlap. A work-item takes a strip: STRIP_PIXELS pixels, one
// below another. A column of the filter's taps then meets each element of A several times, though
// it is loaded and converted once. Neighbours take neighbouring strips or channels, so their loads
// are adjacent in either layout. As in channelwise.cl, the groups lie along n.
//
// The pixels lie along m and the taps along k, or in a weights pass the other way round. A sliding
// mma part gives add_products() for one of these.

enum {
    LAST_PIXEL = (STRIP_PIXELS - 1) * SLIDE, // in taps from the first; negative in a data pass
    SPAN_START = SLIDE < 0 ? LAST_PIXEL : 0,
};

typedef struct {
    int first;  // the index of its top pixel
    int pixels; // that exist; none if it lies past the end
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
