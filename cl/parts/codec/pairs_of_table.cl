// NVIDIA's codec from a table's codes to f16 or bf16. It scales the table and not the elements, so
// each is still rounded only once. The contract is in pairs.cl.
//
// Takes: THIS_TYPE
// Gives: this_Expansion, this_expansion(), this_expand_pair(), THIS_EXPANDS_PAIRS,
// THIS_EXPANDS_FOURS

#define THIS_EXPANDS_PAIRS
#define THIS_EXPANDS_FOURS // two pairs of one word cost little more than one

typedef struct {
    Bits low, high; // planes
} this_Expansion;

INLINE this_Expansion this_expansion(Bits scale, Bits zero) {
    float values[TABLE_LENGTH];
    FOR_EACH (i, TABLE_LENGTH)
        values[i] = this_real_value(CONCAT(THIS_TYPE, _values)[i], &scale, &zero);
    this_Expansion made = {no_bits(), no_bits()};
    FOR_EVERY (i, TABLE_LENGTH, 4) {
        uint first = to_pair(values[i], values[i + 1]),
             next = to_pair(values[i + 2], values[i + 3]);
        made.low.word[i / 4] = pick_bytes(first, next, 0x6420);
        made.high.word[i / 4] = pick_bytes(first, next, 0x7531);
    }
    return made;
}

INLINE uint this_expand_pair(const this_Expansion *expansion, const Bits *elements, int pair) {
    return pair_of_planes(words_from(&expansion->low, 0), words_from(&expansion->high, 0), elements,
                          pair);
}
