// Brings a tile of Q, K or V to local memory, as operands:
//   this_begin_feed(&feed, call, work, first, tile, item)   starts to load from row or key `first`
//   this_end_feed(&feed, call, work, first, tile, item)     a barrier then shows the tile to all
// A feed through registers touches the tile only in the second.
//
// Takes: ITEMS, LINE_PIECE, MULTIPLY_F32, THIS_IS_A, THIS_LENGTH
//   THIS_TILE_LINES, THIS_WIDTH  the tile's rows or keys, and the operands in each, padded
//   THIS_IS_OPERAND              whether its stored bits are operands
//   THIS_IS_ASYNC                whether it comes by cp.async
//   THIS_IS_TRANSPOSED           whether its keys are adjacent in local memory
// Gives: this_Feed, this_begin_feed(), this_end_feed()

// To transpose, a work-item takes the same piece of two neighbouring keys.
enum {
    THIS_TOGETHER = THIS_IS_TRANSPOSED ? 2 : 1,
    THIS_ACROSS = THIS_IS_TRANSPOSED ? 2 : THIS_WIDTH / LINE_PIECE, // pieces that neighbours load
    THIS_STORES = LINE_PIECE * OPERAND_BYTES / PIECE_BYTES,         // for a piece
    THIS_DOWN = THIS_TILE_LINES / THIS_TOGETHER,
    THIS_SHARES = THIS_DOWN * THIS_WIDTH / LINE_PIECE,
    THIS_TURNS = (THIS_SHARES + ITEMS - 1) / ITEMS,
};

typedef struct {
    this_Piece pieces[THIS_IS_ASYNC ? 1 : THIS_TURNS][THIS_TOGETHER];
} this_Feed;

INLINE bool this_has_share(uint item, int turn) {
    return THIS_SHARES % ITEMS == 0 || item + turn * ITEMS < THIS_SHARES;
}

INLINE int this_line_of(uint item, int turn) {
    if (ITEMS % THIS_ACROSS == 0 && !THIS_IS_TRANSPOSED)
        return item / THIS_ACROSS + turn * (ITEMS / THIS_ACROSS);
    return (item + turn * ITEMS) / THIS_ACROSS % THIS_DOWN * THIS_TOGETHER;
}

INLINE int this_col_of(uint item, int turn) {
    uint share = item + turn * ITEMS;
    uint beyond = THIS_IS_TRANSPOSED ? share / (THIS_ACROSS * THIS_DOWN) * THIS_ACROSS : 0;
    return (beyond + share % THIS_ACROSS) * LINE_PIECE;
}

INLINE Place this_line_place(const Call *call, const Work *work, int line) {
    return THIS_IS_A ? row_place(call, work, line) : key_place(call, work, line);
}

INLINE void this_begin_feed(this_Feed *feed, const Call *call, const Work *work, int first,
                            local uchar *tile, uint item) {
    FOR_EACH (turn, THIS_TURNS)
        FOR_EACH (i, THIS_TOGETHER) {
            if (!this_has_share(item, turn)) continue;
            int line = this_line_of(item, turn) + i, col = this_col_of(item, turn);
            Place at = this_line_place(call, work, first + line);
#if THIS_IS_ASYNC
            copy_piece(shared_address(tile) + this_local_offset(line, col),
                       this_address(call, this_offset(call, &at) + col),
                       at.is_inside && col < THIS_LENGTH);
#else
            this_fetch(&feed->pieces[turn][i], call, &at, col);
#endif
        }
    if (THIS_IS_ASYNC) commit_copies();
}

INLINE Bits this_operands(const Call *call, const Work *work, int line, int col,
                          const this_Piece *piece) {
    Bits operands = no_bits();
#if THIS_IS_OPERAND
    FOR_EACH (w, LINE_PIECE * OPERAND_BYTES / 4) operands.word[w] = piece->word[w];
#else
    float values[LINE_PIECE];
    Place at = this_line_place(call, work, line);
    this_expand(call, &at, col, piece, values);
    FOR_EVERY (i, LINE_PIECE, 4 / OPERAND_BYTES)
        operands.word[i * OPERAND_BYTES / 4] =
            MULTIPLY_F32 ? as_uint(values[i]) : operand_pair(values[i], values[i | 1]);
#endif
    return operands;
}

INLINE void this_end_feed(this_Feed *feed, const Call *call, const Work *work, int first,
                          local uchar *tile, uint item) {
#if THIS_IS_ASYNC
    AWAIT_COPIES(0);
#else
    FOR_EACH (turn, THIS_TURNS) {
        if (!this_has_share(item, turn)) continue;
        int line = this_line_of(item, turn), col = this_col_of(item, turn);
        Bits own = this_operands(call, work, first + line, col, &feed->pieces[turn][0]);
#if THIS_IS_TRANSPOSED
        Bits next = this_operands(call, work, first + line + 1, col, &feed->pieces[turn][1]);
        FOR_EACH (i, LINE_PIECE)
            *(local uint *)(tile + this_local_offset(col + i, line)) =
                get_field(&own, i, 16) | get_field(&next, i, 16) << 16;
#else
        // A piece of f32 goes to both halves of its line, so that neighbours' stores are adjacent.
        FOR_EACH (part, THIS_STORES)
            store_local(tile + this_local_offset(line, (col + part * THIS_WIDTH) / THIS_STORES),
                        PIECE_BYTES, words_from(&own, part * PIECE_BYTES));
#endif
    }
#endif
}
