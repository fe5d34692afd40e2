// Memory that will soon be needed. A block's lines are too short for the processor to see them
// coming, so they are listed here, and the multiplying loop asks for them one piece at a time.

enum { STRETCH_BYTES = 4 * CACHE_LINE_BYTES, MOST_STRETCHES = 1024 };

typedef struct {
    int count, next;
    int gap; // turns of the loop from one piece to the next
    size_t stretches[MOST_STRETCHES];
} Lookahead;

INLINE void look_at(Lookahead *ahead, const global uchar *start, int bytes) {
    size_t first = (size_t)start & -CACHE_LINE_BYTES, end = (size_t)start + bytes;
    size_t last = max(first, (end + CACHE_LINE_BYTES - 1 - STRETCH_BYTES) & -CACHE_LINE_BYTES);
    int count = ahead->count;
    ROLLED
    for (size_t at = first; at < end && count < MOST_STRETCHES; at += STRETCH_BYTES) {
        ahead->stretches[count++] = min(at, last);
    }
    ahead->count = count;
}

// Spreads the pieces over `turns`, since a burst would fill the core's queue of misses.
INLINE void pace(Lookahead *ahead, int turns) {
    enum { LONGEST_GAP = 4 }; // that a branch predictor surely learns
    ahead->next = 0;
    ahead->gap = clamp(turns / (ahead->count + 1), 1, (int)LONGEST_GAP);
}

INLINE void fetch_stretch(size_t stretch) {
    FOR_EVERY (byte, STRETCH_BYTES, CACHE_LINE_BYTES) fetch_ahead(stretch + byte);
}
