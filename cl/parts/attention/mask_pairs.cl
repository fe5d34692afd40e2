// A mask of 16 bits, for NVIDIA's accumulators: the two adjacent keys of a lane share a word. The
// contract is in mask_elements.cl.
//
// Takes: MASK_TYPE, OWN_KEYS, OWN_ROWS, TILE_N
// Gives: Masks, fetch_masks(), add_masks()

typedef struct {
    uint pairs[OWN_ROWS][OWN_KEYS / 2];
} Masks;

INLINE void fetch_words(uint *pairs, const Call *call, const Place *row, int first, bool is_whole) {
    const global uchar *line = mask_address(call, mask_offset(call, row));
    FOR_EVERY (j, OWN_KEYS, 2) {
        bool is_inside = is_whole || first + own_key(0, j) < call->keys;
        pairs[j / 2] = is_inside ? ((const global uint *)line + first / 2)[own_key(0, j) / 2] : 0;
    }
}

INLINE void fetch_halves(uint *pairs, const Call *call, Place at, int first) {
    FOR_EACH (j, OWN_KEYS) {
        at.key = min(first + own_key(0, j), call->keys - 1);
        uint code = mask_bits_at(call, &at, 0).word[0];
        pairs[j / 2] = j % 2 ? pairs[j / 2] | code << 16 : code;
    }
}

INLINE void fetch_masks(Masks *masks, const Call *call, const Work *work, int first, uint item) {
    bool has_words = call->is_mask_aligned && (first | call->keys) % 2 == 0;
    FOR_EACH (r, OWN_ROWS) {
        Place row = row_place(call, work, work->row + own_row(item, r));
        if (has_words && first <= call->keys - TILE_N)
            fetch_words(masks->pairs[r], call, &row, first + own_key(item, 0), true);
        else if (has_words)
            fetch_words(masks->pairs[r], call, &row, first + own_key(item, 0), false);
        else
            fetch_halves(masks->pairs[r], call, row, first + own_key(item, 0));
    }
}

INLINE void add_masks(const Masks *masks, const Call *call, const Work *work, int first,
                      Scores scores, uint item) {
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (j, OWN_KEYS) {
            Bits pair = bits_of((uint4)masks->pairs[r][j / 2]);
            scores[r][j] += CONCAT(decode_, MASK_TYPE)(&pair, j % 2);
        }
}
