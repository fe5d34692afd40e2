// Adds 1 to each element of 4 bits, as GPTQ's zero points need. The contract is in same.cl.
//
// Takes: nothing
// Gives: finish_piece()

// The top bit of each element is left out of the addition, so that no carry reaches the next.
INLINE uint4 finish_piece(const Call *call, int batch, int line, int first, const Bits *elements) {
    uint4 words = words_from(elements, 0);
    return ((words & 0x77777777u) + 0x11111111u) ^ (words & 0x88888888u);
}
