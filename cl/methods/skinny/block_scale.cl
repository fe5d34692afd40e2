// An input's scale for the block of k that holds `k`, for a loop that scales its sums; 1 if the
// epilogue applies the scale or there is none.
//
// Takes: THIS_SCALES_ELEMENTS, THIS_SCALE_TYPE
// Gives: this_block_scale()

INLINE acc_t this_block_scale(const Call *call, int batch, this_Part row, int k, bool is_inside) {
#if THIS_SCALES_ELEMENTS
    Bits scale = this_scale_load_if(call, is_inside || k < call->k.length,
                                    this_scale_offset(call, batch, row.index, k), 1);
    return CONCAT(decode_, THIS_SCALE_TYPE)(&scale, 0);
#else
    return 1;
#endif
}
