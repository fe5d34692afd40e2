// For products with only a few columns, whose speed is that of reading A once. A does not pass
// through local memory: each work-item loads what it multiplies, many loads at a time. A skinny mma
// part gives, beside the places of the sums:
//   stream_start(&stream, call, work, memory, item)
//   stream_step(&stream, call, k, is_early, sums, memory, item)   adds the TILE_K products from k;
//       `is_early` is a constant, and says that the next STREAM_REACH steps lie wholly inside k
//   stream_finish(&stream, sums, memory, item)   leaves the totals with the first SLICE_ITEMS items

INLINE void add_products(const Call *call, const Work *work, acc_t *sums, local uchar *memory,
                         uint item) {
    Stream stream;
    clear_sums(sums);
    stream_start(&stream, call, work, memory, item);
    int step = work->step;
    for (int early = min(work->end, call->k.length / TILE_K) + 1 - STREAM_REACH; step < early;
         step++)
        stream_step(&stream, call, step * TILE_K, true, sums, memory, item);
    for (; step < work->end; step++)
        stream_step(&stream, call, step * TILE_K, false, sums, memory, item);
    stream_finish(&stream, sums, memory, item);
}
