// A software prefetcher. A block's lines are too short for the hardware's prefetcher to follow. So
// the memory that will be needed next is listed here, and the microkernel prefetches it one stretch
// at a time.
//
// Takes: nothing
// Gives: Lookahead, look_at(), pace(), fetch_stretch()

enum { STRETCH_BYTES = 4 * CACHE_LINE_BYTES, MOST_STRETCHES = 1024 };

typedef struct {
    int count, next;
    int gap; // turns of the microkernel's loop from one stretch to the next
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

// Spreads the stretches over `turns`, since a burst would fill the core's queue of cache misses.
INLINE void pace(Lookahead *ahead, int turns) {
    enum { LONGEST_GAP = 4 }; // a branch predictor surely learns a period this short
    ahead->next = 0;
    ahead->gap = clamp(turns / (ahead->count + 1), 1, (int)LONGEST_GAP);
}

INLINE void fetch_stretch(size_t stretch) {
    FOR_EVERY (byte, STRETCH_BYTES, CACHE_LINE_BYTES) fetch_ahead(stretch + byte);
}
