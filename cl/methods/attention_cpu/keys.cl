// A tile of keys and their values, as floats. It is read when the first row needs it, so keys that
// the mask hides from all rows cost little.
//
// Takes: LANES, TILE_N
// Gives: KEY_PITCH, VALUE_PITCH, Keys, begin_keys(), need_keys()

// An odd number of cache lines, so that a column does not crowd a few sets of the cache.
#define SPREAD(floats)                                                                             \
    ((((floats)*4 + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES | 1) * CACHE_LINE_BYTES / 4)
enum { KEY_PITCH = SPREAD(B_PADDED), VALUE_PITCH = SPREAD(V_PADDED) };

typedef struct {
    Vector keys[TILE_N][KEY_PITCH / LANES], values[TILE_N][VALUE_PITCH / LANES];
    int first, count; // the lines after `count` are zeros, up to a whole vector of them
    bool is_read;
} Keys;

INLINE void begin_keys(const Work *work, int first, Keys *tile) {
    tile->first = first;
    tile->count = min(work->keys.end - first, TILE_N);
    tile->is_read = false;
}

INLINE void need_keys(const Call *call, const Work *work, Keys *tile) {
    if (tile->is_read) return;
    tile->is_read = true;
    ROLLED
    for (int i = 0; i < round_up(tile->count, LANES); i++) {
        Place at = key_place(call, work, tile->first + i);
        b_read_line(call, &at, tile->keys[i]);
        v_read_line(call, &at, tile->values[i]);
    }
}
