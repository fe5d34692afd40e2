// The CPU method's own arguments. A vector load may take in elements that are not wanted, but it
// must stay inside its tensor.
//
// Takes: nothing
// Gives: OwnArguments

typedef struct {
    offset_t a_extent, b_extent; // the elements that each input spans
} OwnArguments;
