// In the place of quantiser.cl, for scales or zero points that lie in aligned lines, along the rows
// or along k. Copying whole lines takes a fraction of the requests. The contract is in that file.
//
// Takes: LANES, THIS_BITS, THIS_IN_SLOT
//   THIS_GROUPS      the values that a slot holds for each row
//   THIS_ALONG_ROWS  whether a line holds a group's values, and not a row's
//   THIS_COPY_BYTES  of one copy: a word or a piece
// Gives: this_request(), this_take()

enum {
    THIS_GROUP_K = WARP_K / THIS_GROUPS,
    THIS_LINE = THIS_ALONG_ROWS ? BLOCK_ROWS : THIS_GROUPS,
    THIS_IN_COPY = THIS_COPY_BYTES * 8 / THIS_BITS,
    THIS_COPIES = THIS_GROUPS * BLOCK_ROWS / THIS_IN_COPY,
};
STATIC_ASSERT(this_lines_are_whole_copies, THIS_LINE % THIS_IN_COPY == 0);

INLINE void this_request(const Call *call, int batch, int block_row, int warp_k, local uchar *slot,
                         uint lane) {
    FOR_EVERY (first, THIS_COPIES, LANES) {
        uint copy = first + lane, index = copy * THIS_IN_COPY;
        if (copy >= THIS_COPIES) continue;
        uint line = index / THIS_LINE, along = index % THIS_LINE;
        int row = block_row + (THIS_ALONG_ROWS ? along : line);
        int k = warp_k + (THIS_ALONG_ROWS ? line : along) * THIS_GROUP_K;
        int rows_left = call->m.length - row, k_left = call->k.length - k;
        uint left = THIS_ALONG_ROWS ? rows_left : (uint)(k_left - 1) / THIS_GROUP_K + 1;
        uint bytes = (min(left, (uint)THIS_IN_COPY) * THIS_BITS + 7) / 8;
        if (rows_left <= 0 || k_left <= 0) bytes = 0;
        uint to = shared_address(slot) + THIS_IN_SLOT + copy * THIS_COPY_BYTES;
        const global uchar *from = this_address(call, this_offset(call, batch, row, k));
        if (THIS_COPY_BYTES == PIECE_BYTES)
            copy_part_of_piece(to, from, bytes);
        else
            copy_word(to, from, bytes);
    }
}

INLINE void this_take(Bits *values, const local uchar *slot, uint lane) {
    FOR_EACH (v, LANE_VECTORS) {
        uint row = vector_row(lane, v), group = (uint)vector_k(lane, v) / THIS_GROUP_K;
        uint index = THIS_ALONG_ROWS ? group * THIS_LINE + row : row * THIS_LINE + group;
        Bits bits = load_local(slot + THIS_IN_SLOT + index * THIS_BITS / 8, (THIS_BITS + 7) / 8);
        values[v].word[0] = bits.word[0] >> index * THIS_BITS % 8;
    }
}
