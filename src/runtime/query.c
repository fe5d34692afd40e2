#include "runtime/query.h"

#include "base/integers.h"
#include "device/recognise.h"
#include "runtime/opencl.h"
#include "runtime/processor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Vendors' queries, which older headers lack.
enum {
    NVIDIA_MAJOR = 0x4000,
    NVIDIA_MINOR = 0x4001,
    AMD_WAVEFRONT = 0x4043,
    INTEL_SUB_GROUP_SIZES = 0x4108,
    INTEL_IP_VERSION = 0x4250,
    INTEL_EUS_PER_SUB_SLICE = 0x4254,
    INTEL_FEATURES = 0x4256,
    INTEL_FEATURE_DP4A = 1,
    INTEL_FEATURE_DPAS = 2,
};

// The first failure is kept, so that a run of queries is checked once.
typedef struct {
    cl_device_id device;
    clgemm_status status;
    char *extensions;
} query;

static void ask(query *q, cl_device_info name, size_t bytes, void *value, size_t *needed) {
    if (q->status == CLGEMM_SUCCESS)
        q->status = cg_opencl(clGetDeviceInfo(q->device, name, bytes, value, needed),
                              "to describe the device");
}

static int ask_uint(query *q, cl_device_info name) {
    cl_uint value = 0;
    ask(q, name, sizeof value, &value, NULL);
    return (int)cg_min(value, INT32_MAX);
}

static int64_t ask_ulong(query *q, cl_device_info name) {
    cl_ulong value = 0;
    ask(q, name, sizeof value, &value, NULL);
    return value > (cl_ulong)CG_HUGE ? CG_HUGE : (int64_t)value;
}

// A value of any length, with a zero byte after it. The caller frees it; NULL on failure.
static void *ask_array(query *q, cl_device_info name, size_t *bytes) {
    *bytes = 0;
    ask(q, name, 0, NULL, bytes);
    char *value = q->status == CLGEMM_SUCCESS ? calloc(*bytes + 1, 1) : NULL;
    if (!value && q->status == CLGEMM_SUCCESS) q->status = CG_NO_MEMORY();
    if (value && *bytes) ask(q, name, *bytes, value, NULL);
    return value;
}

static void append_string(query *q, cl_device_info name, char *to, size_t capacity) {
    size_t bytes = 0;
    char *value = ask_array(q, name, &bytes);
    size_t used = strlen(to);
    if (value)
        snprintf(to + used, capacity - used, "%s%s", used ? ", " : "", value + strspn(value, " "));
    free(value);
    for (char *c = to; *c; c++)
        if (*c == '"' || (unsigned char)*c < ' ') *c = ' ';
    for (size_t end = strlen(to); end && to[end - 1] == ' '; end--) to[end - 1] = '\0';
}

static bool has_extension(const query *q, const char *name) {
    cg_span rest = cg_span_of(q->extensions ? q->extensions : "");
    for (cg_span word; cg_next_word(&rest, &word);)
        if (cg_span_is(word, name)) return true;
    return false;
}

static void add_sub_group(cg_facts *facts, size_t size) {
    for (int log2 = 2; log2 <= 7; log2++)
        if (size == (size_t)1 << log2) facts->sub_groups |= 1 << log2;
}

