// If a kernel has one addition that clang may not fuse, Mesa forbids all fusing in it, and under
// Zink each multiply-add then takes two instructions. So the files after this one allow fusing
// everywhere. Codecs and row sums come earlier: where they add, the whole kernel stays as written.
//
// Takes: nothing
// Gives: ADD_COMPENSATED, READS_AHEAD

#pragma clang fp contract(fast)

#define READS_AHEAD 0 // see methods/staged/loop.cl; it gains nothing here

// A zero that no compiler knows.
INLINE uint hidden_zero(void) { return get_work_dim() - 1; }
INLINE float as_rounded(float value) { return as_float(as_uint(value) ^ hidden_zero()); }

// That also lets the driver regroup additions, which would undo Kahan's summation, so each of its
// results is hidden. Mesa ignores `volatile`, but keeps in memory what a variable indexes.
INLINE void add_compensated(volatile float *total, volatile float *excess, float part) {
    uint at = hidden_zero();
    float before = total[at], addend = as_rounded(part - excess[at]);
    float after = as_rounded(before + addend);
    total[at] = after;
    excess[at] = isfinite(after) ? as_rounded(after - before) - addend : 0;
}
#undef ADD_COMPENSATED
#define ADD_COMPENSATED(type, total, excess, part) add_compensated(&(total), &(excess), part)
