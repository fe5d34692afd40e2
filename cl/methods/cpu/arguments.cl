// A vector load may take in elements that are not wanted, but must stay inside its tensor.

typedef struct {
    offset_t a_extent, b_extent; // the elements that each input spans
} OwnArguments;
