// The swizzled layout of B beside narrow weights. The four lanes of a quad read one row, at places
// up to 64 bytes apart, and the next quad reads the next row. The swizzle keeps those reads in
// different banks. The contract is in padded.cl.
//
// Takes: BANK_BYTES, THIS_PITCH
// Gives: this_local_offset()

INLINE int this_local_offset(int row, int k) {
    uint byte = k * OPERAND_BYTES;
    return row * THIS_PITCH +
           (byte ^ (uint)row % 2 * PIECE_BYTES ^ byte / BANK_BYTES % 2 * (2 * PIECE_BYTES));
}
