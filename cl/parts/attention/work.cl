// A piece of work is a tile of rows of one key head, with one part of the keys that they see.
// Hidden keys belong to no piece, so they are never read.
//
// Takes: HAS_LENGTHS, HAS_PAGES, TILE_M, TILE_N
//   SPLITS_KEYS  whether a tile's keys are divided among several pieces
// Gives: Work, Span, take_work(), row_place(), key_place(), visible_keys(), is_within(),
// take_digit()

typedef struct {
    int begin, end;
} Span;

typedef struct {
    int sequence, head, row, part;
    int length; // of the sequence
    Span keys;  // of this piece
    Span clear; // those of them that every row sees
} Work;

INLINE bool is_within(Span span, int key) { return key >= span.begin && key < span.end; }

// Takes the lowest digit off an index.
INLINE int take_digit(int *index, Divisor base) {
    int rest = quotient(*index, base), digit = *index - rest * (int)base.value;
    *index = rest;
    return digit;
}

// Rows past the end stand for the last one, so that only stores need to test for them.
INLINE Place row_place(const Call *call, const Work *work, int row) {
    int query = min(row, call->rows - 1);
    int member = take_digit(&query, call->members);
    return (Place){work->sequence, work->head, member, query, 0, true};
}

// The last query lines up with the last key of its sequence.
INLINE Span keys_of_query(const Call *call, const Work *work, int query) {
    int later = call->is_causal ? call->queries - 1 - query : 0;
    int end = max(work->length - later, 0);
    return (Span){max(end - call->window, 0), end};
}

// The keys of this piece that a row sees.
INLINE Span visible_keys(const Call *call, const Work *work, const Place *row) {
    Span all = keys_of_query(call, work, row->query);
    return (Span){max(all.begin, work->keys.begin), min(all.end, work->keys.end)};
}

// A page that is not in the pool reads as zeros.
INLINE Place key_place(const Call *call, const Work *work, int key) {
    bool is_inside = is_within(work->keys, key);
    Place at = {work->sequence, work->head, 0, 0, is_inside ? key : 0, is_inside};
#if HAS_PAGES
    int within = take_digit(&at.key, call->page_length);
    uint page = is_inside ? pages_bits_at(call, &at, 0).word[0] : 0;
    at.is_inside &= page < (uint)call->pool;
    at.sequence = at.is_inside ? page : 0;
    at.key = within;
#endif
    return at;
}

INLINE int length_of(const Call *call, int sequence) {
#if HAS_LENGTHS
    Place at = {sequence, 0, 0, 0, 0, true};
    return clamp(as_int(lengths_bits_at(call, &at, 0).word[0]), 0, call->keys);
#else
    return call->keys;
#endif
}

// The parts are whole tiles of keys. They follow the sequence's real length, so a short one is
// divided as evenly as a long one.
INLINE Span part_of(const Call *call, Span all, int part) {
    int parts = call->parts.value, steps = (uint)(all.end - all.begin + TILE_N - 1) / TILE_N;
    int least = quotient(steps, call->parts), longer = steps - least * parts;
    long begin = all.begin + (long)(part * least + min(part, longer)) * TILE_N;
    long end = begin + (long)(least + (part < longer)) * TILE_N;
    return (Span){min(begin, (long)all.end), min(end, (long)all.end)};
}

// The last rows see the most keys, so they go first. A band of key heads does so together; the
// first band may be narrower than the others.
INLINE Work take_work(const Call *call, int index) {
    Work work;
    work.part = SPLITS_KEYS ? take_digit(&index, call->parts) : 0;
    int later = index - call->first_band.value * call->tiles.value;
    int in_band = take_digit(&index, call->first_band);
    if (later >= 0) {
        index = later;
        in_band = call->first_band.value + take_digit(&index, call->band);
    }
    work.row = (call->tiles.value - 1 - take_digit(&index, call->tiles)) * TILE_M;
    work.sequence = index * call->band.value + in_band;
    work.head = take_digit(&work.sequence, call->heads);
    work.length = length_of(call, work.sequence);
    Span first = keys_of_query(call, &work, row_place(call, &work, work.row).query);
    Span last = keys_of_query(call, &work, row_place(call, &work, work.row + TILE_M - 1).query);
    Span all = {first.begin, last.end};
    work.keys = SPLITS_KEYS ? part_of(call, all, work.part) : all;
    work.clear = (Span){max(last.begin, work.keys.begin), min(first.end, work.keys.end)};
    return work;
}
