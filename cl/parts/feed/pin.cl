// To save registers, NVIDIA's compiler works out the address of each load afresh in every k-step,
// which takes more instructions than mma.sync does. It cannot do so with what has been through a
// statement of assembly, even an empty one.
//   this_pin(&call, rows, count)   before the main loop, on a copy of the Call
//
// Takes: THIS_SCALES_ELEMENTS
// Gives: this_pin()

INLINE void this_pin_tensor(Tensor *tensor) {
    ulong address = (ulong)tensor->data;
    PTX("" : "+l"(address));
    tensor->data = (global uchar *)address;
}

INLINE void this_pin_row(this_Part *row) {
    int offset = row->offset, index = row->index;
    PTX("" : "+r"(offset), "+r"(index));
    if (sizeof(offset_t) == sizeof offset) row->offset = offset;
    row->index = index;
}

INLINE void this_pin(Call *call, this_Part *rows, int count) {
    this_pin_tensor(&call->this_tensor);
#if THIS_SCALES_ELEMENTS
    this_pin_tensor(&call->this_scale_tensor);
#endif
    FOR_EACH (r, count) this_pin_row(&rows[r]);
}