static void ask_limits(query *q, cg_facts *facts) {
    size_t max_group = 0;
    size_t bytes = 0;
    ask(q, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof max_group, &max_group, NULL);
    size_t *max_items = ask_array(q, CL_DEVICE_MAX_WORK_ITEM_SIZES, &bytes);
    if (max_items && bytes >= sizeof *max_items && max_items[0] < max_group)
        max_group = max_items[0];
    free(max_items);
    facts->max_group = (int)cg_max(cg_min((int64_t)max_group, 1 << 20), 1);
    facts->units = (int)cg_max(cg_min(ask_uint(q, CL_DEVICE_MAX_COMPUTE_UNITS), 1 << 16), 1);
    facts->clock_mhz = (int)cg_min(ask_uint(q, CL_DEVICE_MAX_CLOCK_FREQUENCY), 1 << 20);
    facts->local_bytes = (int)cg_min(ask_ulong(q, CL_DEVICE_LOCAL_MEM_SIZE), 1 << 28);
    facts->cache_bytes = ask_ulong(q, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    facts->max_buffer_bytes = ask_ulong(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    facts->vector_bytes = 4 * (int)cg_min(ask_uint(q, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 16);
    facts->integrated = ask_uint(q, CL_DEVICE_HOST_UNIFIED_MEMORY) ? CG_YES : CG_NO;
    if (has_extension(q, "cl_khr_fp16")) facts->features |= 1 << CG_HAS_F16;
    if (has_extension(q, "cl_khr_fp64")) facts->features |= 1 << CG_HAS_F64;
    if (has_extension(q, "cl_khr_integer_dot_product")) facts->features |= 1 << CG_HAS_DOT;
    if (has_extension(q, "cl_khr_subgroups")) facts->features |= 1 << CG_HAS_SUB_GROUPS;
    if (has_extension(q, "cl_khr_subgroup_shuffle")) facts->features |= 1 << CG_HAS_SHUFFLES;
    if (ask_ulong(q, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM)
        facts->features |= 1 << CG_HAS_DENORMALS;
    if (!has_extension(q, "cl_intel_required_subgroup_size")) return;
    size_t *sizes = ask_array(q, INTEL_SUB_GROUP_SIZES, &bytes);
    for (size_t i = 0; sizes && i < bytes / sizeof *sizes; i++) add_sub_group(facts, sizes[i]);
    free(sizes);
}

static void ask_nvidia(query *q, cg_facts *facts) {
    // Other drivers for NVIDIA cards answer these queries too, but take no PTX.
    if (!has_extension(q, "cl_nv_device_attribute_query") ||
        !has_extension(q, "cl_nv_compiler_options"))
        return;
    facts->generation = 10 * ask_uint(q, NVIDIA_MAJOR) + ask_uint(q, NVIDIA_MINOR);
    snprintf(facts->architecture, sizeof facts->architecture, "sm_%d", facts->generation);
}

// Drivers up to 23.05 put the major number at bit 16, and number the chips of version 12 in a way
// of their own. Later ones put it at bit 22.
static int intel_generation(int ip) {
    if (ip >> 22) return (ip >> 22) * 100 + (ip >> 14 & 0xFF);
    switch (ip >> 8) {
    case 12 << 8 | 5: return 1250;
    case 12 << 8 | 7: return 1255;
    case 12 << 8 | 8: return 1260;
    default: return (ip >> 16) * 100;
    }
}

static void ask_intel(query *q, cg_facts *facts) {
    if (!has_extension(q, "cl_intel_device_attribute_query")) return;
    int64_t features = ask_ulong(q, INTEL_FEATURES);
    cg_set_intel_generation(facts, intel_generation(ask_uint(q, INTEL_IP_VERSION)));
    // The driver counts EUs, but work-groups run on a sub-slice or Xe core, which may lack a few.
    facts->eus = facts->units;
    facts->units = (int)cg_ceil_div(facts->eus, cg_max(ask_uint(q, INTEL_EUS_PER_SUB_SLICE), 1));
    if (features & INTEL_FEATURE_DP4A) facts->features |= 1 << CG_HAS_DOT;
    if (has_extension(q, "cl_intel_subgroups")) facts->features |= 1 << CG_HAS_BLOCK_IO;
    if (has_extension(q, "cl_intel_subgroup_2d_block_io")) facts->features |= 1 << CG_HAS_BLOCK_2D;
    if (!(features & INTEL_FEATURE_DPAS) ||
        !has_extension(q, "cl_intel_subgroup_matrix_multiply_accumulate"))
        return;
    int lanes = facts->sub_groups & 1 << 3 ? 8 : 16;
    cg_instruction *next = facts->instructions;
    *next++ = (cg_instruction){CG_MMA_DPAS, CG_MUL_F16, {8, lanes, 16}, lanes};
    *next++ = (cg_instruction){CG_MMA_DPAS, CG_MUL_BF16, {8, lanes, 16}, lanes};
    *next++ = (cg_instruction){CG_MMA_DPAS, CG_MUL_INT8, {8, lanes, 32}, lanes};
    if (has_extension(q, "cl_intel_subgroup_matrix_multiply_accumulate_tf32"))
        *next++ = (cg_instruction){CG_MMA_DPAS, CG_MUL_TF32, {8, lanes, 8}, lanes};
    facts->instruction_count = (int)(next - facts->instructions);
}

static void ask_amd(query *q, cg_facts *facts) {
    if (!has_extension(q, "cl_amd_device_attribute_query")) return;
    add_sub_group(facts, (size_t)ask_uint(q, AMD_WAVEFRONT));
    cg_set_amd_target(facts, cg_span_of(facts->name));
}

// The kernels count bytes and elements in `long`, which is optional in the embedded profile.
static bool has_long(query *q) {
    size_t bytes = 0;
    char *profile = ask_array(q, CL_DEVICE_PROFILE, &bytes);
    bool is_embedded = profile && strstr(profile, "EMBEDDED");
    free(profile);
    return !is_embedded || has_extension(q, "cles_khr_int64");
}

// An older driver has no entry for the newer calls, and the ICD loader would jump to nothing.
static void require_basics(query *q, const char *name) {
    const uint16_t one = 1;
    bool host_is_little_endian = *(const unsigned char *)&one;
    size_t bytes = 0;
    char *version = ask_array(q, CL_DEVICE_VERSION, &bytes);
    const char *lack = NULL;
    if (!has_long(q)) lack = "64-bit integers (cles_khr_int64)";
    if (!ask_uint(q, CL_DEVICE_COMPILER_AVAILABLE)) lack = "a compiler";
    if ((ask_uint(q, CL_DEVICE_ENDIAN_LITTLE) != 0) != host_is_little_endian)
        lack = "the host's byte order";
    if (version &&
        (strncmp(version, "OpenCL 1.0", 10) == 0 || strncmp(version, "OpenCL 1.1", 10) == 0))
        lack = "OpenCL 1.2";
    free(version);
    if (lack && q->status == CLGEMM_SUCCESS)
        q->status = CG_FAIL(CLGEMM_UNSUPPORTED, "%s lacks %s, which clgemm needs", name, lack);
}

clgemm_status cg_query_facts(cl_device_id device, cg_facts *facts) {
    enum { AMD = 0x1002, AMD_CPU = 0x1022, NVIDIA = 0x10DE, INTEL = 0x8086 };
    *facts = (cg_facts){0};
    query q = {.device = device};
    size_t bytes = 0;
    q.extensions = ask_array(&q, CL_DEVICE_EXTENSIONS, &bytes);
    append_string(&q, CL_DEVICE_NAME, facts->name, sizeof facts->name);
    append_string(&q, CL_DRIVER_VERSION, facts->driver, sizeof facts->driver);
    append_string(&q, CL_DEVICE_VERSION, facts->driver, sizeof facts->driver);
    require_basics(&q, facts->name);
    int64_t type = ask_ulong(&q, CL_DEVICE_TYPE);
    facts->kind = type & CL_DEVICE_TYPE_CPU
                      ? CG_KIND_CPU
                      : (type & CL_DEVICE_TYPE_GPU ? CG_KIND_GPU : CG_KIND_OTHER);
    ask_limits(&q, facts);
    if (facts->kind == CG_KIND_CPU && cg_is_host_with_vnni(facts->name))
        facts->features |= 1 << CG_HAS_VNNI;

    // CPU runtimes answer the GPU queries too, and may report the runtime's maker as the vendor.
    int vendor = ask_uint(&q, CL_DEVICE_VENDOR_ID);
    bool is_named_amd = strstr(facts->name, "AMD") &&
                        (facts->kind == CG_KIND_CPU || (vendor != INTEL && vendor != NVIDIA));
    if (vendor == AMD || vendor == AMD_CPU || is_named_amd) {
        facts->vendor = CG_VENDOR_AMD;
        if (facts->kind == CG_KIND_GPU) ask_amd(&q, facts);
    } else if (vendor == INTEL) {
        facts->vendor = CG_VENDOR_INTEL;
        if (facts->kind == CG_KIND_GPU) ask_intel(&q, facts);
    } else if (vendor == NVIDIA) {
        facts->vendor = CG_VENDOR_NVIDIA;
        if (facts->kind == CG_KIND_GPU) ask_nvidia(&q, facts);
    } else if (facts->kind == CG_KIND_GPU && ask_uint(&q, CL_DEVICE_LOCAL_MEM_TYPE) == CL_GLOBAL) {
        facts->features |= 1 << CG_HAS_SLOW_LOCAL;
    }
    free(q.extensions);
    cg_facts_complete(facts);
    return q.status;
}
