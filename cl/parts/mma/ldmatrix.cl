// NVIDIA's ldmatrix. It loads four matrices of 8 lines of 16 bytes, and each lane gives the address
// of one line. From each matrix, or its transpose, lane l gets the 16-bit elements 2 * (l % 4) and
// the next, of line l / 4.
//
// Takes: nothing
// Gives: load_matrices()

INLINE void load_matrices(uint *out, const local uchar *tile, int offset, bool transposed) {
    uint address = shared_address(tile) + offset;
    if (transposed)
        PTX("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
            : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
            : "r"(address)
            : "memory");
    else
        PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
            : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
            : "r"(address)
            : "memory");
}
