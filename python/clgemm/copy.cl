// Copies between a view with any strides and a dense temporary, and converts the elements.
//
// Takes: FROM and TO, the types; CONVERT(x); IS_GATHER, whether the view is the source

// `dims` holds the size and the view's stride of each dimension, the temporary's fastest first.
kernel void copy(global const FROM *from, global TO *to, long offset, global const long *dims,
                 int rank) {
    long index = get_global_id(0);
    long rest = index;
    for (int d = 0; d < rank; d++) {
        offset += rest % dims[2 * d] * dims[2 * d + 1];
        rest /= dims[2 * d];
    }
    FROM x = from[IS_GATHER ? offset : index];
    to[IS_GATHER ? index : offset] = CONVERT(x);
}
