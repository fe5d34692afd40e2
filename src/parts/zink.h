// What products in f32 need under Mesa's Zink, whose kernels reach the GPU through Vulkan.
#ifndef CLGEMM_PARTS_ZINK_H
#define CLGEMM_PARTS_ZINK_H

#include "emit/emitter.h"

bool cg_suits_zink(const cg_facts *facts, const cg_design *design);
// Zink takes vectors apart. With single elements of f32, neighbouring work-items still read
// adjacent memory.
void cg_shorten_vectors(const cg_facts *facts, const cg_traits *traits, cg_design *design);

#endif
