// The four lanes of a quad hold the same rows of a tensor core's fragments, so they can share the
// work on those rows' scales and zero points.
//
// Takes: nothing
// Gives: from_lane_of_quad()

INLINE uint from_lane_of_quad(uint word, uint lane) {
    enum { WITHIN_QUADS = (WARP - QUAD) << 8 | (QUAD - 1) };
    PTX("shfl.sync.idx.b32 %0, %0, %1, %2, 0xffffffff;"
        : "+r"(word)
        : "r"(lane), "n"(WITHIN_QUADS));
    return word;
}
