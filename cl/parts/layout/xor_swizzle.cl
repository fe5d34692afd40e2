// Spreads a column over the banks by shuffling each line's pieces of THIS_SWIZZLE_BYTES bytes.
// Padding would do too, but cp.async runs at little more than half its speed into lines that are
// not aligned. The contract is in padded.cl.

enum { THIS_SPAN = THIS_PITCH < BANK_BYTES ? THIS_PITCH : BANK_BYTES };

INLINE int this_local_offset(int row, int k) {
    uint line = THIS_LOCAL_K_MAJOR ? row : k;
    uint byte = (THIS_LOCAL_K_MAJOR ? k : row) * OPERAND_BYTES;
    return line * THIS_PITCH +
           (byte ^ line / (BANK_BYTES / THIS_SPAN) * THIS_SWIZZLE_BYTES % THIS_SPAN);
}

// The host takes this layout only where no move carries within a span.
INLINE int this_moved_offset(int offset, int row, int k) {
    uint by = this_local_offset(row, k);
    return (offset ^ by % THIS_SPAN) + by / THIS_SPAN * THIS_SPAN;
}
