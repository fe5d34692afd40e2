#include "emit/binder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

cg_binder cg_begin_binding(const cg_emitter *emitter) {
    cg_arguments *arguments = &emitter->step->arguments;
    *arguments = (cg_arguments){.scalars_are_double = cg_uses_f64(emitter->contraction)};
    for (int i = 0; i < CG_SCALARS; i++) arguments->scalar_at[i] = CG_UNUSED;
    const cg_text empty = {.is_digest = emitter->source->is_digest};
    return (cg_binder){.emitter = emitter,
                       .fields = empty,
                       .assignments = empty,
                       .parameters = empty,
                       .names = empty,
                       .entering = empty,
                       .alignment = sizeof(int64_t),
                       .phase = CG_UNUSED};
}

cg_binder *cg_at(cg_binder *binder, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (binder->assignments.is_digest)
        cg_text_mix_format(&binder->assignments, format, args);
    else
        vsnprintf(binder->member, sizeof binder->member, format, args);
    va_end(args);
    return binder;
}

// OpenCL C lays out each field at its natural alignment.
static int add_field(cg_binder *binder, const char *type, const void *value, int bytes) {
    cg_step *step = binder->emitter->step;
    int offset = (int)cg_round_up(step->arguments.value_bytes, bytes);
    memcpy(step->values + offset, value, (size_t)bytes);
    step->arguments.value_bytes = offset + bytes;
    if (binder->fields.is_digest)
        cg_text_mix(&binder->fields, (uintptr_t)type);
    else
        cg_text_format(&binder->fields, "    %s v%d;\n", type, binder->field_count);
    binder->field_count++;
    return offset;
}

// A phase's value goes to its row of a table, from which enter_phase() takes it to the member.
static int bind_value(cg_binder *binder, const char *suffix, const char *type, const void *value,
                      int bytes) {
    if (binder->assignments.is_digest && binder->phase == CG_UNUSED) {
        cg_text_mix(&binder->assignments, (uintptr_t)suffix);
        return add_field(binder, type, value, bytes);
    }
    if (binder->phase == 0)
        cg_text_format(&binder->entering, "    call->%s%s = phase_value(call, phase, %d);\n",
                       binder->member, suffix, binder->phase_values);
    if (binder->phase == CG_UNUSED)
        cg_text_format(&binder->assignments, "    call->%s%s", binder->member, suffix);
    else
        cg_text_format(&binder->assignments, "    call->phases[%d][%d]", binder->phase,
                       binder->phase_values++);
    cg_text_format(&binder->assignments, " = in.v%d;\n", binder->field_count);
    return add_field(binder, type, value, bytes);
}

void cg_bind_literal(cg_binder *binder, int64_t value) {
    cg_text_format(&binder->assignments, "    call->%s = %" PRId64 ";\n", binder->member, value);
}

void cg_bind_int(cg_binder *binder, int64_t value) {
    int32_t narrow = (int32_t)value;
    bind_value(binder, "", "int", &narrow, sizeof narrow);
}

int cg_bind_long(cg_binder *binder, int64_t value) {
    return bind_value(binder, "", "long", &value, sizeof value);
}

void cg_bind_offset(cg_binder *binder, int64_t value) {
    if (binder->emitter->step->wide_offsets)
        cg_bind_long(binder, value);
    else
        cg_bind_int(binder, value);
}

int cg_bind_real(cg_binder *binder, double value) {
    float single = (float)value;
    if (binder->emitter->step->arguments.scalars_are_double)
        return bind_value(binder, "", "double", &value, sizeof value);
    return bind_value(binder, "", "float", &single, sizeof single);
}

// Granlund and Montgomery's round-up method, with the multiplier's 33rd bit left implicit.
void cg_bind_divisor(cg_binder *binder, int64_t divisor) {
    uint32_t value = (uint32_t)cg_min(cg_max(divisor, 1), INT32_MAX);
    uint32_t shift = 0;
    while ((uint64_t)1 << shift < value) shift++;
    uint32_t magic = (uint32_t)(((((uint64_t)1 << shift) - value) << 32) / value + 1);
    bind_value(binder, ".value", "uint", &value, sizeof value);
    bind_value(binder, ".magic", "uint", &magic, sizeof magic);
    bind_value(binder, ".shift", "uint", &shift, sizeof shift);
}

void cg_bind_buffer(cg_binder *binder, const char *name, int role, int64_t base) {
    cg_text_format(&binder->parameters, "global uchar *%s_buffer, ", name);
    cg_text_format(&binder->names, "%s_buffer, ", name);
    cg_text_format(&binder->assignments, "    call->%s = %s_buffer + in.v%d;\n", binder->member,
                   name, binder->field_count);
    cg_buffer_argument buffer = {role, add_field(binder, "long", &base, sizeof base), base};
    binder->parameters.failed |= !cg_add_buffer(&binder->emitter->step->arguments, buffer);
}

int cg_bind_block(cg_binder *binder, const char *name, const uint32_t *words, int count,
                  int alignment) {
    cg_step *step = binder->emitter->step;
    int offset = step->arguments.value_bytes;
    cg_text_format(&binder->fields, "    uint %s[%d] __attribute__((aligned(%d)));\n", name, count,
                   alignment);
    memcpy(step->values + offset, words, (size_t)count * sizeof *words);
    step->arguments.value_bytes += count * (int)sizeof *words;
    binder->alignment = (int)cg_max(binder->alignment, alignment);
    return offset;
}

void cg_end_binding(cg_binder *binder) {
    cg_arguments *arguments = &binder->emitter->step->arguments;
    cg_text *source = binder->emitter->source;
    // Drivers disagree on whether a struct's size includes the padding at its end, so it has none.
    if (arguments->value_bytes % (int)sizeof(int64_t))
        add_field(binder, "int", &(int32_t){0}, sizeof(int32_t));
    arguments->value_bytes = (int)cg_round_up(arguments->value_bytes, binder->alignment);

    cg_text_format(source,
                   "\ntypedef struct {\n%s} Values;\n\n"
                   "#define KERNEL_PARAMETERS %sconst Values in\n"
                   "#define KERNEL_ARGUMENTS %sin\n\n"
                   "// False in the trial launch that follows a build, whose values are all zero.\n"
                   "INLINE bool bind_call(Call *call, KERNEL_PARAMETERS) {\n%s"
                   "    return call->batch.length > 0;\n}\n\n"
                   "INLINE void enter_phase(Call *call, int phase) {\n%s}\n",
                   cg_text_string(&binder->fields), cg_text_string(&binder->parameters),
                   cg_text_string(&binder->names), cg_text_string(&binder->assignments),
                   cg_text_string(&binder->entering));
    cg_text *pieces[] = {&binder->fields, &binder->assignments, &binder->parameters, &binder->names,
                         &binder->entering};
    for (int i = 0; i < CG_COUNT(pieces); i++) {
        source->failed |= pieces[i]->failed;
        if (source->is_digest) cg_text_mix(source, pieces[i]->digest);
        cg_text_free(pieces[i]);
    }
}
