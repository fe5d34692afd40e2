// Where the cells' windows lie in A's patch, and where the filter's taps lie in a window. A window
// has a line for each row of taps, and each line is a whole number of pieces.
//
// Takes: A_CHANNELS, A_PIXEL_ROOM, IMAGE_DIMS, ITEMS
//   X_STRIDE, X_DILATION  of the filter, along x
//   WINDOW_GAP            the pixels from one of a window's to the next: the dilation, where a
//                         window can leave out those between the taps, and otherwise 1
//   WINDOW_START, WINDOW_LEAD  the pixels before a window, and those in it before the first tap.
//                         They let a patch start with an aligned vector
//   TAP_ROW_PIECES, WINDOW_PIECES  the pieces in a line, and in the whole window
// Gives: WINDOW_BLOCKS, cell_offset(), piece_offset(), window_element(),
// clear_local()

enum { WINDOW_BLOCKS = (WINDOW_PIECES + 1) / 2 };

// From the start of a plane. The first cell stands in for those past the end.
INLINE int cell_offset(const Call *call, int cell) {
    Position at = position_in(call->own.cells, cell < call->own.cell_count ? cell : 0);
    int offset = 0;
    FOR_EACH (d, IMAGE_DIMS) offset += at.of[d] * call->own.cell_bytes[d];
    return offset;
}

// From the start of a cell. Likewise, the first piece stands in for those past the end.
INLINE int piece_offset(const Call *call, uint piece) {
    if (piece >= WINDOW_PIECES) piece = 0;
    uint line = piece / TAP_ROW_PIECES, element = piece % TAP_ROW_PIECES * PIECE_OPERANDS;
    int offset = a_pixel_offset(WINDOW_START + element / A_PIXEL_ROOM * WINDOW_GAP) +
                 element % A_PIXEL_ROOM * OPERAND_BYTES;
    FOR_EACH (d, IMAGE_DIMS - 1) {
        if (d == 0) continue;
        offset += line % call->own.taps[d] * call->own.tap_bytes[d];
        line /= call->own.taps[d];
    }
    return offset;
}

// The element of a window that pixel `p` of its cell meets with one tap of one channel. `index` is
// the contraction's for those two.
INLINE uint window_element(const Call *call, uint index, int p) {
    const OwnArguments *own = &call->own;
    uint element = index / own->channel_index % A_CHANNELS, line = TAP_ROW_PIECES * PIECE_OPERANDS;
    FOR_EACH (d, IMAGE_DIMS - 1) {
        uint tap = index / own->tap_index[d] % own->taps[d];
        if (own->is_flipped[d]) tap = own->taps[d] - 1 - tap;
        element +=
            d == 0 ? (WINDOW_LEAD + p * X_STRIDE + tap * (X_DILATION / WINDOW_GAP)) * A_PIXEL_ROOM
                   : tap * line;
        if (d > 0) line *= own->taps[d];
    }
    return element;
}

INLINE void clear_local(local uchar *memory, int bytes, uint item) {
    for (int at = item * PIECE_BYTES; at < bytes; at += ITEMS * PIECE_BYTES)
        store_local(memory + at, PIECE_BYTES, (uint4)0);
}
