// Reads and writes the words of the level 3 routines. They mean what they do in BLAS, so `uplo`
// names a triangle of A as it is stored, before `trans`.
#include "ops/level3/level3.h"

#include "base/fields.h"

#include <inttypes.h>

#define SHARED_WORDS                                                                               \
    "batch", "a_batch", "b_batch", "order", "lda", "ldb", "ldc", "ldd", "a_conj", "b_conj", NULL

const char *const cg_complex_gemm_words[] = {"m", "n", "k", "trans", SHARED_WORDS};
const char *const cg_update_words[] = {"n", "k", "uplo", "trans", SHARED_WORDS};
const char *const cg_symmetric_words[] = {"m", "n", "side", "uplo", SHARED_WORDS};
const char *const cg_triangular_words[] = {"m", "n", "side", "uplo", "trans", "diag", SHARED_WORDS};

// A value of `trans` has a digit for each letter.
enum { PLAIN, TRANSPOSED, CONJUGATED, LETTERS };
static const cg_name one_letter[] = {{"n", PLAIN}, {"t", TRANSPOSED}, {"c", CONJUGATED}, {NULL, 0}};
static const cg_name two_letters[] = {{"nn", 0}, {"tn", 1}, {"cn", 2}, {"nt", 3}, {"tt", 4},
                                      {"ct", 5}, {"nc", 6}, {"tc", 7}, {"cc", 8}, {NULL, 0}};
static const cg_name orders[] = {{"row", 0}, {"col", 1}, {"column", 1}, {NULL, 0}};
static const cg_name sides[] = {{"left", 0}, {"right", 1}, {NULL, 0}};
static const cg_name triangles[] = {{"lower", 0}, {"upper", 1}, {NULL, 0}};
static const cg_name diagonals[] = {{"non_unit", 0}, {"unit", 1}, {NULL, 0}};

static const char *const conjugate_words[] = {"a_conj", "b_conj"};
static const char *const batch_words[] = {"a_batch", "b_batch", "batch", "batch"};

static const cg_name *transposes_of(clgemm_operation routine) {
    return cg_transpose_of(routine, CLGEMM_B) == 1 ? two_letters : one_letter;
}

static int letter_of(clgemm_operation routine, int trans, int input) {
    int which = cg_transpose_of(routine, input);
    if (which < 0) return PLAIN;
    return which ? trans / LETTERS : trans % LETTERS;
}

static bool has_size(clgemm_operation routine, char name) {
    if (name == 'm') return !cg_writes_triangle(routine);
    return name == 'n' || !cg_has_square_a(routine);
}

// The matrices of a batch follow each other without a gap. A pitch of 0 leaves none between lines.
static void lay_out(cg_tensor *matrix, bool by_column, int64_t pitch) {
    int slow = matrix->rank - 2 + by_column;
    int fast = matrix->rank - 1 - by_column;
    matrix->strides[fast] = 1;
    matrix->strides[slow] = pitch ? pitch : matrix->sizes[fast];
    int64_t stride = cg_product(matrix->strides[slow], matrix->sizes[slow]);
    for (int d = matrix->rank - 3; d >= 0; d--) {
        matrix->strides[d] = stride;
        stride = cg_product(stride, matrix->sizes[d]);
    }
}

static clgemm_status read_matrix(const cg_settings *settings, int slot, const int64_t *sizes,
                                 bool by_column, cg_tensor *matrix) {
    static const char *const pitch_words[] = {"lda", "ldb", "ldc", "ldd"};
    // BLAS calls the output C.
    const char *pitch_word =
        pitch_words[slot == CLGEMM_D && !cg_setting(settings, "ldd").start ? CLGEMM_C : slot];
    int dims = 0;
    CG_TRY(cg_setting_sizes(settings, "batch", CLGEMM_MAX_RANK - 2, matrix->sizes, &dims));
    CG_TRY(
        cg_setting_sizes(settings, batch_words[slot], CLGEMM_MAX_RANK - 2, matrix->sizes, &dims));
    matrix->rank = dims + 2;
    matrix->sizes[dims] = sizes[0];
    matrix->sizes[dims + 1] = sizes[1];
    int64_t line = sizes[!by_column];
    int64_t pitch = line;
    CG_TRY(cg_setting_pitch(settings, pitch_word, &pitch));
    if (pitch < line)
        return CG_INVALID("%s is %" PRId64 ", less than the %" PRId64 " elements of a line",
                          pitch_word, pitch, line);
    lay_out(matrix, by_column, pitch);
    return CLGEMM_SUCCESS;
}

static clgemm_status read_flag(const cg_settings *settings, const char *key, const cg_name *names,
                               bool *flag) {
    int value = 0;
    CG_TRY(cg_setting_name(settings, key, names, &value));
    *flag = value;
    return CLGEMM_SUCCESS;
}

