// What the kernels take by value. Both the host and the kernels include this.
#ifndef GGML_CLGEMM_ARGUMENTS_H
#define GGML_CLGEMM_ARGUMENTS_H

#ifdef __OPENCL_VERSION__
typedef int int32_t;
typedef uint uint32_t;
typedef ulong uint64_t;
#else
#include <stdint.h>
#endif

enum {
    MOST_LANES = 256, // the work-items of a group
    PACK = 8          // the adjacent elements that a work-item of a norm takes at once
};

// Where a tensor lies in its buffer. As in ggml, dimension 0 runs along a row.
typedef struct {
    uint64_t offset, stride1, stride2, stride3; // in bytes
    uint64_t step;                              // in elements, along a row
    uint32_t size0, size1, size2, size3;
} Layout;

typedef struct {
    float p, q;
} Scalars;

typedef struct {
    float scale;
    uint32_t steep_heads; // ALiBi gives this many heads the powers of steep_base as slopes,
    float steep_base;     // and the others the odd powers of
    float gentle_base;
} Softmax;

typedef struct {
    uint32_t first, pairs;           // the rotated part of a head
    uint32_t heads_at_once;          // that share one evaluation of the sine and cosine
    uint32_t end0, end1, end2, end3; // of the four sections, where a token has four positions
    float ratio;                     // of one pair's frequency to the last one's
    float compression, magnitude;    // of the angles; of the result
    float ramp_start, ramp_length, ramp_height; // YaRN's return to uncompressed angles
} Rope;

typedef struct {
    int32_t filter_width, filter_height, stride_x, stride_y, pad_x, pad_y, dilation_x, dilation_y;
} Window;

#endif
