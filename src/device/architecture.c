// What each architecture can do, beyond what OpenCL reports of it.
#include "device/facts.h"

#include "base/integers.h"
#include "device/recognise.h"

#include <stdio.h>
#include <string.h>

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
    // Turing's instructions are smaller; cl/parts/mma/turing.cl puts these shapes together from
    // them.
    {CG_VENDOR_NVIDIA, 75, 75, {CG_MMA_SYNC, CG_MUL_F16, {16, 8, 16}, 32}},
    {CG_VENDOR_NVIDIA, 75, 75, {CG_MMA_SYNC, CG_MUL_INT8, {16, 8, 32}, 32}},

    // AMD's compiler crashes on a built-in of another generation, so every range here has an end.
    {CG_VENDOR_AMD, 908, 908, {CG_MMA_MFMA, CG_MUL_F16, {16, 16, 16}, 64}},
    {CG_VENDOR_AMD, 908, 908, {CG_MMA_MFMA, CG_MUL_INT8, {16, 16, 16}, 64}},
    {CG_VENDOR_AMD, 908, 908, {CG_MMA_MFMA, CG_MUL_F32, {16, 16, 4}, 64}},
    {CG_VENDOR_AMD, 910, 910, {CG_MMA_MFMA, CG_MUL_F16, {16, 16, 16}, 64}},
    {CG_VENDOR_AMD, 910, 910, {CG_MMA_MFMA, CG_MUL_BF16, {16, 16, 16}, 64}},
    {CG_VENDOR_AMD, 910, 910, {CG_MMA_MFMA, CG_MUL_INT8, {16, 16, 16}, 64}},
    {CG_VENDOR_AMD, 910, 910, {CG_MMA_MFMA, CG_MUL_F32, {16, 16, 4}, 64}},
    {CG_VENDOR_AMD, 910, 910, {CG_MMA_MFMA, CG_MUL_F64, {16, 16, 4}, 64}},
    {CG_VENDOR_AMD, 940, 950, {CG_MMA_MFMA, CG_MUL_F16, {16, 16, 16}, 64}},
    {CG_VENDOR_AMD, 940, 950, {CG_MMA_MFMA, CG_MUL_BF16, {16, 16, 16}, 64}},
    {CG_VENDOR_AMD, 940, 950, {CG_MMA_MFMA, CG_MUL_INT8, {16, 16, 32}, 64}},
    {CG_VENDOR_AMD, 940, 950, {CG_MMA_MFMA, CG_MUL_FP8, {16, 16, 32}, 64}},
    {CG_VENDOR_AMD, 940, 950, {CG_MMA_MFMA, CG_MUL_F32, {16, 16, 4}, 64}},
    {CG_VENDOR_AMD, 940, 950, {CG_MMA_MFMA, CG_MUL_F64, {16, 16, 4}, 64}},
    {CG_VENDOR_AMD, 1100, 1159, {CG_MMA_WMMA, CG_MUL_F16, {16, 16, 16}, 32}},
    {CG_VENDOR_AMD, 1100, 1159, {CG_MMA_WMMA, CG_MUL_BF16, {16, 16, 16}, 32}},
    {CG_VENDOR_AMD, 1100, 1159, {CG_MMA_WMMA, CG_MUL_INT8, {16, 16, 16}, 32}},
    {CG_VENDOR_AMD, 1200, 1209, {CG_MMA_WMMA, CG_MUL_F16, {16, 16, 16}, 32}},
    {CG_VENDOR_AMD, 1200, 1209, {CG_MMA_WMMA, CG_MUL_BF16, {16, 16, 16}, 32}},
    {CG_VENDOR_AMD, 1200, 1209, {CG_MMA_WMMA, CG_MUL_INT8, {16, 16, 16}, 32}},
    {CG_VENDOR_AMD, 1200, 1209, {CG_MMA_WMMA, CG_MUL_FP8, {16, 16, 16}, 32}},
};

// The local memory of one SM.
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

