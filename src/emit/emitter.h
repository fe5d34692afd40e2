// What the files of this folder share while they write one kernel.
#ifndef CLGEMM_EMIT_EMITTER_H
#define CLGEMM_EMIT_EMITTER_H

#include "emit/step.h"

typedef struct {
    const cg_facts *facts;
    const cg_contraction *contraction; // as the kernel sees it: swapped, and with packed inputs
    const cg_design *design;
    bool is_pack;
    bool wide_offsets;
    cg_step *step;
    cg_text *source;
} cg_emitter;

bool cg_needs_wide_offsets(const cg_contraction *contraction);
// The macros that every part reads.
void cg_write_prelude(const cg_emitter *emitter);
// The kernel's parameters and bind_call(), and the step's table of arguments to match.
void cg_write_signature(const cg_emitter *emitter);
// One variant of each part that the design needs, the signature among them.
void cg_write_parts(const cg_emitter *emitter);

void cg_add_build_option(cg_step *step, const char *option);
void cg_define(const cg_emitter *emitter, const char *name, int64_t value);
// The same, with the slot's name in front.
void cg_define_for(const cg_emitter *emitter, int slot, const char *name, int64_t value);
void cg_define_word(const cg_emitter *emitter, int slot, const char *name, const char *word);
// "a_scale" as "A_SCALE".
typedef struct {
    char text[16];
} cg_capitals;
cg_capitals cg_in_capitals(const char *name);

// How many different scales or zero points one vector of an input can meet.
int cg_quantisers_in_vector(const cg_emitter *emitter, int input);
extern const char *const cg_axis_names[CG_AXES];
// The axes that a kernel calls a tensor's rows and columns.
int cg_row_axis(int slot);
int cg_col_axis(const cg_emitter *emitter, int slot);

#endif
