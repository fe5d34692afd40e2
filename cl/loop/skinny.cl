// For products with only a few columns, whose speed is that of reading A once. Nothing passes
// through local memory on the way in: each work-item loads what it multiplies, many loads at a
// time. A skinny mma part gives, beside the places of the sums:
//   stream_start(&stream, call, work, item)
//   stream_step(&stream, call, k, item)          adds the TILE_K products from k
//   stream_finish(&stream, sums, memory, item)   leaves the totals with the first SLICE_ITEMS items

INLINE void add_products(const Call *call, const Work *work, acc_t *sums, local uchar *memory,
                         uint item) {
    Stream stream;
    stream_start(&stream, call, work, item);
    for (int step = work->step; step < work->end; step++)
        stream_step(&stream, call, step * TILE_K, item);
    stream_finish(&stream, sums, memory, item);
}