static clgemm_status read_attributes(const cg_settings *settings, int trans,
                                     clgemm_problem *problem) {
    cg_level3_attributes attributes = {0};
    CG_TRY(read_flag(settings, "side", sides, &attributes.is_right));
    CG_TRY(read_flag(settings, "uplo", triangles, &attributes.is_upper));
    CG_TRY(read_flag(settings, "diag", diagonals, &attributes.is_unit));
    if (cg_has_triangular_a(problem->operation) && trans != PLAIN)
        attributes.is_upper = !attributes.is_upper;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int conjugates = CG_NO;
        CG_TRY(cg_setting_name(settings, conjugate_words[input], cg_yes_no, &conjugates));
        attributes.conjugates[input] =
            (conjugates == CG_YES) != (letter_of(problem->operation, trans, input) == CONJUGATED);
    }
    cg_level3_keep(problem, attributes);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_level3_parse(const cg_settings *settings, clgemm_problem *problem) {
    clgemm_operation routine = problem->operation;
    int64_t mnk[3] = {0};
    for (int i = 0; i < CG_COUNT(mnk); i++) {
        const char *word = cg_complex_gemm_words[i];
        if (has_size(routine, *word)) CG_TRY(cg_setting_required(settings, word));
        CG_TRY(cg_setting_size(settings, word, &mnk[i]));
    }
    int trans = PLAIN;
    bool by_column = false;
    CG_TRY(cg_setting_name(settings, "trans", transposes_of(routine), &trans));
    CG_TRY(read_flag(settings, "order", orders, &by_column));
    CG_TRY(read_attributes(settings, trans, problem));
    cg_level3_sizes sizes = cg_level3_sizes_of(routine, cg_level3_attributes_of(problem).is_right,
                                               mnk[0], mnk[1], mnk[2]);
    for (int input = CLGEMM_A; input <= (cg_lacks_b(routine) ? CLGEMM_A : CLGEMM_B); input++)
        CG_TRY(read_matrix(settings, input, sizes.of[input],
                           by_column != (letter_of(routine, trans, input) != PLAIN),
                           &problem->tensors[input]));
    if (cg_setting(settings, "ldc").start)
        CG_TRY(read_matrix(settings, CLGEMM_C, sizes.of[CLGEMM_D], by_column,
                           &problem->tensors[CLGEMM_C]));
    return read_matrix(settings, CLGEMM_D, sizes.of[CLGEMM_D], by_column,
                       &problem->tensors[CLGEMM_D]);
}

static bool is_by_column(const cg_tensor *matrix, bool if_unclear) {
    int64_t down = matrix->strides[matrix->rank - 2];
    int64_t across = matrix->strides[matrix->rank - 1];
    if (down && across) return down < across;
    return down > 1 || across > 1 ? across > 1 : if_unclear;
}

// The value of `trans` that comes nearest to how the inputs lie.
static int trans_of(const clgemm_problem *normal, bool by_column) {
    int trans = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (cg_transpose_of(normal->operation, input) != input ||
            is_by_column(&normal->tensors[input], by_column) == by_column)
            continue;
        int letter = cg_level3_attributes_of(normal).conjugates[input] ? CONJUGATED : TRANSPOSED;
        trans += letter * (input ? LETTERS : 1);
    }
    return trans;
}

static void print_sizes(const clgemm_problem *normal, cg_text *text) {
    const cg_tensor *d = &normal->tensors[CLGEMM_D];
    int dims = d->rank - 2;
    const int64_t mnk[] = {d->sizes[dims], d->sizes[dims + 1],
                           normal->tensors[CLGEMM_A].sizes[dims + 1]};
    for (int i = 0; i < CG_COUNT(mnk); i++)
        if (has_size(normal->operation, *cg_complex_gemm_words[i]))
            cg_print_sizes(text, cg_complex_gemm_words[i], "", &mnk[i], 1);
    if (dims) cg_print_sizes(text, "batch", "", d->sizes, dims);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_tensor *matrix = &normal->tensors[input];
        if (matrix->type && !cg_same_values(matrix->sizes, d->sizes, dims))
            cg_print_sizes(text, batch_words[input], "", matrix->sizes, dims);
    }
}

void cg_level3_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied) {
    clgemm_operation routine = normal->operation;
    cg_level3_attributes attributes = cg_level3_attributes_of(normal);
    bool by_column = is_by_column(&normal->tensors[CLGEMM_D], false);
    int trans = trans_of(normal, by_column);
    bool flips = cg_has_triangular_a(routine) && trans != PLAIN;
    print_sizes(normal, text);
    if (cg_has_square_a(routine))
        cg_text_format(text, " side=%s", cg_name_of(sides, attributes.is_right));
    if (routine != CLGEMM_GEMM)
        cg_text_format(text, " uplo=%s", cg_name_of(triangles, attributes.is_upper != flips));
    if (cg_transpose_of(routine, CLGEMM_A) == 0)
        cg_text_format(text, " trans=%s", cg_name_of(transposes_of(routine), trans));
    if (attributes.is_unit) cg_text_add(text, " diag=unit");
    if (by_column) cg_text_add(text, " order=col");
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int letter = letter_of(routine, trans, input);
        if (!normal->tensors[input].type) continue;
        if (attributes.conjugates[input] != (letter == CONJUGATED))
            cg_text_format(text, " %s=yes", conjugate_words[input]);
        lay_out(&implied->tensors[input], by_column != (letter != PLAIN), 0);
    }
    lay_out(&implied->tensors[CLGEMM_D], by_column, 0);
}
