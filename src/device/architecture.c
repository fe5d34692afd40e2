// What each architecture can do, beyond what OpenCL reports of it.
#include "device/facts.h"

#include "base/integers.h"

enum { KIB = 1024, ANY_LATER = 1 << 20 };

// An instruction exists in the generations from `first` to `last`.
static const struct {
    int vendor, first, last;
    cg_instruction instruction;
} instructions[] = {
    {CG_VENDOR_NVIDIA, 90, 90, {CG_MMA_WGMMA, CG_MUL_F16, {64, 8, 16}, 128}},
    {CG_VENDOR_NVIDIA, 90, 90, {CG_MMA_WGMMA, CG_MUL_BF16, {64, 8, 16}, 128}},
    {CG_VENDOR_NVIDIA, 90, 90, {CG_MMA_WGMMA, CG_MUL_TF32, {64, 8, 8}, 128}},
    {CG_VENDOR_NVIDIA, 90, 90, {CG_MMA_WGMMA, CG_MUL_INT8, {64, 8, 32}, 128}},
    {CG_VENDOR_NVIDIA, 90, 90, {CG_MMA_WGMMA, CG_MUL_FP8, {64, 8, 32}, 128}},
    {CG_VENDOR_NVIDIA, 80, ANY_LATER, {CG_MMA_SYNC, CG_MUL_F16, {16, 8, 16}, 32}},
    {CG_VENDOR_NVIDIA, 80, ANY_LATER, {CG_MMA_SYNC, CG_MUL_BF16, {16, 8, 16}, 32}},
    {CG_VENDOR_NVIDIA, 80, ANY_LATER, {CG_MMA_SYNC, CG_MUL_TF32, {16, 8, 8}, 32}},
    {CG_VENDOR_NVIDIA, 80, ANY_LATER, {CG_MMA_SYNC, CG_MUL_INT8, {16, 8, 32}, 32}},
    {CG_VENDOR_NVIDIA, 89, ANY_LATER, {CG_MMA_SYNC, CG_MUL_FP8, {16, 8, 32}, 32}},
    {CG_VENDOR_NVIDIA, 90, 100, {CG_MMA_SYNC, CG_MUL_F64, {16, 8, 8}, 32}},
};

// The local memory of one SM. Since Ampere, a work-group may have all but the driver's 2 KiB.
static int nvidia_unit_local_bytes(int generation) {
    switch (generation) {
    case 75: return 64 * KIB;
    case 80:
    case 87: return 164 * KIB;
    case 90:
    case 100:
    case 103: return 228 * KIB;
    default: return generation > 80 ? 100 * KIB : 64 * KIB;
    }
}

static void complete_nvidia(cg_facts *facts) {
    int generation = facts->generation;
    facts->features |= 1 << CG_HAS_PTX;
    if (generation >= 53) facts->features |= 1 << CG_HAS_F16;
    if (generation >= 61) facts->features |= 1 << CG_HAS_DOT;
    if (generation >= 80) facts->features |= 1 << CG_HAS_ASYNC_COPY;
    if (generation == 90) facts->features |= 1 << CG_HAS_TMA;
    facts->sub_groups = 1 << 5;
    facts->unit_registers = 64 * KIB;
    facts->unit_items = generation == 80 || generation == 90 ? 2048 : 1024;
    facts->unit_local_bytes = nvidia_unit_local_bytes(generation);
    // The driver reports 48 KiB, which holds for pointer arguments but not for static arrays.
    if (generation >= 80) facts->local_bytes = facts->unit_local_bytes - 2 * KIB;
}

static void add_instructions(cg_facts *facts) {
    for (int i = 0; i < CG_COUNT(instructions); i++)
        if (instructions[i].vendor == facts->vendor && facts->generation >= instructions[i].first &&
            facts->generation <= instructions[i].last)
            facts->instructions[facts->instruction_count++] = instructions[i].instruction;
}

void cg_facts_complete(cg_facts *facts) {
    // A profile that was saved whole stands as it is.
    if (facts->unit_registers == 0 && facts->kind == CG_KIND_GPU) {
        if (facts->vendor == CG_VENDOR_NVIDIA && facts->generation) complete_nvidia(facts);
        if (facts->instruction_count == 0) add_instructions(facts);
    }
    for (int i = 0; i < facts->instruction_count; i++) {
        if (facts->instructions[i].multiply == CG_MUL_BF16) facts->features |= 1 << CG_HAS_BF16;
        if (facts->instructions[i].multiply == CG_MUL_TF32) facts->features |= 1 << CG_HAS_TF32;
    }
    if (!facts->vendor) facts->vendor = CG_VENDOR_OTHER;
    if (!facts->integrated) facts->integrated = CG_NO;
    if (!facts->clock_mhz) facts->clock_mhz = 1000;
    if (!facts->vector_bytes) facts->vector_bytes = 4;
    if (!facts->unit_local_bytes) facts->unit_local_bytes = facts->local_bytes;
    if (!facts->unit_items) facts->unit_items = (int)cg_max(facts->max_group, 1024);
    if (!facts->unit_registers) facts->unit_registers = 64 * KIB;
}

const cg_instruction *cg_find_instruction(const cg_facts *facts, int mma, int multiply,
                                          int sub_group) {
    if (multiply == CG_MUL_TF32X3) multiply = CG_MUL_TF32;
    for (int i = 0; i < facts->instruction_count; i++) {
        const cg_instruction *found = &facts->instructions[i];
        if (found->mma == mma && found->multiply == multiply &&
            (sub_group == 0 || found->sub_group == sub_group))
            return found;
    }
    return NULL;
}
