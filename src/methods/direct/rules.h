// The direct method is for Intel's GPUs. Each sub-group reads its fragments straight into
// registers, with no local memory and no barriers.
#ifndef CLGEMM_METHODS_DIRECT_RULES_H
#define CLGEMM_METHODS_DIRECT_RULES_H

#include "design/design.h"

enum { CG_SURFACE_ALIGNMENT = 64 }; // in bytes, of a matrix that 2D block loads read

// How an input is read. Each has a file, read_*.cl.
enum cg_reader { CG_READER_LANES = 1, CG_READER_BLOCK, CG_READER_BLOCK_2D };

// The fragments that one block read brings: along the input's lines, and across them.
typedef struct {
    int across, down;
} cg_load_shape;

const char *cg_design_direct(const cg_facts *facts, const cg_traits *traits, cg_design *design);
int cg_direct_reader(const cg_design *design, int input);
// The largest that the input's reader has and that divides a sub-group's tile.
cg_load_shape cg_direct_load_shape(const cg_design *design, int input);

#endif
