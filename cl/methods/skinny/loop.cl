// For products with only a few columns, whose speed is that of reading A once. A does not pass
// through local memory: each work-item loads what it multiplies, with many loads in flight.
// shares.cl, b_from_cache.cl or b_from_local.cl defines the pipeline:
//   pipeline_start(&pipeline, call, work, memory, item)
//   pipeline_pin(&pipeline, &call)   with PINS_ADDRESSES; see feed/pin.cl
//   pipeline_k_step(&pipeline, call, k, is_early, acc, memory, item)   adds TILE_K products from k
//   pipeline_finish(&pipeline, acc, memory, item)   leaves the totals with the first slice
// `is_early` is a constant. It says that K_STEPS_TOUCHED k-steps, from this one on, lie wholly
// inside k, so that their loads need no bounds test.
//
// Takes: PINS_ADDRESSES, TILE_K
// Gives: add_products()

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *memory,
                         uint item) {
    Pipeline pipeline;
    clear_accumulators(acc);
    pipeline_start(&pipeline, call, work, memory, item);
#if PINS_ADDRESSES
    Call pinned = *call;
    pipeline_pin(&pipeline, &pinned);
    call = &pinned;
#endif
    int k_step = work->k_step;
    for (int early = min(work->end, call->k.length / TILE_K) + 1 - K_STEPS_TOUCHED; k_step < early;
         k_step++)
        pipeline_k_step(&pipeline, call, k_step * TILE_K, true, acc, memory, item);
    for (; k_step < work->end; k_step++)
        pipeline_k_step(&pipeline, call, k_step * TILE_K, false, acc, memory, item);
    pipeline_finish(&pipeline, acc, memory, item);
}
