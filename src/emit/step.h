// A step is one kernel launch, described without OpenCL: its source, its grid and its arguments.
// One advance of a kernel's main loop is always called a k-step.
#ifndef CLGEMM_EMIT_STEP_H
#define CLGEMM_EMIT_STEP_H

#include "design/method.h"

// The values that may differ from call to call, or from launch to launch.
enum cg_scalar { CG_ALPHA, CG_BETA, CG_ALPHA_IMAG, CG_SEED, CG_TOKEN, CG_FIRST_GROUP, CG_SCALARS };

// A kernel's buffers are its tensors, and a few temporaries of its own.
enum { CG_MAX_VALUE_BYTES = 6144, CG_MAX_BUFFERS = CG_KERNEL_SLOTS + 8, CG_UNUSED = -1 };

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
    bool takes_any_grid; // its work-groups stride over the work, so fewer of them would do
    int occupancy;       // work-groups that must fit on a unit
    const char *kernel;
    size_t groups, items;
    size_t groups_in_launch; // if the grid is cut into several launches; otherwise 0
    // NULL, or a second kernel of the program, which only other sizes launch; and its work-items.
    const char *spare_kernel;
    size_t spare_items;
    cg_arguments arguments;
    unsigned char values[CG_MAX_VALUE_BYTES];
} cg_step;

// What a step that copies A to D writes: lines of `pitch` elements, those of A and then zeros.
typedef struct {
    cg_contraction contraction;
    bool to_k_major;
    int64_t pitch;
} cg_copy;

// The steps of one task, in order.
typedef struct {
    bool is_draft; // the sources are only digests, and the copies are not noted
    int count, capacity;
    int product; // the index of the step that multiplies
    cg_step *steps;
    int copy_count; // the first steps are these copies
    cg_copy *copies;
} cg_steps;

// For a set of steps, such as `wide_steps`. Steps beyond the width of the set are never in it.
static inline unsigned cg_step_bit(int index) { return index < 32 ? 1U << index : 0; }

// Leaves the list empty.
void cg_steps_free(cg_steps *steps);
// Empties a draft, which keeps its memory.
void cg_steps_reset(cg_steps *steps);
// Of all that goes into the program of a draft's step.
uint64_t cg_step_digest(const cg_step *step);

// What a method's emit() works with.
struct cg_builder {
    const cg_facts *facts;
    cg_steps *steps;
    unsigned wide_steps;     // as the contraction's
    int64_t workspace_bytes; // that the temporaries take so far
};

// Appends a step with no source yet. Earlier steps may move in memory.
clgemm_status cg_append_step(cg_builder *builder, cg_step **step);
// Appends a step for another kernel of the last step's program, with the same arguments. The caller
// sets its grid.
clgemm_status cg_append_sibling(cg_builder *builder, const char *kernel, cg_step **step);
// Notes what the next step will copy, so that the self-check can judge it.
clgemm_status cg_note_copy(cg_builder *builder, const cg_copy *copy);
// Gives the offset of a new temporary in the workspace. The design's `workspace.size` must have
// counted it, since the search holds designs to the caller's limit.
int64_t cg_ask_for_temporary(cg_builder *builder, int64_t bytes);

// False if there is no room for it.
bool cg_add_buffer(cg_arguments *arguments, cg_buffer_argument buffer);
void cg_add_build_option(cg_step *step, const char *option);

#endif
