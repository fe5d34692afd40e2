// The operands of one DPAS, for parts/mma/dpas.cl: the sub-group shares 8 lines of K or of V's
// transpose, and each lane has 16 operands of its own row.
//
// Takes: LANES
// Gives: BLOCK, a_Fragment, b_Fragment, read_block()

enum { BLOCK = 8 };

typedef struct {
    uint unit[BLOCK];
} b_Fragment;

#if LANES == 8
typedef b_Fragment a_Fragment;
#define READ_UNITS(block) uint8 units = intel_sub_group_block_read8((const local uint *)(block))
#else
typedef struct {
    ushort unit[BLOCK];
} a_Fragment;
#define READ_UNITS(block)                                                                          \
    ushort8 units = intel_sub_group_block_read_us8((const local ushort *)(block))
#endif

INLINE a_Fragment read_block(const local uchar *block) {
    READ_UNITS(block);
    a_Fragment lines;
    FOR_EACH (i, BLOCK) lines.unit[i] = units[i];
    return lines;
}
