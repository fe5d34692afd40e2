// The host's side of GGUF's block formats. Everything follows from a format's row in types.c.
#ifndef CLGEMM_IR_BLOCKS_H
#define CLGEMM_IR_BLOCKS_H

#include "ir/types.h"

// One block, taken apart. Sub-scales and sub-mins are 1 in a format that has none.
typedef struct {
    double scale, min;
    int sub_scales[CG_MOST_BLOCK_GROUPS], sub_mins[CG_MOST_BLOCK_GROUPS];
    int codes[CG_LONGEST_BLOCK]; // less their zero, but not yet looked up in a table
} cg_block;

typedef struct {
    int least, most;
} cg_integer_range;

cg_integer_range cg_range_of_codes(const cg_block_format *format);
static inline bool cg_has_sub_scales(const cg_block_format *format) {
    return format->group < format->elements;
}

void cg_block_read(const cg_block_format *format, const uint8_t *bytes, cg_block *block);
// The parts must be values that the format holds.
void cg_block_write(const cg_block_format *format, const cg_block *block, uint8_t *bytes);
double cg_block_value(const cg_block_format *format, const cg_block *block, int index);
// Takes the scales from each group's extremes, and rounds each value to its nearest code.
void cg_block_quantise(const cg_block_format *format, const double *values, cg_block *block);

#endif
