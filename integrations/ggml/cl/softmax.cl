// softmax(scale * in + slope * mask) of each row. A sink is one more score, which has no output.
// A work-group takes a row.

INLINE float slope_of(uint head, Softmax softmax) {
    if (softmax.steep_base == 1) return 1;
    if (head < softmax.steep_heads) return pown(softmax.steep_base, head + 1);
    return pown(softmax.gentle_base, 2 * (head - softmax.steep_heads) + 1);
}

kernel void softmax(TENSOR(out), TENSOR(in), TENSOR(mask), TENSOR(sinks), Softmax settings) {
    local float shared[MOST_LANES];
    EACH_ROW(row, rows_of(out)) {
        Place at = place_of(row, out);
        Row to = ROW(out, at), from = ROW(in, at), masks = REPEATED_ROW(mask, at);
        float slope = slope_of(at.i2, settings);
        float sink = HAS(sinks) ? get(ROW(sinks, place_at(0, 0, 0)), at.i2) : -INFINITY;
        float most = sink, sum = 0;
        EACH_COLUMN(i, in.size0)
        most = fmax(most, settings.scale * get(from, i) + slope * get(masks, i));
        most = group_max(most, shared);
        EACH_COLUMN(i, in.size0) {
            float weight = exp(settings.scale * get(from, i) + slope * get(masks, i) - most);
            put(to, i, weight);
            sum += weight;
        }
        float inverse = 1 / (group_sum(sum, shared) + exp(sink - most));
        EACH_COLUMN(i, in.size0) put(to, i, get(to, i) * inverse);
    }
}
