// How the images are cut into strips. Strips are numbered along a row of an image, then down it.
//
// Takes: nothing
// Gives: OwnArguments

typedef struct {
    int strips; // in all the images
    int height; // of an image, in pixels
    Divisor width, strips_down;
} OwnArguments;
