// The wgmma that takes both inputs from local memory, through their descriptors.
//
// Takes: MMA_INSTRUCTION, PTX_BLOCK
// Gives: wgmma()

INLINE void wgmma(fresh_t *acc, ulong a, ulong b, int accumulates) {
    PTX(SM90A(MMA_INSTRUCTION) : PTX_BLOCK(acc) : "l"(a), "l"(b), "r"(accumulates));
}
