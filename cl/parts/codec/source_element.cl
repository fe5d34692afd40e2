// In the place of element.cl, for an input that is a converted copy. The copy may have lost an
// element to the range of f16, so this reads the tensors that it was made of.
//
// Takes: element_t
// Gives: this_element()

INLINE element_t this_element(const Call *call, int batch, this_Part row, int k) {
    return this_source_element(call, batch, this_source_row_part(call, batch, row.index), k);
}
