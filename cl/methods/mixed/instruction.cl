// The wgmma that takes A from registers.
//
// Takes: MMA_INSTRUCTION, PTX_BLOCK
// Gives: Fragments, finish_fragments(), wgmma()

// A lane's pairs at k = 2 * (lane % 4) in each of its two rows, and then those 8 further on.
typedef struct {
    uint word[4];
} Fragments;

// They must be ready before wgmma_begin(), and the compiler must not work them out later.
INLINE void finish_fragments(Fragments *fragments) {
    FOR_EACH (i, 4) PTX("" : "+r"(fragments->word[i]));
}

// Multiplies them by the MMA_K from `k` of the tile of B at `b`.
INLINE void wgmma(acc_t *acc, Fragments a, uint b, int k, int accumulates) {
    PTX(SM90A(MMA_INSTRUCTION)
        : PTX_BLOCK(acc)
        : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]),
          "l"(b_descriptor(b, 0, k)), "r"(accumulates));
}
