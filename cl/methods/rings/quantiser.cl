// Copies the scales or zero points of a block of A into the block's slot, so that they arrive with
// the weights. cp.async moves nothing smaller than a word. So a narrower value comes in its whole
// word, and a byte in the slot says how far to shift it.
//
// Takes: LANES, THIS_BITS
//   THIS_IN_SLOT       the offset of the words in a slot
//   THIS_ROOM          the bytes there for the words and the shifts
//   SHARES_QUANTISERS  whether the four lanes of a row have the same scale and zero point
// Gives: this_request(), this_take()

// If a row's lanes share their values, each lane copies the value for just one vector.
enum {
    THIS_COPIES = SHARES_QUANTISERS ? 1 : LANE_VECTORS,
    THIS_SHIFTS_IN_SLOT = THIS_IN_SLOT + LANES * THIS_COPIES * sizeof(uint),
};
STATIC_ASSERT(this_words_and_shifts_fit,
              THIS_SHIFTS_IN_SLOT + LANES * THIS_COPIES <= THIS_IN_SLOT + THIS_ROOM);

INLINE void this_request(const Call *call, int batch, int block_row, int warp_k, local uchar *slot,
                         uint lane) {
    FOR_EACH (copy, THIS_COPIES) {
        uint index = lane * THIS_COPIES + copy, v = index % LANE_VECTORS;
        int row = block_row + vector_row(lane, v);
        int k = warp_k + vector_k(SHARES_QUANTISERS ? 0 : lane, v);
        offset_t offset = this_offset(call, batch, row, k);
        const global uchar *from = this_address(call, offset);
        uint below = THIS_BITS < 32 ? (size_t)from % 4 : 0;
        bool inside = row < call->m.length && k < call->k.length;
        copy_word(shared_address(slot) + THIS_IN_SLOT + index * 4, from - below,
                  inside ? below + (THIS_BITS + 7) / 8 : 0);
        if (THIS_BITS < 32)
            slot[THIS_SHIFTS_IN_SLOT + index] = below * 8 + (THIS_BITS == 4 ? (offset & 1) * 4 : 0);
    }
}

// Gives the value for each of the lane's vectors.
INLINE void this_take(Bits *values, const local uchar *slot, uint lane) {
    uint first = (SHARES_QUANTISERS ? lane / QUAD : lane) * LANE_VECTORS;
    Bits words = load_local(slot + THIS_IN_SLOT + first * 4, LANE_VECTORS * 4);
    Bits shifts = no_bits();
    if (THIS_BITS < 32) shifts = load_local(slot + THIS_SHIFTS_IN_SLOT + first, LANE_VECTORS);
    FOR_EACH (v, LANE_VECTORS) values[v].word[0] = words.word[v] >> get_field(&shifts, v, 8);
}
