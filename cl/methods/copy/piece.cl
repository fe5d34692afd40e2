// gather_piece(call, batch, line, first) gives the bits that D gets for one piece of a line. This
// one joins the vectors of A.
//
// Takes: A_BITS, A_VECTOR
// Gives: gather_piece()

enum { VECTOR_BITS = A_VECTOR * A_BITS };

INLINE uint4 gather_piece(const Call *call, int batch, int line, int first) {
    Bits elements = no_bits();
    FOR_EACH (i, PIECE / A_VECTOR) {
        Bits loaded = load_vector(call, batch, line, first + i * A_VECTOR);
        if (VECTOR_BITS < 32)
            set_field(&elements, i, VECTOR_BITS, get_field(&loaded, 0, VECTOR_BITS));
        FOR_EACH (w, VECTOR_BITS / 32) elements.word[i * (VECTOR_BITS / 32) + w] = loaded.word[w];
    }
    return finish_piece(call, batch, line, first, &elements);
}
