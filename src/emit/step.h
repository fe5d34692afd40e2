// One kernel launch, described without OpenCL: its source, its grid and its arguments.
#ifndef CLGEMM_EMIT_STEP_H
#define CLGEMM_EMIT_STEP_H

#include "design/design.h"

// The values that may differ from call to call.
enum cg_scalar { CG_ALPHA, CG_BETA, CG_SEED, CG_TOKEN, CG_SCALARS };

enum { CG_MAX_BUFFERS = CG_SLOTS + 4, CG_MAX_VALUE_BYTES = 6144, CG_UNUSED = -1 };

typedef struct {
    int role;
    int offset_at; // where in the values its byte offset goes
    int64_t base;  // added to the caller's offset
} cg_buffer_argument;

// A kernel takes its buffers, then one struct of values.
typedef struct {
    int buffer_count;
    cg_buffer_argument buffers[CG_MAX_BUFFERS];
    int scalar_at[CG_SCALARS]; // where in the values each goes, or CG_UNUSED
    bool scalars_are_double;
    int value_bytes;
} cg_arguments;

typedef struct {
    cg_text source;
    char options[256];
    bool needs_sm90a; // the binary must be retargeted
    bool wide_offsets;
    int resident; // work-groups that must fit on a unit
    const char *kernel;
    size_t groups, items;
    cg_arguments arguments;
    unsigned char values[CG_MAX_VALUE_BYTES];
} cg_step;

// Two packings, a start for atomic sums or a join of split ones, and the product itself.
enum { CG_MAX_STEPS = 4 };

// What a step that copies A to D writes: lines of `pitch` elements, those of A and then zeros.
typedef struct {
    cg_contraction contraction;
    bool to_k_major;
    int64_t pitch;
} cg_copy;

typedef struct {
    int count;
    int product;         // the index of the step that multiplies
    unsigned wide_steps; // as the contraction's
    cg_step steps[CG_MAX_STEPS];
    int copy_count; // the first steps are these copies
    cg_copy copies[2];
} cg_steps;

// Call cg_steps_free() after either, whatever the status.
clgemm_status cg_emit(const cg_facts *facts, const cg_contraction *contraction,
                      const cg_design *design, cg_steps *steps);
// `copy` has the source in A and the packed form in D.
clgemm_status cg_emit_pack(const cg_facts *facts, const cg_contraction *copy, cg_steps *steps);
void cg_steps_free(cg_steps *steps);

// Whether the arguments of any kernel for these joined phases are sure to fit the device.
bool cg_phase_arguments_fit(const cg_facts *facts, const cg_contraction *joint);

#endif
