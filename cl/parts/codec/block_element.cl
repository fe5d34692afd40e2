// In the place of element.cl, for a block format.
//
// Takes: THIS_BLOCK_LENGTH, element_t
// Gives: this_element()

INLINE element_t this_element(const Call *call, int batch, this_Part row, int k) {
    this_Part along = this_k_part(call, k);
    this_Excerpt excerpt;
    this_load_excerpt(&excerpt, this_address(call, row.offset + along.offset),
                      (uint)k % THIS_BLOCK_LENGTH, 1, this_inside(call, row, along));
    float2 scales = this_scale_and_min(&excerpt);
    return this_code(&excerpt, 0) * scales.x + scales.y;
}
