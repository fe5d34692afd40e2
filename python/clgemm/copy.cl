// Copies between a view with any strides and a temporary, and converts the elements.
//
// Takes: FROM and TO, the types; CONVERT(x); IS_GATHER, whether the view is the source

// For each dimension, `dims` holds the size, the view's stride and the temporary's.
kernel void copy(global const FROM *from, global TO *to, long in_view, global const long *dims,
                 int rank) {
    long rest = get_global_id(0);
    long in_temporary = 0;
    for (int d = 0; d < rank; d++, dims += 3) {
        long index = rest % dims[0];
        in_view += index * dims[1];
        in_temporary += index * dims[2];
        rest /= dims[0];
    }
    FROM x = from[IS_GATHER ? in_view : in_temporary];
    to[IS_GATHER ? in_temporary : in_view] = CONVERT(x);
}
