// Completes a codec that expands pairs, as pairs.cl does. The contract is in same.cl.
//
// Takes: THIS_QUANTISERS
// Gives: this_operands()

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    enum { PAIRS = THIS_SHARERS / 2 };
    Bits operands = no_bits();
    FOR_EACH (i, THIS_QUANTISERS) {
        this_Expansion expansion = this_expansion(loaded->scale[i], loaded->zero[i]);
        FOR_EACH (pair, PAIRS)
            operands.word[i * PAIRS + pair] =
                this_expand_pair(&expansion, &loaded->elements, i * PAIRS + pair);
    }
    return operands;
}
