// Device facts as text.
#include "device/facts.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/records.h"

#define PROFILE_FOLDER "catalog/profiles/"

enum { PROFILE_FORMAT = 1, DEVICE = 1, INSTRUCTION = 2, MOST = 1 << 28 };

const cg_name cg_vendor_names[] = {{"other", CG_VENDOR_OTHER},
                                   {"nvidia", CG_VENDOR_NVIDIA},
                                   {"intel", CG_VENDOR_INTEL},
                                   {"amd", CG_VENDOR_AMD},
                                   {NULL, 0}};
const cg_name cg_kind_names[] = {
    {"gpu", CG_KIND_GPU}, {"cpu", CG_KIND_CPU}, {"other", CG_KIND_OTHER}, {NULL, 0}};
const cg_name cg_mma_names[] = {{"fma", CG_MMA_FMA},       {"dot", CG_MMA_DOT},
                                {"mma_sync", CG_MMA_SYNC}, {"wgmma", CG_MMA_WGMMA},
                                {"dpas", CG_MMA_DPAS},     {"mfma", CG_MMA_MFMA},
                                {"wmma", CG_MMA_WMMA},     {NULL, 0}};
const cg_name cg_multiply_names[] = {{"int8", CG_MUL_INT8},
                                     {"fp8", CG_MUL_FP8},
                                     {"f16", CG_MUL_F16},
                                     {"bf16", CG_MUL_BF16},
                                     {"tf32", CG_MUL_TF32},
                                     {"tf32x3", CG_MUL_TF32X3},
                                     {"f32", CG_MUL_F32},
                                     {"int32", CG_MUL_INT32},
                                     {"f64", CG_MUL_F64},
                                     {"int9", CG_MUL_INT9},
                                     {"bf16x3", CG_MUL_BF16X3},
                                     {"scaled_int8", CG_MUL_SCALED_INT8},
                                     {"scaled_fp8", CG_MUL_SCALED_FP8},
                                     {"scaled_f16", CG_MUL_SCALED_F16},
                                     {"f32_in_f64", CG_MUL_F32_IN_F64},
                                     {NULL, 0}};

const cg_name cg_feature_names[] = {{"f16", CG_HAS_F16},
                                    {"bf16", CG_HAS_BF16},
                                    {"tf32", CG_HAS_TF32},
                                    {"f64", CG_HAS_F64},
                                    {"dot", CG_HAS_DOT},
                                    {"ptx", CG_HAS_PTX},
                                    {"async_copy", CG_HAS_ASYNC_COPY},
                                    {"tma", CG_HAS_TMA},
                                    {"block_io", CG_HAS_BLOCK_IO},
                                    {"block_2d", CG_HAS_BLOCK_2D},
                                    {"denormals", CG_HAS_DENORMALS},
                                    {"vnni", CG_HAS_VNNI},
                                    {"slow_local", CG_HAS_SLOW_LOCAL},
                                    {"sub_groups", CG_HAS_SUB_GROUPS},
                                    {"shuffles", CG_HAS_SHUFFLES},
                                    {NULL, 0}};
static const cg_name sub_group_names[] = {{"4", 2},  {"8", 3},   {"16", 4}, {"32", 5},
                                          {"64", 6}, {"128", 7}, {NULL, 0}};
static const cg_name kinds[] = {{"device", DEVICE}, {"instruction", INSTRUCTION}, {NULL, 0}};

#define FACT(field) #field, offsetof(cg_facts, field)
static const cg_field device_fields[] = {
    {FACT(name), CG_FIELD_STRING, .count = sizeof((cg_facts *)0)->name},
    {FACT(driver), CG_FIELD_STRING, .count = sizeof((cg_facts *)0)->driver},
    {FACT(vendor), CG_FIELD_NAME, .names = cg_vendor_names},
    {FACT(kind), CG_FIELD_NAME, .names = cg_kind_names},
    {FACT(architecture), CG_FIELD_STRING, .count = sizeof((cg_facts *)0)->architecture},
    {FACT(generation), CG_FIELD_INTS, .count = 1, .max = 1 << 16},
    {FACT(integrated), CG_FIELD_NAME, .names = cg_yes_no},
    {FACT(display), CG_FIELD_NAME, .names = cg_yes_no},
    {FACT(units), CG_FIELD_INTS, .count = 1, .max = 1 << 16},
    {FACT(eus), CG_FIELD_INTS, .count = 1, .max = 1 << 20},
    {FACT(clock_mhz), CG_FIELD_INTS, .count = 1, .max = 1 << 20},
    {FACT(fma_rate), CG_FIELD_INTS, .count = 1, .max = MOST},
    {FACT(memory_rate), CG_FIELD_INTS, .count = 1, .max = MOST},
    {FACT(sub_groups), CG_FIELD_SET, .names = sub_group_names},
    {FACT(max_group), CG_FIELD_INTS, .count = 1, .max = MOST},
    {FACT(local_bytes), CG_FIELD_INTS, .count = 1, .max = MOST},
    {FACT(unit_local_bytes), CG_FIELD_INTS, .count = 1, .max = MOST},
    {FACT(unit_registers), CG_FIELD_INTS, .count = 1, .max = MOST},
    {FACT(unit_items), CG_FIELD_INTS, .count = 1, .max = MOST},
    {FACT(vector_bytes), CG_FIELD_INTS, .count = 1, .max = 1024},
    {FACT(cache_bytes), .kind = CG_FIELD_LARGE},
    {FACT(max_buffer_bytes), .kind = CG_FIELD_LARGE},
    {FACT(features), CG_FIELD_SET, .names = cg_feature_names},
    {0}};

