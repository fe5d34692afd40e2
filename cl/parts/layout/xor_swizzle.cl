// A swizzle that spreads a column over the banks, by permuting the pieces of each line. Padding
// would do that too, but cp.async runs at little more than half its speed into lines that are not
// aligned. The contract is in padded.cl.
//
// Takes: BANK_BYTES, THIS_LOCAL_K_MAJOR, THIS_PITCH
//   THIS_SWIZZLE_BYTES  the size of the pieces
// Gives: this_local_offset(), this_moved_offset()

enum { THIS_SPAN = THIS_PITCH < BANK_BYTES ? THIS_PITCH : BANK_BYTES };

INLINE int this_local_offset(int row, int k) {
    uint line = THIS_LOCAL_K_MAJOR ? row : k;
    uint byte = (THIS_LOCAL_K_MAJOR ? k : row) * OPERAND_BYTES;
    return line * THIS_PITCH +
           (byte ^ line / (BANK_BYTES / THIS_SPAN) * THIS_SWIZZLE_BYTES % THIS_SPAN);
}

// Within a span, this adds by exclusive or. The host picks this layout only where such an addition
// cannot carry.
INLINE int this_moved_offset(int offset, int row, int k) {
    uint by = this_local_offset(row, k);
    return (offset ^ by % THIS_SPAN) + by / THIS_SPAN * THIS_SPAN;
}
