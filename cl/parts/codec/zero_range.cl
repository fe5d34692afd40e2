// Tests whether all the zero points of an input's row lie in the range of the input's type. Only
// then are its integer sums sure to fit their accumulators: see epilogue/exact.cl.
//
// Takes: THIS_ZERO_COL_BLOCKS, THIS_ZERO_COL_DIMS
//   THIS_CHECKS_ZEROS  whether its zero points are s32, and so may lie outside that range
//   THIS_LOWEST, THIS_HIGHEST  the range
// Gives: this_zeros_fit()

INLINE bool this_zeros_fit(const Call *call, int batch, int row) {
    bool fit = true;
#if THIS_CHECKS_ZEROS
    uint end = THIS_ZERO_COL_DIMS ? call->k.length : call->k.length > 0;
    uint block = THIS_ZERO_COL_BLOCKS ? call->this_zero_tensor.col_block.value : 1;
    NO_UNROLL
    for (uint k = 0; k < end; k += block) {
        Bits bits = this_zero_load_if(call, true, this_zero_offset(call, batch, row, k), 1);
        fit &= decode_s32(&bits, 0) >= THIS_LOWEST && decode_s32(&bits, 0) <= THIS_HIGHEST;
    }
#endif
    return fit;
}
