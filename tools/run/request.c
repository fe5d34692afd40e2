// Sorts the command line into files, types, and the words that are left for the library.
#include "run/request.h"

#include "ir/level3.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { KEY_BYTES = 32 };

extern const run_operation run_gemm, run_conv_forward, run_conv_data, run_conv_weights,
    run_attention, run_einsum, run_level3[];

static const run_operation *const operations[] = {
    [CLGEMM_GEMM] = &run_gemm,
    [CLGEMM_CONV_FORWARD] = &run_conv_forward,
    [CLGEMM_CONV_DATA] = &run_conv_data,
    [CLGEMM_CONV_WEIGHTS] = &run_conv_weights,
    [CLGEMM_ATTENTION] = &run_attention,
    [CLGEMM_EINSUM] = &run_einsum,
    [CLGEMM_GEMMT] = &run_level3[0],
    &run_level3[1],
    &run_level3[2],
    &run_level3[3],
    &run_level3[4],
    &run_level3[5],
    &run_level3[6],
    &run_level3[7],
    &run_level3[8],
};

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

static const char *value_of(const char *word, const char *key) {
    return starts_with(word, key) && word[strlen(key)] == '=' ? word + strlen(key) + 1 : NULL;
}

bool run_names_arrays(const tool_arguments *arguments) {
    static const char *const keys[] = {"a", "b", "c", "x", "w", "dy", "q"};
    for (int i = 0; i < arguments->word_count; i++) {
        if (strstr(arguments->words[i], ".npy")) return true;
        for (int k = 0; k < CG_COUNT(keys); k++)
            if (value_of(arguments->words[i], keys[k])) return true;
    }
    return tool_option_text(arguments, "-o");
}

// The slot whose name, followed by `suffix`, is the word's key; or -1.
static int slot_of(const run_request *request, const char *word, const char *suffix) {
    // The word as the library spells it, with b for w.
    char spelt[KEY_BYTES];
    size_t stem = strcspn(word, "_=");
    snprintf(spelt, sizeof spelt, "%s", word);
    for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++) {
        const char *own = request->way->names[slot];
        if (stem == strlen(own) && starts_with(word, own))
            snprintf(spelt, sizeof spelt, "%s%s", run_gemm.names[slot], word + stem);
    }
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        char key[KEY_BYTES];
        snprintf(key, sizeof key, "%s%s", clgemm_role_name(tool_role_of(slot)), suffix);
        if (value_of(spelt, key)) return slot;
    }
    return -1;
}

// Whether the argument is one key=FILE, whose blanks are part of the file's name.
static bool is_one_file(const char *argument) {
    const char *equals = argument + strcspn(argument, "= \t");
    const char *ending = strstr(equals, ".npy");
    return *equals == '=' && (access(equals + 1, F_OK) == 0 || (ending && !ending[strlen(".npy")]));
}

// Stores the words end to end, each with its terminator. An argument may hold several, as when a
// problem is quoted.
static void store_words(const char *argument, cg_text *storage) {
    const char *blanks = is_one_file(argument) ? "" : " \t";
    while (*(argument += strspn(argument, blanks))) {
        size_t length = strcspn(argument, blanks);
        cg_text_append(storage, argument, length);
        cg_text_append(storage, "", 1);
        argument += length;
    }
}

static char *next_word(const run_request *request, char *word) {
    word += strlen(word) + 1;
    return word < request->storage.data + request->storage.length ? word : NULL;
}

