// A consumer loads its own scales and zero points, a stretch of k-steps at a time. The four lanes
// of a quad each load a quarter of those of their two rows, and hand them round.
//
// Takes: A_SCALES_ELEMENTS, HAS_A_ZERO, TILE_K
//   QUANTISER_K  the length of a group, up to a slice's part of a k-step
//   HELD_GROUPS  the groups whose values a lane holds
// Gives: STRETCH, Quantisers, load_quantisers(), scale_of(), zero_of()

enum { GROUPS = SLICE_K / QUANTISER_K, STRETCH = QUAD * HELD_GROUPS / GROUPS };

typedef struct {
    uint scales[2][HELD_GROUPS], zeros[2][HELD_GROUPS];
} Quantisers;

// Past the end of either axis the elements are zeros, and so are the quantisers.
INLINE void load_quantisers(Quantisers *to, const Call *call, const Work *work, int first_step,
                            int slice, uint item) {
    FOR_EACH (i, HELD_GROUPS) {
        uint group = item % QUAD * HELD_GROUPS + i, k_step = first_step + group / GROUPS;
        uint k = k_step * TILE_K + slice * SLICE_K + group % GROUPS * QUANTISER_K;
        FOR_EACH (r, 2) {
            int row = work->row + acc_row(item, r);
            bool inside = (row < call->m.length) & (k_step < work->end) & (k < call->k.length);
#if A_SCALES_ELEMENTS
            to->scales[r][i] =
                a_scale_load_if(call, inside, a_scale_offset(call, work->batch, row, k), 1).word[0];
#endif
#if HAS_A_ZERO
            to->zeros[r][i] =
                a_zero_load_if(call, inside, a_zero_offset(call, work->batch, row, k), 1).word[0];
#endif
        }
    }
}

// `step` counts within the stretch, and `k` within the slice's part of that k-step.
INLINE Bits handed_round(const uint *words, int step, int k) {
    uint lane = step * (GROUPS / HELD_GROUPS) + k / QUANTISER_K / HELD_GROUPS;
    return bits_of((uint4)(from_lane_of_quad(words[k / QUANTISER_K % HELD_GROUPS], lane), 0, 0, 0));
}

INLINE Bits scale_of(const Quantisers *from, int r, int step, int k) {
    return A_SCALES_ELEMENTS ? handed_round(from->scales[r], step, k) : no_bits();
}

INLINE Bits zero_of(const Quantisers *from, int r, int step, int k) {
    return HAS_A_ZERO ? handed_round(from->zeros[r], step, k) : no_bits();
}
