// Builds the fragments of mma/xe.cl from each lane's own loads. They go through the view and the
// codec, so this serves any input, up to and past its edges.
//
// Takes: OPERAND_BITS, THIS_ALONG_K, THIS_K_MAJOR, THIS_UNIT_OPERANDS, THIS_VECTOR
// Gives: this_gather_blocks()

enum {
    // A vector either spans several units, or fills a piece of one.
    THIS_ALONG_K = THIS_K_MAJOR ? THIS_VECTOR : 1,
    THIS_PIECE = THIS_ALONG_K < THIS_UNIT_OPERANDS ? THIS_ALONG_K : THIS_UNIT_OPERANDS,
    THIS_VECTOR_UNITS = THIS_VECTOR / THIS_PIECE,
};

// Deals a vector out to the units that it reaches. Each gets a piece, starting at its operand `p`.
INLINE void this_deal_vector(this_unit *units, const Bits *operands, int p) {
    FOR_EACH (i, THIS_VECTOR_UNITS)
        units[i] = (p ? units[i] : 0) | get_field(operands, i, THIS_PIECE * OPERAND_BITS)
                                            << p * OPERAND_BITS;
}

INLINE void this_gather_units(this_unit *units, const Call *call, int batch, int row, int k,
                              bool is_inside) {
    this_Part line = this_row_part(call, batch, row);
    FOR_EVERY (p, THIS_UNIT_OPERANDS, THIS_PIECE) {
        this_Loaded loaded = this_fetch_known(call, batch, line, k + p, is_inside);
        Bits operands = this_operands(&loaded, 0);
        this_deal_vector(units, &operands, p);
    }
}

// All of a sub-group's blocks from `row`, for one block of k. `is_inside` is a constant,
// which says that the block does not pass the end of k.
INLINE void this_gather_blocks(this_Fragment *to, const Call *call, int batch, int row, int k,
                               uint lane, bool is_inside) {
    FOR_EVERY (i, THIS_BLOCKS * THIS_UNITS, THIS_VECTOR_UNITS) {
        int block = i / THIS_UNITS, e = i % THIS_UNITS;
        this_gather_units(&to[block].unit[e], call, batch,
                          row + block * THIS_BLOCK_ROWS + this_unit_row(e, lane),
                          k + this_unit_k(e, lane), is_inside);
    }
}
