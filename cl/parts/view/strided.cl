// A view finds the elements of an input, A or B. An element's offset is the sum of a part for its
// row (of m or n) and a part for its k, so a loop works out each part once:
//   this_Part this_row_part(call, batch, row)   a row past the end is replaced by a valid one
//   this_Part this_k_part(call, k)
//   this_Part this_moved(call, part, is_k, dim, turns)   `turns` further along one dimension
//   bool this_inside(call, row_part, k_part)    false where the element is zero and has no memory
// This view is for an input without padding: only a k past the end is outside.
//
// Takes: THIS_ROW_AXIS
// Gives: this_Part, this_row_part(), this_k_part(), this_moved(), this_inside()

typedef struct {
    offset_t offset;
    int index;
} this_Part;

INLINE this_Part this_row_part(const Call *call, int batch, int row) {
    if (row >= call->THIS_ROW_AXIS.length) row = 0;
    return (this_Part){this_batch_offset(call, batch) + this_row_offset(call, row), row};
}

INLINE this_Part this_k_part(const Call *call, int k) {
    return (this_Part){this_col_offset(call, k), k};
}

INLINE this_Part this_moved(const Call *call, this_Part part, bool is_k, int dim, int turns) {
    part.offset += turns * (is_k ? call->this_tensor.col : call->this_tensor.row)[dim];
    return part;
}

INLINE bool this_inside(const Call *call, this_Part row, this_Part k) {
    return k.index < call->k.length;
}
