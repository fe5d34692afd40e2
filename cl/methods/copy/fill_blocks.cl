// Fills a tile, which has TILE_PIECES pieces of each of its TILE_LINES lines. A work-item loads a
// block of A_VECTOR lines by one piece, and transposes it in registers.
//
// Takes: A_BITS, A_VECTOR, ITEMS, TILE_PIECES
// Gives: TILE_LINES, place_in_tile(), fill_tile()

enum {
    BLOCKS_ACROSS = ITEMS / TILE_PIECES,
    TILE_LINES = BLOCKS_ACROSS * A_VECTOR,
    VECTOR_WORDS = A_VECTOR * A_BITS / 32,
    IN_A_WORD = A_BITS < 32 ? 32 / A_BITS : 1, // elements
    ELEMENT_WORDS = A_BITS > 32 ? A_BITS / 32 : 1,
    VECTORS = PIECE > IN_A_WORD ? PIECE : IN_A_WORD,
};

typedef struct {
    uint word[VECTORS][VECTOR_WORDS];
} Block;

// Exchanges the upper right and lower left quarters of each square whose side is 2 * `span`.
INLINE void exchange_quarters(Block *block, int span) {
    uint shift = span * A_BITS % 32, lower = 0xFFFFFFFFu / ((1u << shift) + 1);
    FOR_EACH (v, VECTORS)
        FOR_EACH (w, VECTOR_WORDS) {
            if (v & span) continue;
            uint *top = &block->word[v][w], *bottom = &block->word[(v + span) % VECTORS][w];
            uint difference = (*top >> shift ^ *bottom) & lower;
            *bottom ^= difference;
            *top ^= difference << shift;
        }
}

// Leaves each word with adjacent elements of one line.
INLINE void load_block(const Call *call, int batch, int line, int first, Block *block) {
    FOR_EACH (v, VECTORS) {
        Bits loaded = no_bits();
        if (v < PIECE) loaded = load_vector(call, batch, line, first + v);
        FOR_EACH (w, VECTOR_WORDS) block->word[v][w] = loaded.word[w];
    }
    if (IN_A_WORD > 4) exchange_quarters(block, 4);
    if (IN_A_WORD > 2) exchange_quarters(block, 2);
    if (IN_A_WORD > 1) exchange_quarters(block, 1);
}

INLINE Bits line_of_block(const Block *block, int line) {
    Bits elements = no_bits();
    FOR_EACH (i, VECTORS / IN_A_WORD)
        FOR_EACH (w, ELEMENT_WORDS)
            elements.word[i * ELEMENT_WORDS + w] =
                block->word[i * IN_A_WORD + line % IN_A_WORD][line / IN_A_WORD * ELEMENT_WORDS + w];
    return elements;
}

// Swizzled, so that neither the blocks nor the lines meet in a bank.
INLINE int place_in_tile(int line, int piece) {
    return line * TILE_PIECES + (piece ^ line / A_VECTOR % TILE_PIECES);
}

// `at` is the tile's first element, its first line, and its index in the batch.
INLINE void fill_tile(const Call *call, int3 at, int item, local uint4 *tile) {
    int line = item % BLOCKS_ACROSS * A_VECTOR, piece = item / BLOCKS_ACROSS;
    int first = at.x + piece * PIECE;
    Block block;
    load_block(call, at.z, at.y + line, first, &block);
    FOR_EACH (i, A_VECTOR) {
        Bits elements = line_of_block(&block, i);
        tile[place_in_tile(line + i, piece)] =
            finish_piece(call, at.z, at.y + line + i, first, &elements);
    }
}
