// Writes one kernel's source. OpenCL C has no templates, so the host defines macros and picks files
// of cl/. A file is named without ".cl".
#ifndef CLGEMM_EMIT_EMITTER_H
#define CLGEMM_EMIT_EMITTER_H

#include "emit/step.h"

typedef struct cg_emitter cg_emitter;
typedef struct cg_binder cg_binder; // see binder.h

// What a method says of one of its kernels.
typedef struct {
    // Adds the files that follow the views and codecs of A and B, up to the kernel itself.
    void (*add_files)(const cg_emitter *emitter);
    // Binds the kernel's own arguments, which its folder's arguments.cl declares. NULL for none.
    void (*bind)(cg_binder *binder);
    // A file of its own folder that takes the place of epilogue/store_direct.cl, or NULL.
    const char *own_store;
    bool is_copy;             // it multiplies nothing, and its D has the axes of A
    bool is_portable;         // on every device: no PTX, and no f16 conversions of the driver's
    bool needs_sm90a;         // Hopper's own instructions, with which it sets its own registers
    bool takes_any_grid;      // see cg_step
    bool reads_a_once;        // so A need not stay in the cache
    bool interleaves_nibbles; // it takes 4-bit weights in the order that is cheapest to expand
    bool decodes_in_loop;     // its main loop decodes each weight for only a few products
} cg_kernel;

struct cg_emitter {
    const cg_facts *facts;
    const cg_contraction *contraction; // as the kernel sees it: swapped, and with packed inputs
    const cg_design *design;
    const cg_kernel *kernel;
    cg_builder *builder;
    cg_step *step;
    cg_text *source; // the step's
};

// Appends a step for the kernel, with the design's grid, and sets up an emitter to write it.
clgemm_status cg_begin_kernel(cg_builder *builder, const cg_contraction *contraction,
                              const cg_design *design, const cg_kernel *kernel,
                              cg_emitter *emitter);
// Whether an element's offset may not fit in 32 bits.
bool cg_needs_wide_offsets(const cg_contraction *contraction);

// Adds a file of cl/parts.
void cg_add_part(const cg_emitter *emitter, const char *part);
// Adds a file of the method's own folder in cl/methods.
void cg_add_own(const cg_emitter *emitter, const char *file);
// A file that serves several tensors is added for each, with the tensor's name in place of "this".
void cg_add_part_for(const cg_emitter *emitter, int slot, const char *part);
void cg_add_own_for(const cg_emitter *emitter, int slot, const char *file);
void cg_add_part_for_inputs(const cg_emitter *emitter, const char *part);

// Describe each macro in the header of the file that takes it, as cl/README.md says.
void cg_define(const cg_emitter *emitter, const char *name, int64_t value);
// The same, with the slot's name in front.
void cg_define_for(const cg_emitter *emitter, int slot, const char *name, int64_t value);
void cg_define_word(const cg_emitter *emitter, int slot, const char *name, const char *word);
// "a_scale" as "A_SCALE".
typedef struct {
    char text[16];
} cg_capitals;
cg_capitals cg_in_capitals(const char *name);

#endif