// To learn the operation, this has the library parse a tiny problem with the same words.
static tool_status read_operation(run_request *request) {
    char *first = request->storage.data;
    cg_text text = {0};
    const char *tiny = "";
    for (int i = 0; i < CG_COUNT(operations); i++)
        if (operations[i] && strcasecmp(first, operations[i]->name) == 0)
            tiny = operations[i]->tiny;
    cg_text_format(&text, "%s %s", first, tiny);
    for (char *word = first; word; word = next_word(request, word))
        if (value_of(word, "pass") || value_of(word, "trans")) cg_text_format(&text, " %s", word);
    // Only a complex gemm has the letter c.
    if (strcasecmp(first, run_gemm.name) == 0) cg_text_add(&text, " type=c64");
    clgemm_problem *problem = NULL;
    tool_status status = TOOL_OK;
    if (clgemm_problem_parse(cg_text_string(&text), &problem) != CLGEMM_SUCCESS)
        status = TOOL_MISUSE("%s", clgemm_last_error());
    else
        clgemm_problem_get_operation(problem, &request->operation);
    request->way = operations[request->operation];
    clgemm_problem_destroy(problem);
    cg_text_free(&text);
    return status;
}

static tool_status read_type(const char *word, clgemm_type *type) {
    if (clgemm_type_parse(strchr(word, '=') + 1, type) == CLGEMM_SUCCESS) return TOOL_OK;
    return TOOL_MISUSE("%s: %s", word, clgemm_last_error());
}

// Whether the value is one that describes a tensor of random data.
static bool is_pattern(const char *value) {
    static const char *const patterns[] = {"yes", "no", "scalar", "row", "col", "channel", "full"};
    for (int i = 0; i < CG_COUNT(patterns); i++)
        if (strcasecmp(value, patterns[i]) == 0) return true;
    return !value[strspn(value, "0123456789x.")] && access(value, F_OK) != 0;
}

static tool_status read_path(run_request *request, int slot, const char *word) {
    if (slot == CLGEMM_D) return TOOL_MISUSE("%s: name the result's file with -o", word);
    request->operands[slot].path = strchr(word, '=') + 1;
    return TOOL_OK;
}

// In "post=relu,add:R.npy", takes the files out of the chain; but post1=FILE has precedence.
static void read_chain(run_request *request, char *chain) {
    for (int slot = TOOL_POST_SLOT; chain; slot++) {
        char *comma = strchr(chain, ',');
        if (comma) *comma = 0;
        size_t length = strlen(chain);
        cg_span name = {chain, strcspn(chain, ":")};
        clgemm_post_op op = CLGEMM_RELU;
        if (name.length < length && slot < CG_SLOTS &&
            cg_parse_post_op(name, &op) == CLGEMM_SUCCESS && cg_is_binary(op)) {
            length = name.length;
            if (!request->operands[slot].path) request->operands[slot].path = chain + length + 1;
        }
        cg_text_format(&request->words, "%s%.*s", slot == TOOL_POST_SLOT ? " post=" : ",",
                       (int)length, chain);
        chain = comma ? comma + 1 : NULL;
    }
}

static tool_status read_word(run_request *request, char *word) {
    int slot = slot_of(request, word, "");
    if (slot >= 0) return read_path(request, slot, word);
    slot = slot_of(request, word, "_type");
    if (slot >= 0) return read_type(word, &request->operands[slot].type);
    if (value_of(word, "type")) return read_type(word, &request->type);
    if (slot_of(request, word, "_shape") >= 0 || slot_of(request, word, "_strides") >= 0)
        return TOOL_MISUSE("%s: with arrays, shapes come from the files", word);

    slot = slot_of(request, word, "_block");
    const char *trans = value_of(word, "trans");
    for (int i = 0; trans && i < 2 && trans[i]; i++)
        request->transposed[i] = !starts_with(trans + i, "n");
    if (slot == CLGEMM_A || slot == CLGEMM_B || slot == CLGEMM_D)
        request->operands[slot].block = strchr(word, '=') + 1;
    else if (!value_of(word, "post"))
        cg_text_format(&request->words, " %s", word);
    return TOOL_OK;
}

