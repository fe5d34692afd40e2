// scaled_sum(call, place, i, sum) multiplies sum `i` of a run by alpha, and by those scales of A
// and B that are constant along k.
//
// Takes: A_SCALES_ELEMENTS, A_SCALE_TYPE, B_SCALES_ELEMENTS, B_SCALE_TYPE, CHECKS_ZEROS,
// DEFERS_FAR_ZEROS, HAS_A_SCALE, HAS_B_SCALE, REAL_IS_DOUBLE, REAL_IS_INTEGER, WIDE_SUMS
// Gives: scaled_sum()

#define SCALES_ROWS (HAS_A_SCALE && !A_SCALES_ELEMENTS)
#define SCALES_COLS (HAS_B_SCALE && !B_SCALES_ELEMENTS)

#if REAL_IS_INTEGER
// The sum is clamped so that the product cannot wrap. A clamped product still saturates D, whatever
// the epilogue adds to it.
INLINE real scaled_sum(const Call *call, Place place, int i, real sum) {
    long most = (1L << 62) / max(max(call->alpha, -call->alpha), 1L);
    return call->alpha *
           (WIDE_SUMS || CHECKS_ZEROS || DEFERS_FAR_ZEROS ? clamp(sum, -most, most) : sum);
}
#elif SCALES_ROWS || SCALES_COLS
// The product of the scales may overflow or underflow a `real`, though the result would not. So
// each scale is split into two factors, both near its square root. The sum is multiplied by the
// product of the first factors, and then by that of the second.
typedef struct {
    real power, rest; // the first is a power of two
} Scale;

INLINE Scale split_scale(real scale) {
#if REAL_IS_DOUBLE
    ulong power = (as_ulong(scale) >> 1 & as_ulong(1.0)) + as_ulong(0x1p-511);
    return (Scale){as_double(power), scale * as_double(2 * as_ulong(1.0) - power)};
#else
    uint power = (as_uint(scale) >> 1 & as_uint(1.0f)) + as_uint(0x1p-63f);
    return (Scale){as_float(power), scale * as_float(2 * as_uint(1.0f) - power)};
#endif
}

INLINE Scale combined(Scale x, real y) {
    Scale split = split_scale(y);
    return (Scale){x.power * split.power, x.rest * split.rest};
}

INLINE real scaled_sum(const Call *call, Place place, int i, real sum) {
    Scale scale = split_scale(call->alpha);
#if SCALES_ROWS
    int row = min(place.row, call->m.length - 1);
    Bits a = a_scale_load_if(call, true, a_scale_offset(call, place.batch, row, 0), 1);
    scale = combined(scale, CONCAT(decode_, A_SCALE_TYPE)(&a, 0));
#endif
#if SCALES_COLS
    int col = min(place.col + i, call->n.length - 1);
    Bits b = b_scale_load_if(call, true, b_scale_offset(call, place.batch, col, 0), 1);
    scale = combined(scale, CONCAT(decode_, B_SCALE_TYPE)(&b, 0));
#endif
    return sum * scale.power * scale.rest;
}
#else
INLINE real scaled_sum(const Call *call, Place place, int i, real sum) { return call->alpha * sum; }
#endif
