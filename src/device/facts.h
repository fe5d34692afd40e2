// What a device is and what it can do, as plain values. Their text form is a profile.
#ifndef CLGEMM_DEVICE_FACTS_H
#define CLGEMM_DEVICE_FACTS_H

#include "base/fields.h"

enum cg_vendor { CG_VENDOR_OTHER = 1, CG_VENDOR_NVIDIA, CG_VENDOR_INTEL, CG_VENDOR_AMD };
enum cg_kind { CG_KIND_GPU = 1, CG_KIND_CPU, CG_KIND_OTHER };

enum cg_feature {
    CG_HAS_F16 = 1,
    CG_HAS_BF16,
    CG_HAS_TF32,
    CG_HAS_F64,
    CG_HAS_DOT,        // four 8-bit products in one instruction
    CG_HAS_PTX,        // inline NVIDIA assembly
    CG_HAS_ASYNC_COPY, // cp.async: from global to local memory, bypassing registers
    CG_HAS_TMA,        // Hopper's TMA (tensor memory accelerator), and the rest of sm_90a
    CG_HAS_BLOCK_IO,   // Intel's sub-group block reads
    CG_HAS_BLOCK_2D,   // Intel's 2D block loads
    CG_HAS_DENORMALS,  // f32 arithmetic keeps subnormal numbers
    CG_HAS_SLOW_LOCAL, // local memory is global memory, or no faster than the cache
    CG_HAS_SUB_GROUPS, // cl_khr_subgroups, for its reductions
    CG_HAS_SHUFFLES,   // cl_khr_subgroup_shuffle
    CG_HAS_VNNI,       // a CPU has AVX-512 VNNI, whether or not the runtime compiles for it
};

// The instruction that multiplies: plain arithmetic, or one for NVIDIA's tensor cores, Intel's XMX
// or AMD's matrix cores.
enum cg_mma {
    CG_MMA_FMA = 1,
    CG_MMA_DOT,
    CG_MMA_SYNC,
    CG_MMA_WGMMA,
    CG_MMA_DPAS,
    CG_MMA_MFMA,
    CG_MMA_WMMA
};

static inline bool cg_is_amds(int mma) { return mma == CG_MMA_MFMA || mma == CG_MMA_WMMA; }

// The type in which that instruction takes its operands, fastest first.
enum cg_multiply {
    CG_MUL_INT8 = 1,
    CG_MUL_INT9, // 8-bit integers minus their zero points, which f16 holds exactly
    CG_MUL_FP8,
    CG_MUL_SCALED_INT8, // these three multiply unscaled elements, and scale the sum of each block
    CG_MUL_SCALED_FP8,
    CG_MUL_SCALED_F16,
    CG_MUL_F16,
    CG_MUL_BF16,
    CG_MUL_BF16X3, // f32 as three values of bf16, times narrow weights that bf16 holds exactly
    CG_MUL_TF32,
    CG_MUL_TF32X3,
    CG_MUL_F32,
    CG_MUL_F32_IN_F64, // f32 tiles, widened on their way into the instruction
    CG_MUL_INT32,
    CG_MUL_F64,
    CG_MUL_END
};

typedef struct {
    int mma, multiply;
    int shape[3]; // m, n, k
    int sub_group;
} cg_instruction;

enum { CG_MAX_INSTRUCTIONS = 32 };

typedef struct {
    char name[128], driver[256], architecture[32];
    int vendor, kind;
    int generation; // NVIDIA: 90 for sm_90. Intel: 1255 for IP 12.55. AMD: 942, and 910 for gfx90a
    int integrated; // CG_YES or CG_NO
    int display;    // likewise: whether it may drive one, so that a watchdog ends long launches
    int units;      // each runs whole work-groups: an SM, a CU, an Xe core or a CPU thread
    int eus;        // of an Intel GPU
    int clock_mhz;
    // Measured by the probe, or 0: multiply-adds of one unit, and bytes from memory, a nanosecond.
    int fma_rate, memory_rate;
    int sub_groups; // a bit for the log2 of each size
    int max_group;
    int local_bytes; // the most that one work-group can use, which may exceed the report
    int unit_local_bytes, unit_registers, unit_items;
    int vector_bytes;
    int64_t cache_bytes, max_buffer_bytes;
    int features;
    int instruction_count;
    cg_instruction instructions[CG_MAX_INSTRUCTIONS];
} cg_facts;

extern const cg_name cg_vendor_names[], cg_kind_names[], cg_mma_names[], cg_multiply_names[],
    cg_feature_names[];

static inline bool cg_can(const cg_facts *facts, enum cg_feature feature) {
    return facts->features >> feature & 1;
}

// Corrects what a driver misreports, adds what the architecture implies but no query tells, and
// fills gaps with cautious values.
void cg_facts_complete(cg_facts *facts);
// Whether the driver's answers and the architecture leave a GPU's width and rates unknown.
bool cg_needs_probe(const cg_facts *facts);
// Whether kernels reach only 4 GiB into a buffer, unless they are built with an option of Intel's.
bool cg_has_32_bit_surfaces(const cg_facts *facts);
// The device's instruction of this kind and operand type, or NULL. A `sub_group` of 0 matches any.
const cg_instruction *cg_find_instruction(const cg_facts *facts, int mma, int multiply,
                                          int sub_group);

// `profile` is the name of a shipped profile, or a path.
clgemm_status cg_profile_load(const char *profile, cg_facts *facts);
void cg_profile_print(const cg_facts *facts, cg_text *text);

#endif
