// Passes values to a kernel. Binding one does three things, which therefore cannot disagree: it
// declares a field of the kernel's argument struct, stores the value there for the host, and writes
// the statement that assigns it to a member of the kernel's Call.
//
//     cg_bind_int(cg_at(binder, "schedule.tiles"), tiles);
#ifndef CLGEMM_EMIT_BINDER_H
#define CLGEMM_EMIT_BINDER_H

#include "emit/emitter.h"

enum { CG_DIVISOR_BYTES = 3 * sizeof(uint32_t) };

struct cg_binder {
    const cg_emitter *emitter;
    cg_text fields, assignments, parameters, names, entering;
    int field_count;
    int alignment;    // of the argument struct
    int phase;        // whose row of Call.phases is being bound, or CG_UNUSED
    int phase_values; // in that row so far
    char member[64];  // of Call, for the next value
};

cg_binder cg_begin_binding(const cg_emitter *emitter);
// Writes the argument struct, bind_call() and enter_phase(), and frees the binder.
void cg_end_binding(cg_binder *binder);

// Names the member of Call that the next value goes to.
cg_binder *cg_at(cg_binder *binder, const char *format, ...) CG_PRINTF(2);

void cg_bind_int(cg_binder *binder, int64_t value);
// These two give the value's place in the argument struct, for values that change with each call.
int cg_bind_long(cg_binder *binder, int64_t value);
int cg_bind_real(cg_binder *binder, double value);
// An offset_t.
void cg_bind_offset(cg_binder *binder, int64_t value);
// A Divisor, with which the kernel divides by multiplying.
void cg_bind_divisor(cg_binder *binder, int64_t divisor);
// Compiles the value in.
void cg_bind_literal(cg_binder *binder, int64_t value);
// A pointer `base` bytes into the buffer of a role. `name` is for the kernel's parameter.
void cg_bind_buffer(cg_binder *binder, const char *name, int role, int64_t base);
// Words that hardware reads where they lie, and that go to no member. Such blocks come before any
// other value, and each fills a multiple of its alignment. Gives its place in the argument struct.
int cg_bind_block(cg_binder *binder, const char *name, const uint32_t *words, int count,
                  int alignment);

#endif