// Whether the generation is made for servers, and has no display engine.
static bool is_for_servers(const cg_facts *facts) {
    int generation = facts->generation;
    switch (facts->vendor) {
    case CG_VENDOR_NVIDIA: return generation == 80 || generation == 90 || generation / 10 == 10;
    case CG_VENDOR_AMD:
        return generation == 908 || generation == 910 || (generation >= 940 && generation < 1000);
    case CG_VENDOR_INTEL: return generation / 10 == 126;
    default: return false;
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
    facts->unit_items = is_for_servers(facts) ? 2048 : 1024;
    facts->unit_local_bytes = nvidia_unit_local_bytes(generation);
    // The driver always reports 48 KiB. On Hopper, static arrays may in fact use all of the SM's
    // memory but 2 KiB. On other generations the assembler enforces the reported limit.
    if (generation == 90) facts->local_bytes = facts->unit_local_bytes - 2 * KIB;
}

// From gfx10 on, the unit that the driver counts is a pair of CUs.
static void complete_amd(cg_facts *facts) {
    bool is_pair = facts->generation >= 1000;
    facts->unit_registers = (is_pair || is_for_servers(facts) ? 128 : 64) * KIB;
    facts->unit_items = 2048;
    int generation = facts->generation;
    if (generation == 906 || is_for_servers(facts) || (generation > 1010 && generation != 1013))
        facts->features |= 1 << CG_HAS_DOT;
    // A CU has 64 KiB or more, even where the driver gives a work-group only 32.
    int64_t cu_bytes = cg_max(facts->local_bytes, 64 * (int64_t)KIB);
    // The most that a profile can state.
    facts->unit_local_bytes = (int)cg_min(cu_bytes << is_pair, 1 << 28);
    if (!facts->sub_groups) facts->sub_groups = is_pair ? 1 << 5 : 1 << 6;
}

// Each thread of an EU has 128 registers, of one word for each lane of the narrowest sub-group.
static void complete_intel(cg_facts *facts) {
    int threads = facts->generation >= 1250 ? 8 : 7;
    int lanes = facts->sub_groups & 1 << 3 ? 8 : 16;
    int64_t eus = cg_min(cg_max(facts->eus / facts->units, 8), 32);
    facts->unit_items = (int)eus * threads * lanes;
    facts->unit_registers = facts->unit_items * 128;
}

static void add_instructions(cg_facts *facts) {
    for (int i = 0; i < CG_COUNT(instructions); i++) {
        const cg_instruction *instruction = &instructions[i].instruction;
        // WMMA has other lane layouts in a wave of 64, which some drivers choose.
        bool other_wave = facts->vendor == CG_VENDOR_AMD &&
                          facts->sub_groups != (instruction->sub_group == 64 ? 1 << 6 : 1 << 5);
        if (instructions[i].vendor == facts->vendor && facts->generation >= instructions[i].first &&
            facts->generation <= instructions[i].last && !other_wave)
            facts->instructions[facts->instruction_count++] = *instruction;
    }
}

// A profile that already states a compute unit's resources keeps them, unless recognition finds
// that it was saved from a misread device.
static void complete_gpu(cg_facts *facts) {
    bool is_whole = facts->unit_registers != 0;
    cg_replace_placeholders(facts);
    // Only a vendor's own driver reports a generation, so other drivers, which lack the vendor's
    // built-ins, get no matrix instructions.
    if (!is_whole && facts->instruction_count == 0) add_instructions(facts);
    switch (facts->vendor) {
    case CG_VENDOR_NVIDIA:
        cg_recognise_nvidia(facts);
        if (!is_whole && facts->generation) complete_nvidia(facts);
        break;
    case CG_VENDOR_AMD:
        if (cg_recognise_amd(facts) || (!is_whole && facts->generation)) complete_amd(facts);
        break;
    case CG_VENDOR_INTEL:
        if (cg_recognise_intel(facts) || (!is_whole && facts->generation)) complete_intel(facts);
        break;
    default: cg_recognise_other(facts);
    }
    if (cg_runs_over_vulkan(facts) && !facts->architecture[0] && facts->vendor != CG_VENDOR_INTEL)
        snprintf(facts->architecture, sizeof facts->architecture, "zink");
}

void cg_facts_complete(cg_facts *facts) {
    if (cg_simulates_a_gpu(facts)) facts->kind = CG_KIND_GPU;
    if (facts->kind == CG_KIND_GPU) complete_gpu(facts);
    for (int i = 0; i < facts->instruction_count; i++) {
        if (facts->instructions[i].multiply == CG_MUL_BF16) facts->features |= 1 << CG_HAS_BF16;
        if (facts->instructions[i].multiply == CG_MUL_TF32) facts->features |= 1 << CG_HAS_TF32;
    }
    if (!facts->vendor) facts->vendor = CG_VENDOR_OTHER;
    if (!facts->integrated) facts->integrated = CG_NO;
    if (!facts->display)
        facts->display = facts->kind == CG_KIND_GPU && !is_for_servers(facts) ? CG_YES : CG_NO;
    if (!facts->clock_mhz) facts->clock_mhz = 1000;
    if (!facts->vector_bytes) facts->vector_bytes = 4;
    if (!facts->unit_local_bytes) facts->unit_local_bytes = facts->local_bytes;
    if (!facts->unit_items) facts->unit_items = (int)cg_max(facts->max_group, 1024);
    if (!facts->unit_registers) facts->unit_registers = 64 * KIB;
}

bool cg_needs_probe(const cg_facts *facts) {
    return facts->kind == CG_KIND_GPU && (!facts->generation || cg_runs_over_vulkan(facts));
}

// Intel's own driver is known by its generation or, in older releases, by " NEO" in its version.
// Xe-HPC (12.6x) and Xe2 (20) onward always use 64-bit addresses. Meteor Lake and Arrow Lake
// (12.7x) do not, despite their higher numbers.
bool cg_has_32_bit_surfaces(const cg_facts *facts) {
    return facts->vendor == CG_VENDOR_INTEL && facts->kind == CG_KIND_GPU &&
           (facts->generation || strstr(facts->driver, " NEO")) && facts->generation < 2000 &&
           facts->generation / 10 != 126;
}

const cg_instruction *cg_find_instruction(const cg_facts *facts, int mma, int multiply,
                                          int sub_group) {
    bool is_nvidia = mma == CG_MMA_SYNC || mma == CG_MMA_WGMMA;
    if (multiply == CG_MUL_TF32X3) multiply = CG_MUL_TF32;
    if (multiply == CG_MUL_INT9 && is_nvidia) multiply = CG_MUL_F16;
    if (multiply == CG_MUL_SCALED_INT8 && mma == CG_MMA_WGMMA) multiply = CG_MUL_INT8;
    if (multiply == CG_MUL_SCALED_FP8 && mma == CG_MMA_WGMMA) multiply = CG_MUL_FP8;
    if (multiply == CG_MUL_SCALED_F16 && mma == CG_MMA_WGMMA) multiply = CG_MUL_F16;
    if (multiply == CG_MUL_BF16X3 && mma == CG_MMA_WGMMA) multiply = CG_MUL_BF16;
    if (multiply == CG_MUL_F32_IN_F64 && is_nvidia) multiply = CG_MUL_F64;
    for (int i = 0; i < facts->instruction_count; i++) {
        const cg_instruction *found = &facts->instructions[i];
        if (found->mma == mma && found->multiply == multiply &&
            (sub_group == 0 || found->sub_group == sub_group))
            return found;
    }
    return NULL;
}
