// Brings one of an input's quantisers, its scales or its zero points, into the stages, for the
// consumers to apply. A k-step has QUANTISER_GROUPS groups of k, in each of which no quantiser
// changes. A stage holds a word for each group and row.
//   this_fill_queue(&queue, call, batch, row, k, item)   loads those of QUEUED_K_STEPS k-steps, so
//                                                        that few k-steps wait for memory
//   this_stage(&queue, turn, stage, item)                writes those of one of them
//   this_staged(stage, group, row)                       reads one
//
// Takes: FEED_ITEMS, THIS_ROW_AXIS, THIS_TYPE, TILE_K
//   QUANTISER_GROUPS  the groups in a k-step; 0 if no quantiser is staged
//   QUEUED_K_STEPS    the k-steps whose quantisers are loaded together
//   THIS_STAGED_ROWS  the rows of the tile; 1 if they all share a quantiser, and 0 if there is none
//   THIS_WORDS_AT     the offset of its words in a stage
//   THIS_ALONG_K      whether a row's quantisers are adjacent in memory
//   STAGES_FLOATS     whether the words are decoded to f32; otherwise they are the stored bits
// Gives: this_Queue, this_fill_queue(), this_stage(), this_staged()

#if THIS_STAGED_ROWS
enum {
    THIS_QUEUED_GROUPS = QUEUED_K_STEPS * QUANTISER_GROUPS,
    THIS_QUEUED = THIS_QUEUED_GROUPS * THIS_STAGED_ROWS,
    THIS_EACH = (THIS_QUEUED + FEED_ITEMS - 1) / FEED_ITEMS,
};

typedef struct {
    uint word[THIS_EACH];
} this_Queue;

// The row and the group of a work-item's word `i`. Neighbours follow memory.
INLINE uint2 this_queued_place(uint item, int i) {
    uint index = item + i * FEED_ITEMS;
    return THIS_ALONG_K ? (uint2)(index / THIS_QUEUED_GROUPS, index % THIS_QUEUED_GROUPS)
                        : (uint2)(index % THIS_STAGED_ROWS, index / THIS_STAGED_ROWS);
}

INLINE bool this_is_queued(uint item, int i) {
    return THIS_QUEUED % FEED_ITEMS == 0 || item + i * FEED_ITEMS < THIS_QUEUED;
}

// Past the end of either axis the elements are zeros, and so are the quantisers.
INLINE void this_fill_queue(this_Queue *queue, const Call *call, int batch, int first_row,
                            int first_k, int item) {
    FOR_EACH (i, THIS_EACH) {
        uint2 place = this_queued_place(item, i);
        int row = first_row + place.x, k = first_k + place.y * (TILE_K / QUANTISER_GROUPS);
        bool inside =
            this_is_queued(item, i) & (row < call->THIS_ROW_AXIS.length) & (k < call->k.length);
        queue->word[i] = this_load_if(call, inside, this_offset(call, batch, row, k), 1).word[0];
    }
}

INLINE void this_stage(const this_Queue *queue, uint turn, local uchar *stage, int item) {
    local uint *words = (local uint *)(stage + THIS_WORDS_AT);
    FOR_EACH (i, THIS_EACH) {
        uint2 place = this_queued_place(item, i);
        if (!this_is_queued(item, i) || place.y / QUANTISER_GROUPS != turn) continue;
        Bits bits = bits_of((uint4)(queue->word[i], 0, 0, 0));
        words[place.y % QUANTISER_GROUPS * THIS_STAGED_ROWS + place.x] =
            STAGES_FLOATS ? as_uint((float)CONCAT(decode_, THIS_TYPE)(&bits, 0)) : bits.word[0];
    }
}

INLINE uint this_staged(const local uchar *stage, int group, int row) {
    const local uint *words = (const local uint *)(stage + THIS_WORDS_AT);
    return words[group * THIS_STAGED_ROWS + (THIS_STAGED_ROWS > 1 ? row : 0)];
}
#else
typedef char this_Queue;

INLINE void this_fill_queue(this_Queue *queue, const Call *call, int batch, int first_row,
                            int first_k, int item) {}
INLINE void this_stage(const this_Queue *queue, uint turn, local uchar *stage, int item) {}
INLINE uint this_staged(const local uchar *stage, int group, int row) { return 0; }
#endif
