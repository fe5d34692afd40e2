#include "ops/complex.h"

#include <math.h>

static clgemm_status check_imaginary(const clgemm_problem *problem, bool is_beta) {
    if ((is_beta ? problem->beta_imag : problem->alpha_imag) == 0 ||
        cg_takes_imaginary(problem, is_beta))
        return CLGEMM_SUCCESS;
    return CG_INVALID("%s has an imaginary part, but that of a %s in %s is real",
                      is_beta ? "beta" : "alpha", cg_operation_of(problem)->noun,
                      clgemm_type_name(problem->tensors[CLGEMM_A].type));
}

clgemm_status cg_check_complex(const clgemm_problem *problem) {
    const cg_operation *operation = cg_operation_of(problem);
    for (int slot = 0; !operation->takes_complex && slot < CG_TENSOR_SLOTS; slot++) {
        clgemm_type type = problem->tensors[slot].type;
        if (!cg_is_complex(type)) continue;
        if (cg_complex_row(operation)->takes_complex)
            return CG_INVALID(
                "%s has type %s, but a has %s; with complex types, all tensors have the same",
                cg_slot_name(slot), clgemm_type_name(type),
                clgemm_type_name(problem->tensors[CLGEMM_A].type));
        return CG_INVALID("%s has type %s, but a %s takes no complex types", cg_slot_name(slot),
                          clgemm_type_name(type), operation->noun);
    }
    CG_TRY(check_imaginary(problem, false));
    CG_TRY(check_imaginary(problem, true));
    if (problem->beta_imag != 0 && !problem->tensors[CLGEMM_C].type)
        return CG_INVALID("beta is not 0, but the problem has no tensor c");
    return CLGEMM_SUCCESS;
}

// A word that cannot be read is passed over here, and reported when the text is parsed.
bool cg_names_complex_type(cg_span words) {
    clgemm_type common = CLGEMM_NO_TYPE;
    clgemm_type own = CLGEMM_NO_TYPE;
    for (cg_span word, key; cg_next_word(&words, &word);) {
        if (!cg_next_item(&word, '=', &key) || !word.start) continue;
        if (cg_span_is(key, "type")) cg_parse_type(word, "type", &common);
        if (cg_span_is(key, "a_type")) cg_parse_type(word, "a_type", &own);
    }
    return cg_is_complex(own ? own : common);
}

// The last sign that does not belong to an exponent; 0 if there is none.
static size_t start_of_imaginary(cg_span number) {
    for (size_t at = number.length - 1; at > 0; at--) {
        bool is_sign = number.start[at] == '+' || number.start[at] == '-';
        if (is_sign && number.start[at - 1] != 'e' && number.start[at - 1] != 'E') return at;
    }
    return 0;
}

static bool is_imaginary_unit(char letter) {
    return letter == 'i' || letter == 'j' || letter == 'I' || letter == 'J';
}

clgemm_status cg_setting_complex(const cg_settings *settings, const char *key, double *real,
                                 double *imag) {
    cg_span text = cg_setting(settings, key);
    if (text.length < 2 || !is_imaginary_unit(text.start[text.length - 1]))
        return cg_setting_real(settings, key, real);
    size_t at = start_of_imaginary(text);
    *real = 0;
    if ((at && cg_parse_real((cg_span){text.start, at}, key, real)) ||
        cg_parse_real((cg_span){text.start + at, text.length - at - 1}, key, imag))
        return CG_INVALID("%s is '%.*s', which is no number; a complex one is written as in 1-0.5i",
                          key, CG_QUOTE(text));
    return CLGEMM_SUCCESS;
}

void cg_print_complex(cg_text *text, const char *key, double real, double imag) {
    cg_text_format(text, " %s=", key);
    cg_text_real(text, real);
    if (imag == 0) return;
    cg_text_add(text, imag < 0 ? "-" : "+");
    cg_text_real(text, fabs(imag));
    cg_text_add(text, "i");
}

clgemm_status clgemm_problem_set_complex_scalars(clgemm_problem *problem, const double alpha[2],
                                                 const double beta[2]) {
    CG_REQUIRE(alpha);
    CG_REQUIRE(beta);
    CG_TRY(clgemm_problem_set_scalars(problem, alpha[0], beta[0]));
    problem->alpha_imag = alpha[1];
    problem->beta_imag = beta[1];
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_complex_scalars(const clgemm_problem *problem, double alpha[2],
                                                 double beta[2]) {
    CG_TRY(clgemm_problem_get_scalars(problem, alpha, beta));
    if (alpha) alpha[1] = problem->alpha_imag;
    if (beta) beta[1] = problem->beta_imag;
    return CLGEMM_SUCCESS;
}
