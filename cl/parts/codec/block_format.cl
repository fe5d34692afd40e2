// Reads one of GGUF's block formats, as its row in src/ir/types.c describes it. An excerpt is 1, 2,
// 4, 8 or 16 elements that start at a multiple of their count, and so lie in one group:
//   this_load_excerpt(&excerpt, block, first, count, wanted)   only loads; zeros unless `wanted`
//   float2 this_scale_and_min(&excerpt)
//   float this_code(&excerpt, i)            element i is scale * code + min
//
// Takes:
//   THIS_BLOCK_ALIGNMENT  of every block, in bytes
//   THIS_BLOCK_GROUP, THIS_BLOCK_GROUPS  the elements in a group, and the groups in a block
//   THIS_CODE, THIS_SUB_SCALE  a BlockInteger each
//   THIS_HAS_TABLE, THIS_TABLE  the values of the codes, as 16 bytes with the bias THIS_CODE.zero
//   THIS_SCALE_AT, THIS_SCALE_IS_POWER, THIS_MIN_SIGN, THIS_SIX_BIT_PAIRS  as in the row
// Gives: THIS_HEAD_BYTES, this_Head, this_Excerpt, this_load_head(), this_block_scales(),
// this_sub_scales(), this_load_excerpt(), this_scale_and_min(), this_four_codes(), this_code()

enum { THIS_HEAD_BYTES = THIS_SIX_BIT_PAIRS ? 16 : (THIS_MIN_SIGN ? 4 : 2 - THIS_SCALE_IS_POWER) };

// What a block holds of the scales of one group, or of four.
typedef struct {
    uint4 start; // the scale and the min, and then any six-bit pairs
    StoredIntegers sub_scales;
} this_Head;

INLINE void this_load_head(this_Head *head, const global uchar *block, uint group, int count) {
    head->start = load_bytes(block + THIS_SCALE_AT, THIS_HEAD_BYTES, THIS_BLOCK_ALIGNMENT);
    head->sub_scales = load_integers(block, THIS_SUB_SCALE, group, count, THIS_BLOCK_ALIGNMENT);
}

// The block's scale, and its min with the format's sign.
INLINE float2 this_block_scales(const this_Head *head) {
    uint stored = head->start.x;
    if (THIS_SCALE_IS_POWER) // the two smallest are subnormal
        return (
            float2)(as_float(stored < 2 ? 0x200000 << stored : (stored - 1) << F32_FRACTION_BITS),
                    0);
    return (float2)(half_to_float(stored & 0xFFFF),
                    THIS_MIN_SIGN ? THIS_MIN_SIGN * half_to_float(stored >> 16) : 0);
}

// As bytes, from `group` on. A format with sub-mins keeps them in the same bytes as the sub-scales.
INLINE uint this_sub_scales(const this_Head *head, uint group, bool are_mins) {
    if (!THIS_SIX_BIT_PAIRS)
        return four_integers(THIS_SUB_SCALE, &head->sub_scales,
                             group + are_mins * THIS_BLOCK_GROUPS, 0);
    uint own = are_mins ? head->start.z : head->start.y;
    uint later = (head->start.w >> 4 * are_mins & 0x0F * EACH_BYTE) | (own >> 2 & 0x30 * EACH_BYTE);
    return (group < 4 ? own & 0x3F * EACH_BYTE : later) >> group % 4 * 8;
}

typedef struct {
    this_Head head;
    StoredIntegers codes;
    uint first;
} this_Excerpt;

INLINE void this_load_excerpt(this_Excerpt *excerpt, const global uchar *block, uint first,
                              int count, bool wanted) {
    excerpt->first = first;
    excerpt->head.start = 0;
    excerpt->head.sub_scales = excerpt->codes = no_integers();
    if (!wanted) return;
    this_load_head(&excerpt->head, block, first / THIS_BLOCK_GROUP, 1);
    excerpt->codes = load_integers(block, THIS_CODE, first, count, THIS_BLOCK_ALIGNMENT);
}

INLINE float2 this_scale_and_min(const this_Excerpt *excerpt) {
    float2 scales = this_block_scales(&excerpt->head);
    if (THIS_BLOCK_GROUPS == 1) return scales;
    uint group = excerpt->first / THIS_BLOCK_GROUP;
    scales.x *= byte_less(this_sub_scales(&excerpt->head, group, false), 0, THIS_SUB_SCALE.zero);
    if (THIS_MIN_SIGN) scales.y *= byte_less(this_sub_scales(&excerpt->head, group, true), 0, 0);
    return scales;
}

INLINE uint this_four_codes(const this_Excerpt *excerpt, int w) {
    uint codes = four_integers(THIS_CODE, &excerpt->codes, excerpt->first, w);
    return THIS_HAS_TABLE ? four_in_table(THIS_TABLE, codes) : codes;
}

INLINE float this_code(const this_Excerpt *excerpt, int i) {
    return byte_less(this_four_codes(excerpt, i / 4), i % 4, THIS_CODE.zero);
}
