// For products with only a few columns, whose speed is that of reading A once. A does not pass
// through local memory: each work-item loads what it multiplies, many loads at a time. A skinny mma
// part gives, beside the places of the sums:
//   pipeline_start(&stream, call, work, memory, item)
//   pipeline_k_step(&stream, call, k, is_early, sums, memory, item)   adds the TILE_K products from
//   k;
//       `is_early` is a constant, and says that the next K_STEPS_TOUCHED steps lie wholly inside k
//   pipeline_finish(&stream, sums, memory, item)   leaves the totals with the first SLICE_ITEMS
//   items

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *memory,
                         uint item) {
    Pipeline pipeline;
    clear_accumulators(acc);
    pipeline_start(&pipeline, call, work, memory, item);
    int k_step = work->k_step;
    for (int early = min(work->end, call->k.length / TILE_K) + 1 - K_STEPS_TOUCHED; k_step < early;
         k_step++)
        pipeline_k_step(&pipeline, call, k_step * TILE_K, true, acc, memory, item);
    for (; k_step < work->end; k_step++)
        pipeline_k_step(&pipeline, call, k_step * TILE_K, false, acc, memory, item);
    pipeline_finish(&pipeline, acc, memory, item);
}
