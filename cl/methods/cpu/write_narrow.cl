// Writes a vector of f32 values to adjacent elements of 8 or 16 bits. It rounds them all at once,
// as the encoders of codec/formats.cl do lane by lane.
//
// Takes: D_TYPE, LANES
// Gives: write_narrow()

typedef VECTOR_OF(float) Floats;

INLINE void write_f16(global uchar *to, Floats values) {
    CONCAT(CONCAT(vstore_half, LANES), _rte)(values, 0, (global half *)to);
}

INLINE void write_bf16(global uchar *to, Floats values) {
    Codes bits = REINTERPRET(uint, values);
    Codes rounded = (bits + BF16_BELOW_HALF_ULP + (bits >> 16 & 1)) >> 16;
    LANES_AT(global, ushort, to) = CONVERT(ushort, values == values ? rounded : (Codes)BF16_NAN);
}

// A NaN becomes 0.
INLINE void write_bytes(global uchar *to, Floats values, float lowest, float highest) {
    const float shifter = 0x1.8p23f; // leaves the nearest whole number in the low bits
    values = values == values ? values : (Floats)0;
    values = values < lowest ? (Floats)lowest : values;
    values = values > highest ? (Floats)highest : values;
    LANES_AT(global, uchar, to) = CONVERT(uchar, REINTERPRET(uint, values + shifter));
}

INLINE void write_s8(global uchar *to, Floats values) { write_bytes(to, values, -128, 127); }
INLINE void write_u8(global uchar *to, Floats values) { write_bytes(to, values, 0, 255); }

INLINE void write_narrow(global uchar *to, const real *values) {
    CONCAT(write_, D_TYPE)(to, LANES_AT(private, float, values));
}
