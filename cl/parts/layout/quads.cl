// The layout of B beside narrow weights, where four lanes read from places up to 64 bytes apart in
// one row, and the next four from the next row. The contract is in padded.cl.

INLINE int this_local_offset(int row, int k) {
    uint byte = k * OPERAND_BYTES;
    return row * THIS_PITCH +
           (byte ^ (uint)row % 2 * PIECE_BYTES ^ byte / BANK_BYTES % 2 * (2 * PIECE_BYTES));
}
