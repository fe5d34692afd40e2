// The descriptions that steer Hopper's copy engine.
#ifndef CLGEMM_EMIT_TENSOR_MAP_H
#define CLGEMM_EMIT_TENSOR_MAP_H

#include "emit/emitter.h"

enum { CG_TENSOR_MAP_ALIGNMENT = 64 };

typedef struct {
    uint32_t words[32];
} cg_tensor_map;

// For A, B or D. OpenCL keeps addresses from the host, so the map starts at address 0, and has two
// more dimensions whose coordinates spell a matrix's address; see cl/parts/target/hopper.cl.
cg_tensor_map cg_tensor_map_of(const cg_emitter *emitter, int slot);

#endif
