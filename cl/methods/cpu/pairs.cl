// x86 multiplies pairs of 16-bit integers and adds each pair's products in one instruction,
// pmaddwd. With VNNI, vpdpwssd also adds that to the sum. Every integer operand
// fits 16 bits, so the packed blocks are rewritten with two values of k in each lane. Elsewhere a
// lane keeps one value, and this file does nothing.
//
// Takes: A_PACKED_PITCH, LANES, MULTIPLY_INT32
//   HAS_VNNI  whether the processor has AVX-512 VNNI
// Gives: K_IN_A_LANE, lane_multiply_add(), pair_up_panels(), pair_up_rows()

#if MULTIPLY_INT32 && LANES == 16 && defined(__AVX512BW__)
#define MULTIPLY_PAIRS __builtin_ia32_pmaddwd512
#elif MULTIPLY_INT32 && LANES == 8 && defined(__AVX2__)
#define MULTIPLY_PAIRS __builtin_ia32_pmaddwd256
#elif MULTIPLY_INT32 && LANES == 4 && defined(__SSE2__)
#define MULTIPLY_PAIRS __builtin_ia32_pmaddwd128
#endif

#ifdef MULTIPLY_PAIRS
enum { K_IN_A_LANE = 2 };

typedef short Pairs __attribute__((vector_size(sizeof(Vector))));

INLINE Vector lane_multiply_add(Vector a, Vector b, Vector sum) {
#if HAS_VNNI && LANES == 16 && !defined(OMITS_ASSEMBLY)
    // A distribution's PoCL compiles for an older processor, so only assembly reaches this.
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#else
    Pairs a_pairs = __builtin_astype(a, Pairs), b_pairs = __builtin_astype(b, Pairs);
    return vector_add(sum, __builtin_astype(MULTIPLY_PAIRS(a_pairs, b_pairs), Vector));
#endif
}

INLINE Vector pair_of(Vector first, Vector second) {
    return REINTERPRET(int, (REINTERPRET(uint, first) & 0xFFFF) | REINTERPRET(uint, second) << 16);
}

// After an odd depth, B's next line holds anything. It meets the zeros that end A's rows.
INLINE void pair_up_panels(const Block *block) {
    ROLLED
    for (int p = 0; p < block->panel_count; p++) {
        Vector *panel = panel_of(block, p);
        ROLLED
        for (int k = 0; k < block->depth; k += 2) {
            Vector *line = panel + k * block->pitch, *to = panel + k / 2 * block->pitch;
            ROLLED
            for (int v = 0; v < block->pitch; v++) to[v] = pair_of(line[v], line[block->pitch + v]);
        }
    }
}

INLINE void pair_up_rows(Vector *packed, Area area) {
    ROLLED
    for (int r = 0; r < area.rows; r++) {
        Vector *row = packed + r * A_PACKED_PITCH;
        ROLLED
        for (int v = 0; v * LANES < area.depth; v += 2) {
            Vector low = row[v], high = row[v + 1];
            row[v / 2] = pair_of((Vector)(low.even, high.even), (Vector)(low.odd, high.odd));
        }
    }
}
#else
enum { K_IN_A_LANE = 1 };

INLINE Vector lane_multiply_add(Vector a, Vector b, Vector sum) {
    return vector_multiply_add(a, b, sum);
}

INLINE void pair_up_panels(const Block *block) {}
INLINE void pair_up_rows(Vector *packed, Area area) {}
#endif