#define OF_INSTRUCTION(field) #field, offsetof(cg_instruction, field)
static const cg_field instruction_fields[] = {
    {OF_INSTRUCTION(mma), CG_FIELD_NAME, .names = cg_mma_names},
    {OF_INSTRUCTION(multiply), CG_FIELD_NAME, .names = cg_multiply_names},
    {OF_INSTRUCTION(shape), CG_FIELD_INTS, .count = 3, .max = 256},
    {OF_INSTRUCTION(sub_group), CG_FIELD_INTS, .count = 1, .max = 128},
    {0}};

static clgemm_status begin_record(void *state, int kind, cg_span name) {
    (void)name;
    cg_facts *facts = state;
    if (kind == INSTRUCTION && facts->instruction_count++ == CG_MAX_INSTRUCTIONS)
        return CG_INVALID("a profile lists at most %d instructions", CG_MAX_INSTRUCTIONS);
    return CLGEMM_SUCCESS;
}

static clgemm_status read_setting(void *state, int kind, cg_span word) {
    cg_facts *facts = state;
    if (kind == DEVICE) return cg_fields_parse(device_fields, word, facts);
    return cg_fields_parse(instruction_fields, word,
                           &facts->instructions[facts->instruction_count - 1]);
}

static clgemm_status end_record(void *state, int kind) {
    const cg_facts *facts = state;
    if (kind == DEVICE) return CLGEMM_SUCCESS;
    const cg_instruction *last = &facts->instructions[facts->instruction_count - 1];
    if (last->mma && last->multiply && last->shape[0] && last->shape[1] && last->shape[2] &&
        last->sub_group)
        return CLGEMM_SUCCESS;
    return CG_INVALID("an instruction needs mma, multiply, a shape MxNxK and sub_group");
}

static clgemm_status parse_profile(const char *text, const char *file, cg_facts *facts) {
    static const cg_record_reader reader = {kinds,        0,         PROFILE_FORMAT, begin_record,
                                            read_setting, end_record};
    *facts = (cg_facts){0};
    CG_TRY(cg_read_records(&reader, facts, text, file));
    if (!facts->kind || !facts->units || !facts->max_group)
        return CG_INVALID("%s: a profile needs a device record with kind, units and max_group",
                          file);
    cg_facts_complete(facts);
    return CLGEMM_SUCCESS;
}

void cg_profile_print(const cg_facts *facts, cg_text *text) {
    cg_text_format(text, "format %d\n\ndevice", PROFILE_FORMAT);
    cg_fields_print(device_fields, facts, "\n    ", text);
    cg_text_add(text, facts->instruction_count ? "\n\n" : "\n");
    for (int i = 0; i < facts->instruction_count; i++) {
        cg_text_add(text, "instruction");
        cg_fields_print(instruction_fields, &facts->instructions[i], " ", text);
        cg_text_add(text, "\n");
    }
}

static const cg_embedded_file *shipped_profile(int index) {
    for (const cg_embedded_file *file = cg_embedded_files; file->path; file++)
        if (strncmp(file->path, PROFILE_FOLDER, strlen(PROFILE_FOLDER)) == 0 && index-- == 0)
            return file;
    return NULL;
}

const char *clgemm_profile_name(int index) {
    const cg_embedded_file *file = shipped_profile(index);
    return file ? file->path + strlen(PROFILE_FOLDER) : NULL;
}

clgemm_status cg_profile_load(const char *profile, cg_facts *facts) {
    cg_suggestion suggestion = {.word = cg_span_of(profile)};
    for (int i = 0; shipped_profile(i); i++) {
        if (cg_span_is(suggestion.word, clgemm_profile_name(i)))
            return parse_profile(shipped_profile(i)->text, profile, facts);
        cg_suggest(&suggestion, clgemm_profile_name(i));
    }
    cg_text text = {0};
    clgemm_status status = cg_file_read_text(profile, &text);
    if (status == CLGEMM_SUCCESS) {
        status = parse_profile(cg_text_string(&text), profile, facts);
    } else if (status == CLGEMM_FILE_ERROR && !strpbrk(profile, "/\\.")) {
        cg_report_unknown(&suggestion, "profile");
        status = CLGEMM_INVALID;
    }
    cg_text_free(&text);
    return status;
}
