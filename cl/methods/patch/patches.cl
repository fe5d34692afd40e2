// A convolution of few channels on tensor cores. A work-group brings a patch of the image into
// local memory, where each element then serves every tap that meets it.
//
// A cell is CELL_WIDTH adjacent output pixels, and its window is the input that they meet. A cell's
// results in one group, by pixels and then channels, are the columns of an instruction. The filter
// is spread into a banded (Toeplitz) matrix from the window to those columns, so that even a
// depthwise filter fills them. Windows are read in pieces of 16 bytes, straight from the patch.
//
// Takes: ITEMS, PROMOTES_TO_INTEGERS
//   IMAGE_DIMS     the spatial dimensions, and one for the images
//   TILE_GROUPS    the groups that a work-group takes
//   CELL_WIDTH     the pixels in a cell
//   CELL_OUTPUTS   the output channels of each, with padding
//   WARP_GROUPS    the groups that a warp takes
// Gives: Position, Gait, Visit, OutputPixel, WARPS, GROUP_WARPS, CELL_COLS, COL_BLOCKS,
// PIECE_OPERANDS, BLOCK_BYTES, fresh_t, patch_at(), position_in(), visit_of(), output_pixel(),
// first_group_of()

enum {
    WARPS = ITEMS / WARP,
    GROUP_WARPS = WARPS * WARP_GROUPS / TILE_GROUPS, // that share a group
    CELL_COLS = CELL_WIDTH * CELL_OUTPUTS,
    COL_BLOCKS = CELL_COLS / BLOCK_COLS,
    PIECE_OPERANDS = PIECE_BYTES / OPERAND_BYTES,
    BLOCK_BYTES = 2 * PIECE_BYTES, // of an instruction's k
};

#if PROMOTES_TO_INTEGERS
typedef float fresh_t; // for what an instruction adds to
#else
typedef acc_t fresh_t;
#endif

typedef struct {
    int of[IMAGE_DIMS];
} Position;

INLINE Position patch_at(const Call *call, int number) {
    Position patch;
    FOR_EACH (d, IMAGE_DIMS) {
        int rest = d + 1 < IMAGE_DIMS ? quotient(number, call->own.patches[d]) : 0;
        patch.of[d] = number - rest * (int)call->own.patches[d].value;
        number = rest;
    }
    return patch;
}

INLINE uint short_quotient(uint x, ShortDivisor by) { return mul_hi(2 * x, by.magic); }

INLINE Position position_in(const ShortDivisor *sizes, uint index) {
    Position position;
    FOR_EACH (d, IMAGE_DIMS) {
        uint rest = d + 1 < IMAGE_DIMS ? short_quotient(index, sizes[d]) : 0;
        position.of[d] = index - rest * sizes[d].value;
        index = rest;
    }
    return position;
}

// A run of one pixel's channels.
typedef struct {
    Position at;
    uint line, run;
} Visit;

// What is compiled in of a walk. Neighbouring work-items follow the tensor's adjacent elements.
typedef struct {
    int runs, turns;     // in a pixel, and the pixels in a visit
    bool is_interleaved; // a pixel's runs are adjacent
    bool is_along_x;     // a visit's pixels are, and move as one vector for each channel
} Gait;

INLINE Visit visit_of(const Walk *walk, Gait gait, uint number, int turn) {
    uint runs = gait.runs;
    bool runs_first = gait.is_interleaved || runs == 1;
    uint run = runs_first ? number % runs : short_quotient(number, walk->places);
    uint place = runs_first ? number / runs : number - run * walk->places.value;
    Visit visit = {position_in(walk->sizes, place), short_quotient(place, walk->sizes[0]), run};
    uint x = visit.at.of[0];
    visit.at.of[0] = gait.is_along_x ? x * gait.turns + turn : x + turn * walk->sizes[0].value;
    return visit;
}

typedef struct {
    int index;       // along the contraction's axis
    offset_t offset; // in D, for a forward or data pass
    bool inside;
} OutputPixel;

INLINE OutputPixel output_pixel(const Call *call, const Position *patch, const Position *at) {
    const OwnArguments *own = &call->own;
    OutputPixel pixel = {0, 0, true};
    FOR_EACH (d, IMAGE_DIMS) {
        int extent = d == 0 ? own->results.width : (int)own->results.sizes[d].value;
        int coordinate = patch->of[d] * extent + at->of[d];
        pixel.inside &= coordinate < own->outputs[d];
        pixel.index += coordinate * own->pixel_index[d];
        pixel.offset += coordinate * own->d_pitch[d];
    }
    return pixel;
}

// The first of the tile's groups that a warp takes.
INLINE uint first_group_of(uint warp) { return warp / GROUP_WARPS * WARP_GROUPS; }
