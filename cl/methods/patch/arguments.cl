// How the images are cut into patches. Each array has a value for each dimension: x first, then any
// y and z, and last the images.
//
// Takes: nothing
// Gives: MOST_IMAGE_DIMS, ShortDivisor, Walk, Image, OwnArguments

enum { MOST_IMAGE_DIMS = 4 };

// Divides in fewer instructions than a Divisor; exact where dividend times divisor is below 2^31.
typedef struct {
    uint value, magic;
} ShortDivisor;

// How work-items walk through a patch. Each takes a few pixels of one line in a visit, so that
// it finds the line only once.
typedef struct {
    ShortDivisor places, sizes[MOST_IMAGE_DIMS]; // the first is the product of the others
    int width;                                   // of a line, in pixels
} Walk;

// An input that passes through local memory, a patch at a time. Where every patch has the same
// padding, the walk may leave it out.
typedef struct {
    Walk walk;
    int advance[MOST_IMAGE_DIMS], origin[MOST_IMAGE_DIMS], limit[MOST_IMAGE_DIMS];
    offset_t pitch[MOST_IMAGE_DIMS], channel_pitch, group_pitch; // in elements
    int start, plane_bytes, step_bytes[MOST_IMAGE_DIMS];         // in local memory
    int skipped_pixels, skipped_bytes; // before the walk: in each line, and in whole lines
} Image;

typedef struct {
    Image a_image, b_image;
    int cleared_bytes; // of A's patch, if its walk leaves out the padding; otherwise 0
    int groups, patch_count, cell_count;
    Divisor patches[MOST_IMAGE_DIMS];
    ShortDivisor cells[MOST_IMAGE_DIMS];
    Walk results;                 // a patch of output pixels
    int outputs[MOST_IMAGE_DIMS]; // those of the whole tensor
    offset_t d_pitch[MOST_IMAGE_DIMS];
    // From one cell or tap to the next, in A's patch.
    int cell_bytes[MOST_IMAGE_DIMS], tap_bytes[MOST_IMAGE_DIMS];
    // What one step adds to the index of the contraction's axis.
    int pixel_index[MOST_IMAGE_DIMS], tap_index[MOST_IMAGE_DIMS], channel_index;
    int taps[MOST_IMAGE_DIMS], is_flipped[MOST_IMAGE_DIMS];
} OwnArguments;
