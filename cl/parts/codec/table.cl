// Looks up 4-bit codes in a table that lies in NVIDIA's registers. In constant memory, a warp would
// read each different value in a turn of its own. The table is held in planes: a plane has the same
// byte of all 16 values.
//
// Takes: nothing
// Gives: TABLE_LENGTH, plane_of(), four_from_plane(), pair_of_planes()

enum { TABLE_LENGTH = 16 };

INLINE uint4 plane_of(constant float *values, int byte) {
    Bits plane = no_bits();
    FOR_EACH (i, TABLE_LENGTH) set_field(&plane, i, 8, as_uint(values[i]) >> 8 * byte & 0xFF);
    return words_from(&plane, 0);
}

// The bytes for the four codes among which code `i` lies. Their neighbours share all of this work.
INLINE uint four_from_plane(uint4 plane, const Bits *codes, int i) {
    uint word = codes->word[i / 8], down = i / 4 % 2 * 16;
    uint within_half = (word & 0x77777777) >> down;
    uint which_half = ((word >> 1 & 0x44444444) | 0x32103210) >> down;
    return pick_bytes(pick_bytes(plane.x, plane.y, within_half),
                      pick_bytes(plane.z, plane.w, within_half), which_half);
}

// Two 16-bit values, for the codes 2 * pair and the next.
INLINE uint pair_of_planes(uint4 low, uint4 high, const Bits *codes, int pair) {
    return pick_bytes(four_from_plane(low, codes, 2 * pair), four_from_plane(high, codes, 2 * pair),
                      pair % 2 ? 0x7362 : 0x5140);
}
