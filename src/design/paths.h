// One program serves many sizes, and runs different code for them. A self-check vouches only for
// the paths that its miniature took.
#ifndef CLGEMM_DESIGN_PATHS_H
#define CLGEMM_DESIGN_PATHS_H

#include <stdbool.h>
#include <stdint.h>

// These numbers are stored in the binary cache. A change needs a new `magic` in disk_cache.c.
enum cg_path {
    CG_PATH_ANY,  // the program runs at all, with each variation of the inputs
    CG_PATH_TWIN, // no miniature has this very program, so the nearest one was checked
    // Each of these three has a bit for m, for n and for k.
    CG_PATH_WHOLE,                        // a tile lies wholly inside along the axis
    CG_PATH_RAGGED = CG_PATH_WHOLE + 3,   // one passes its end
    CG_PATH_SEVERAL = CG_PATH_RAGGED + 3, // there is more than one
    CG_PATH_WHOLE_TILE = CG_PATH_SEVERAL + 3,
    CG_PATH_NO_K,
    CG_PATH_SHALLOW, // too few k-steps to fill the pipeline
    CG_PATH_DEEP,    // enough to go round it
    CG_PATH_CHUNKS,  // a long sum is added up in several chunks
    CG_PATH_REPEATS, // a work-group takes several tiles or parts
    CG_PATH_BANDS,
    CG_PATH_SHORT_BAND,
    CG_PATH_LATER_LAUNCH, // of a product that is cut into several

    CG_PATH_UNSPLIT, // a launch that splits tiles has others that it does not
    CG_PATH_SPLIT,
    CG_PATH_STRADDLE,         // a worker's share lies in two tiles
    CG_PATH_REDUCTION_WAYS,   // work-items of the reduction share a piece
    CG_PATH_REDUCTION_ROUNDS, // a work-item of the reduction has more parts than loads in flight
    CG_PATH_ROW_SUM_WAYS,     // this and the next two are for row sums, with a bit for each input
    CG_PATH_ROW_SUM_WHOLE = CG_PATH_ROW_SUM_WAYS + 2,
    CG_PATH_ROW_SUM_PARTS = CG_PATH_ROW_SUM_WHOLE + 2,
    CG_PATH_OWN = CG_PATH_ROW_SUM_PARTS + 2, // this and the rest are for a method to name
    CG_PATH_END = 64
};

typedef uint64_t cg_paths;

static inline cg_paths cg_path_if(bool is_taken, int bit) { return (cg_paths)is_taken << bit; }
static inline bool cg_takes(cg_paths paths, int bit) { return paths >> bit & 1; }

static inline int cg_path_count(cg_paths paths) {
    int count = 0;
    for (; paths; paths &= paths - 1) count++;
    return count;
}

#endif
