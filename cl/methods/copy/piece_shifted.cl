// For lines that start anywhere. A piece is cut from the two aligned pieces that it lies in, unless
// the second could pass the end of the line. The contract is in piece.cl.
//
// Takes: A_BITS, A_VECTOR, COPY_K_MAJOR
// Gives: gather_piece()

INLINE uint4 last_piece(const Call *call, int batch, int line, int first) {
    Bits elements = no_bits();
    FOR_EACH (i, PIECE / A_VECTOR) {
        Bits loaded = load_vector(call, batch, line, first + i * A_VECTOR);
        set_field(&elements, i, A_VECTOR * A_BITS, get_field(&loaded, 0, A_VECTOR * A_BITS));
    }
    return words_from(&elements, 0);
}

INLINE uint4 gather_piece(const Call *call, int batch, int line, int first) {
    if (line >= line_count(call) || first + 2 * PIECE > line_length(call))
        return last_piece(call, batch, line, first);
    offset_t offset =
        COPY_K_MAJOR ? a_offset(call, batch, line, first) : a_offset(call, batch, first, line);
    uint skipped = offset & (PIECE - 1), bits = skipped * A_BITS;
    const global uint4 *from = (const global uint4 *)a_address(call, offset - skipped);
    uint8 words = (uint8)(from[0], from[1]);
    if (bits & 64) words = words.s23456777;
    if (bits & 32) words = words.s12345677;
    return convert_uint4(upsample(words.s1234, words.s0123) >> bits % 32);
}