static tool_status check_paths(const run_request *request) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const run_operand *operand = &request->operands[slot];
        if (slot <= (cg_lacks_b(request->operation) ? CLGEMM_A : CLGEMM_B) && !operand->path)
            return TOOL_MISUSE("%s= is missing; arrays are given as in: clgemm run %s",
                               operand->name, request->way->usage);
        if (slot != CLGEMM_D && operand->path && is_pattern(operand->path))
            return TOOL_MISUSE("%s=%s names no file; where one tensor is a .npy file, all are",
                               operand->name, operand->path);
        if (slot != CLGEMM_D && operand->type && !operand->path)
            return TOOL_MISUSE("%s_type is given, but no file for %s", operand->name,
                               operand->name);
        if (!operand->path || slot == CLGEMM_D || !tool_is_output(slot)) continue;
        for (const run_operand *other = request->operands; other < request->operands + TOOL_SLOTS;
             other++)
            if (other != operand && other->path && tool_is_same_file(other->path, operand->path))
                return TOOL_MISUSE("%s is an output, and would overwrite %s, the file of %s",
                                   operand->name, other->path, other->name);
    }
    return TOOL_OK;
}

// GGUF stores each row as bytes. The shape counts its elements instead.
static tool_status count_elements(run_operand *operand, clgemm_type type) {
    tool_shape *shape = &operand->shape;
    if (tool_array_type(&operand->array) != CLGEMM_U8 || shape->rank == 0)
        return TOOL_FAIL("%s must be uint8, with the bytes of each row of %s as GGUF stores them",
                         operand->path, clgemm_type_name(type));
    int64_t *length = &shape->sizes[shape->rank - 1];
    if (*length % clgemm_type_block_bytes(type))
        return TOOL_FAIL(
            "%s has rows of %" PRId64 " bytes, which is no whole number of %s's blocks of %d bytes",
            operand->path, *length, clgemm_type_name(type), clgemm_type_block_bytes(type));
    *length = cg_elements_in(type, *length);
    return TOOL_OK;
}

static tool_status read_array(run_operand *operand, clgemm_type common_type) {
    TOOL_TRY(tool_read_large_file(operand->path, &operand->file));
    if (tool_npy_parse(operand->file.data, operand->file.length, &operand->array) != TOOL_OK)
        return TOOL_FAIL("%s: %s", operand->path, tool_error());
    operand->shape = operand->array.shape;
    clgemm_type type = operand->type ? operand->type : common_type;
    return cg_block_of(type) ? count_elements(operand, type) : TOOL_OK;
}

tool_status run_request_read(const tool_arguments *arguments, run_request *request) {
    *request = (run_request){0};
    for (int i = 0; i < arguments->word_count; i++)
        store_words(arguments->words[i], &request->storage);
    if (request->storage.failed) return TOOL_NO_MEMORY();
    if (!request->storage.length || tool_option_text(arguments, "--file"))
        return TOOL_MISUSE("arrays make one problem, as in: clgemm run %s", run_gemm.usage);
    TOOL_TRY(read_operation(request));
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        request->operands[slot].name =
            slot <= CLGEMM_D ? request->way->names[slot] : clgemm_role_name(tool_role_of(slot));
    request->operands[CLGEMM_D].path = tool_option_text(arguments, "-o");
    char *chain = NULL; // the last one holds, with its own files only
    for (char *word = request->storage.data; (word = next_word(request, word));) {
        if (value_of(word, "post")) chain = strchr(word, '=') + 1;
        TOOL_TRY(read_word(request, word));
    }
    read_chain(request, chain);
    if (request->words.failed) return TOOL_NO_MEMORY();
    TOOL_TRY(check_paths(request));
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (request->operands[slot].path && !tool_is_output(slot))
            TOOL_TRY(read_array(&request->operands[slot],
                                slot <= CLGEMM_B ? request->type : CLGEMM_NO_TYPE));
    return TOOL_OK;
}

void run_request_free(run_request *request) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) cg_text_free(&request->operands[slot].file);
    cg_text_free(&request->words);
    cg_text_free(&request->storage);
}
