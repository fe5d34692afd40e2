// Rotary position embedding of (dim, heads, tokens, batch). The first heads go to `out`, the next
// to a cache of keys, and the rest, unrotated, to a cache of values. Each of the three may be
// absent. Token t goes to row key_rows[t] or value_rows[t], or nowhere if that is out of range.
//
// Takes: VARIANT, one of the following
enum {
    ADJACENT,    // rotates elements 2i and 2i + 1
    HALVES,      // this and the rest rotate elements i and i + pairs
    SECTIONS,    // a token has four positions, each for a section of the pairs
    INTERLEAVED, // the first three of them take turns
    VISION,      // sections, each of which starts again at the highest frequency
};

INLINE uint section_of(uint sector, Rope rope) {
    if (VARIANT != INTERLEAVED)
        return (sector >= rope.end0) + (sector >= rope.end1) + (sector >= rope.end2);
    uint turn = sector % 3;
    uint length = turn == 0 ? rope.end0 : turn == 1 ? rope.end1 - rope.end0 : rope.end2 - rope.end1;
    return sector < 3 * length ? turn : 3;
}

INLINE float angle_of(uint pair, uint token, uint tokens, Row positions, Row divisors, Rope rope) {
    uint section = 0, power = pair;
    if (VARIANT >= SECTIONS) section = section_of(pair % rope.end3, rope);
    if (VARIANT == VISION) {
        uint start = section == 0   ? 0
                     : section == 1 ? rope.end0
                     : section == 2 ? rope.end1
                                    : rope.end2;
        power = pair % rope.end3 - start;
    }
    float angle = get_int(positions, section * tokens + token) * pown(rope.ratio, power);
    if (divisors.type != none) angle /= get(divisors, pair);
    float ramp = 1 - clamp((pair - rope.ramp_start) / rope.ramp_length, 0.0f, 1.0f);
    return mix(angle * rope.compression, angle, ramp * rope.ramp_height);
}

// What happens to two elements of a head.
typedef struct {
    uint i, j;
    bool turns;
    float cosine, sine;
} Rotation;

INLINE void put_pair(Row to, Row from, Rotation by, bool turns) {
    float x = get(from, by.i), y = get(from, by.j);
    put(to, by.i, turns ? x * by.cosine - y * by.sine : x);
    put(to, by.j, turns ? x * by.sine + y * by.cosine : y);
}

kernel void rope(TENSOR(in), TENSOR(positions), TENSOR(divisors), TENSOR(out), TENSOR(keys),
                 TENSOR(key_rows), TENSOR(values), TENSOR(value_rows), Rope settings) {
    Place origin = place_at(0, 0, 0);
    Layout bundles = in;
    bundles.size1 = (in.size1 + settings.heads_at_once - 1) / settings.heads_at_once;
    uint first_key = HAS(out) ? out.size1 : 0, first_value = first_key + keys.size1;
    EACH_ROW(bundle, rows_of(bundles)) {
        Place at = place_of(bundle, bundles);
        ulong key_row = HAS(keys) ? get_index(ROW(key_rows, origin), at.i2) : 0;
        ulong value_row = HAS(values) ? get_index(ROW(value_rows, origin), at.i2) : 0;
        uint first_head = at.i1 * settings.heads_at_once;
        uint end_head = min(first_head + settings.heads_at_once, in.size1);
        EACH_COLUMN(column, in.size0 / 2) {
            uint pair = column - settings.first / 2;
            Rotation by = {2 * column, 2 * column + 1, pair < settings.pairs, 0, 0};
            if (by.turns) {
                float angle = angle_of(pair, at.i2, in.size2, ROW(positions, origin),
                                       ROW(divisors, origin), settings);
                by.cosine = cos(angle) * settings.magnitude;
                by.sine = sin(angle) * settings.magnitude;
                if (VARIANT != ADJACENT) by.i = settings.first + pair, by.j = by.i + settings.pairs;
            }
            for (uint head = first_head; head < end_head; head++) {
                Place own = place_at(head, at.i2, at.i3);
                Row from = ROW(in, own);
                if (HAS(out) && head < first_key) {
                    put_pair(ROW(out, own), from, by, by.turns);
                } else if (HAS(keys) && head < first_value) {
                    if (key_row < keys.size2)
                        put_pair(ROW(keys, place_at(head - first_key, key_row, 0)), from, by,
                                 by.turns);
                } else if (HAS(values) && value_row < values.size2) {
                    put_pair(ROW(values, place_at(head - first_value, value_row, 0)), from, by,
                             false);
                }
            }
        }
    }
}
