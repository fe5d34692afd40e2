// A reader brings a sub-group's fragments of one input, for one k-step, from memory to registers:
//   this_can_read(call, batch, tile_row)   whether it serves that tile; the same for a work-group
//   THIS_READS_PAST_K                      whether it serves a last k-step that is partly outside
//   this_read_k_step(fragments, call, batch, row, k, lane)
//   this_prefetch(call, batch, tile_row, k, warp)   this sub-group's share of a later k-step
// This reader uses gather.cl, and so serves any input.
//
// Takes: MMA_K
// Gives: THIS_READS_PAST_K, this_can_read(), this_read_k_step(), this_prefetch()

enum { THIS_READS_PAST_K = 0 };

INLINE bool this_can_read(const Call *call, int batch, int tile_row) { return true; }

INLINE void this_read_k_step(this_Fragment fragments[K_BLOCKS][THIS_BLOCKS], const Call *call,
                             int batch, int row, int k, uint lane) {
    FOR_EACH (j, K_BLOCKS)
        this_gather_blocks(fragments[j], call, batch, row, k + j * MMA_K, lane, true);
}

INLINE void this_prefetch(const Call *call, int batch, int tile_row, int k, int warp) {}
