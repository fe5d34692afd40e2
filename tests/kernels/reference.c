#include "reference.h"

#include "products.h"
#include "routes.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double value, error;
} estimate;

typedef struct {
    clgemm_post_op op;
    double p, q;
} post_op;

static int scale_of(int input) { return input == CLGEMM_A ? CLGEMM_A_SCALE : CLGEMM_B_SCALE; }
static int zero_of(int input) { return input == CLGEMM_A ? CLGEMM_A_ZERO : CLGEMM_B_ZERO; }
static int min_of(int input) { return input == CLGEMM_A ? CLGEMM_A_MIN : CLGEMM_B_MIN; }

static bool is_quantised(const trial *t, int input) {
    return t->of[scale_of(input)].type || t->of[zero_of(input)].type ||
           is_in_blocks(t->of[input].type);
}

static double value_over(const trial *t, int role, int owner, size_t index, double absent) {
    const tensor *cover = &t->of[role];
    return cover->type ? cover->values[tensor_covering(cover, &t->of[owner], index)] : absent;
}

static double *dequantised(const trial *t, int input) {
    const tensor *from = &t->of[input];
    double *values = test_alloc(from->count, sizeof *values);
    for (size_t i = 0; i < from->count; i++)
        values[i] = value_over(t, scale_of(input), input, i, 1) *
                        (from->values[i] - value_over(t, zero_of(input), input, i, 0)) +
                    value_over(t, min_of(input), input, i, 0);
    return values;
}

static bool is_fp8(clgemm_type type) { return type == CLGEMM_E4M3 || type == CLGEMM_E5M2; }

static double unit_of(clgemm_type a, clgemm_type b, clgemm_type d) {
    return a == CLGEMM_F64 || b == CLGEMM_F64 || d == CLGEMM_F64 ? 0x1p-52 : 0x1p-23;
}

/* How far one input may move on its way into the multiplier, as a fraction of itself. */
static double input_error(const trial *t, int input, unsigned math) {
    int other = CLGEMM_A + CLGEMM_B - input;
    if (t->of[input].type != CLGEMM_F32 && !is_quantised(t, input)) return 0;
    bool is_expanded = clgemm_type_bits(t->of[input].type) <= 8;
    clgemm_type zero = t->of[zero_of(input)].type;
    int roundings =
        t->of[min_of(input)].type || (zero && (!is_integer(zero) || zero == CLGEMM_S32)) ? 2 : 1;
    if (is_expanded && t->of[other].type == CLGEMM_BF16) return roundings * 0x1p-8;
    if (math & CLGEMM_MATH_BF16) return 0x1p-8;
    if (is_expanded && t->of[other].type == CLGEMM_F16) return roundings * 0x1p-11;
    if (math & (CLGEMM_MATH_TF32 | CLGEMM_MATH_F16)) return 0x1p-11;
    return math & CLGEMM_MATH_TF32X3 ? 0x1p-20 : 0;
}

static bool sums_exactly(const trial *t) {
    bool exact = true;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        clgemm_type zero = t->of[zero_of(input)].type;
        exact &= is_integer(t->of[input].type) && (!zero || is_integer(zero)) &&
                 !t->of[scale_of(input)].type;
    }
    return exact;
}

/* Whether every step to an s32 D is in whole numbers. */
static bool is_all_integer(const trial *t, int post_ops) {
    bool whole = t->of[CLGEMM_D].type == CLGEMM_S32 && post_ops == 0 && !t->gate &&
                 t->alpha == rint(t->alpha) && t->beta == rint(t->beta) &&
                 !t->of[CLGEMM_D_SCALE].type;
    for (int role = 0; role < ROLES; role++)
        whole &= !t->of[role].type || is_integer(t->of[role].type);
    return whole && sums_exactly(t);
}

/* Longer sums are added up in chunks. */
static double roundings_in(double k) { return fmin(k + 8, 4096 + 64); }

static bool may_sum_in_f16(const trial *t, unsigned math) {
    bool has_f16 = t->of[CLGEMM_A].type == CLGEMM_F16 || t->of[CLGEMM_B].type == CLGEMM_F16;
    return math & CLGEMM_MATH_RELAXED && (has_f16 || math & CLGEMM_MATH_F16);
}

/* The error of a sum, as a fraction of the sum of its products' magnitudes. */
static double sum_error(const trial *t, double unit) {
    unsigned math = 0;
    ASSERT_OK(clgemm_problem_get_math(t->problem, &math));
    double k = products_per_sum(t);
    double error = roundings_in(k) * unit;
    if (unit < 0x1p-23) return error;
    if (math & CLGEMM_MATH_RELAXED) error += k * 0x1p-13;
    if (may_sum_in_f16(t, math)) error += fmin(k + 1, 33) * 0x1p-11;
    if (is_fp8(t->of[CLGEMM_A].type) && is_fp8(t->of[CLGEMM_B].type)) error += 0x1p-9;
    return (1 + error) * (1 + input_error(t, CLGEMM_A, math)) *
               (1 + input_error(t, CLGEMM_B, math)) -
           1;
}

static double smaller(double x, double y) { return isnan(x) || x < y ? x : y; }
static double larger(double x, double y) { return isnan(x) || x > y ? x : y; }

/* For a binary post-op, p is the operand. */
static double apply(post_op post, double x) {
    const double root_two_over_pi = 0.7978845608028654;
    switch (post.op) {
    case CLGEMM_RELU: return larger(x, 0);
    case CLGEMM_LEAKY_RELU:
    case CLGEMM_PRELU: return x < 0 ? post.p * x : x;
    case CLGEMM_GELU: return x * (1 + erf(x / sqrt(2))) / 2;
    case CLGEMM_GELU_TANH: return x * (1 + tanh(root_two_over_pi * (x + 0.044715 * x * x * x))) / 2;
    case CLGEMM_SILU: return x / (1 + exp(-x));
    case CLGEMM_SIGMOID: return 1 / (1 + exp(-x));
    case CLGEMM_TANH: return tanh(x);
    case CLGEMM_CLIP: return smaller(larger(x, post.p), post.q);
    case CLGEMM_HARD_SWISH: return x * smaller(larger(x + 3, 0), 6) / 6;
    case CLGEMM_LINEAR: return post.p * x + post.q;
    case CLGEMM_ADD: return x + post.p;
    case CLGEMM_SUB: return x - post.p;
    case CLGEMM_MUL: return x * post.p;
    case CLGEMM_DIV: return x / post.p;
    case CLGEMM_MIN: return smaller(x, post.p);
    default: return larger(x, post.p);
    }
}

static estimate after(post_op post, estimate x, double unit) {
    double value = apply(post, x.value);
    double carried = fmax(fabs(apply(post, x.value - x.error) - value),
                          fabs(apply(post, x.value + x.error) - value));
    double own = 4 * unit * (fabs(value) + carried);
    if (post.op == CLGEMM_LINEAR) own += 2 * unit * fabs(post.q);
    bool is_curve =
        post.op >= CLGEMM_GELU && post.op <= CLGEMM_HARD_SWISH && post.op != CLGEMM_CLIP;
    if (is_curve) own = 8 * unit * fmax(1, fabs(x.value));
    // Some curves dip between the ends of a wide interval, but none is steeper than this.
    if (is_curve && post.op != CLGEMM_SIGMOID && post.op != CLGEMM_TANH) carried = 1.5 * x.error;
    return (estimate){value, carried + own};
}

/* The value before the gate and the post-ops. */
static estimate begin(const trial *t, size_t index, estimate sum, double bias, double unit) {
    estimate x = {0, 0};
    if (t->alpha != 0) x = (estimate){t->alpha * sum.value, fabs(t->alpha) * sum.error};
    double c = t->beta == 0 ? 0 : t->beta * value_over(t, CLGEMM_C, CLGEMM_D, index, 0);
    x.error += 4 * unit * (fabs(c) + fabs(bias));
    x.value += c + bias;
    return x;
}

static estimate finish(const trial *t, const post_op *chain, size_t index, estimate x,
                       double unit) {
    for (int i = 0; chain[i].op; i++) {
        post_op post = chain[i];
        post.p = value_over(t, CLGEMM_POST_OPERAND + i, CLGEMM_D, index, post.p);
        x = after(post, x, unit);
    }
    if (t->of[CLGEMM_D_SCALE].type)
        x = after((post_op){CLGEMM_DIV, value_over(t, CLGEMM_D_SCALE, CLGEMM_D, index, 1), 0}, x,
                  unit);
    if (t->of[CLGEMM_D_ZERO].type)
        x = after((post_op){CLGEMM_ADD, value_over(t, CLGEMM_D_ZERO, CLGEMM_D, index, 0), 0}, x,
                  unit);
    return x;
}

/* The distance between neighbouring values of a type, around `value`. */
static double spacing_at(clgemm_type type, double value) {
    static const struct {
        int fraction_bits, min_exponent;
    } formats[] = {[CLGEMM_F32] = {23, -126}, [CLGEMM_F64] = {52, -1022}, [CLGEMM_F16] = {10, -14},
                   [CLGEMM_BF16] = {7, -126}, [CLGEMM_E4M3] = {3, -6},    [CLGEMM_E5M2] = {2, -14},
                   [CLGEMM_E2M1] = {1, 0},    [CLGEMM_E3M0] = {0, -2}};
    if (is_integer(type)) return 1;
    return exp2(fmax(logb(value), formats[type].min_exponent) - formats[type].fraction_bits);
}

/* What holds for every element of D. */
typedef struct {
    post_op chain[CLGEMM_MAX_POST_OPS + 1];
    double unit, fraction;
    bool is_exact;
} arithmetic;

static arithmetic arithmetic_of(const trial *t) {
    arithmetic made = {
        .unit = unit_of(t->of[CLGEMM_A].type, t->of[CLGEMM_B].type, t->of[CLGEMM_D].type),
        .is_exact = sums_exactly(t)};
    int links = 0;
    ASSERT_OK(clgemm_problem_get_post_op_count(t->problem, &links));
    for (post_op *link = made.chain; link < made.chain + links; link++)
        ASSERT_OK(clgemm_problem_get_post_op(t->problem, (int)(link - made.chain), &link->op,
                                             &link->p, &link->q));
    made.fraction = sum_error(t, made.unit);
    if (is_all_integer(t, links)) made.unit = 0;
    return made;
}

/* An exact sum is still rounded where it meets alpha. */
static estimate sum_of(const arithmetic *how, double sum, double magnitudes) {
    return (estimate){sum, how->is_exact ? 4 * how->unit * fabs(sum) : how->fraction * magnitudes};
}

static void estimate_products(const trial *t, const arithmetic *how, double **inputs,
                              estimate *estimates) {
    double *sums = products_of(t, inputs[0], inputs[1]);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        for (size_t i = 0; i < t->of[input].count; i++) inputs[input][i] = fabs(inputs[input][i]);
    double *magnitudes = products_of(t, inputs[0], inputs[1]);
    for (size_t i = 0; i < t->of[CLGEMM_D].count; i++) {
        estimate x = begin(t, i, sum_of(how, sums[i], magnitudes[i]),
                           value_over(t, CLGEMM_BIAS, CLGEMM_D, i, 0), how->unit);
        estimates[i] = finish(t, how->chain, i, x, how->unit);
    }
    free(sums);
    free(magnitudes);
}

/* What is not written keeps its poison. */
static void estimate_routes(const trial *t, const arithmetic *how, double **inputs,
                            estimate *estimates) {
    const uint64_t poison = TEST_POISON * 0x0101010101010101U;
    post_op gate = {.op = t->gate};
    for (size_t i = 0; i < t->of[CLGEMM_D].count; i++) {
        routed first = route(t, inputs[0], inputs[1], i, 0);
        estimate x = begin(t, i, sum_of(how, first.sum, first.magnitudes), first.bias, how->unit);
        if (gate.op) {
            routed second = route(t, inputs[0], inputs[1], i, 1);
            estimate up =
                begin(t, i, sum_of(how, second.sum, second.magnitudes), second.bias, how->unit);
            estimate opened = after(gate, x, how->unit);
            x = after((post_op){CLGEMM_MUL, up.value, 0}, opened, how->unit);
            x.error += up.error * (fabs(opened.value) + opened.error);
        }
        estimates[i] = first.is_written ? finish(t, how->chain, i, x, how->unit) : (estimate){0, 0};
        if (!first.is_written)
            clgemm_decode(t->of[CLGEMM_D].type, &poison, 0, 1, &estimates[i].value);
    }
}

static void estimate_d(const trial *t, estimate *estimates) {
    double *inputs[] = {dequantised(t, CLGEMM_A), dequantised(t, CLGEMM_B)};
    arithmetic how = arithmetic_of(t);
    (is_routed(t) ? estimate_routes : estimate_products)(t, &how, inputs, estimates);
    free(inputs[0]);
    free(inputs[1]);
}

static void estimate_sums(const trial *t, clgemm_role role, estimate *estimates) {
    int input = role == CLGEMM_A_SUMS ? CLGEMM_A : CLGEMM_B;
    double unit = unit_of(t->of[input].type, CLGEMM_NO_TYPE, t->of[role].type);
    double fraction = roundings_in(products_per_sum(t)) * unit;
    double *values = dequantised(t, input);
    for (size_t i = 0; i < t->of[input].count; i++) {
        estimate *sum = &estimates[tensor_covering(&t->of[role], &t->of[input], i)];
        sum->value += values[i];
        sum->error += fraction * fabs(values[i]);
    }
    free(values);
}

/* Rounding keeps order, so the result lies between the rounded ends of the interval. */
static bool could_be(clgemm_type type, bool stochastic, estimate x, double found) {
    if (!isfinite(x.value)) {
        double expected = rounded_to(type, x.value);
        return found == expected || (isnan(found) && isnan(expected));
    }
    double error = isfinite(x.error) ? x.error : 0x1p-20 * fmax(1, fabs(x.value));
    double low = x.value - error;
    double high = x.value + error;
    if (stochastic) {
        low = floor(low / spacing_at(type, low)) * spacing_at(type, low);
        high = ceil(high / spacing_at(type, high)) * spacing_at(type, high);
    }
    return found >= rounded_to(type, low) && found <= rounded_to(type, high);
}

void reference_require(const trial *t, clgemm_role role, const double *values, const char *source) {
    const tensor *output = &t->of[role];
    clgemm_rounding rounding = CLGEMM_ROUND_NEAREST;
    estimate *estimates = test_alloc(output->count, sizeof *estimates);
    if (role == CLGEMM_D) {
        ASSERT_OK(clgemm_problem_get_rounding(t->problem, &rounding, NULL));
        estimate_d(t, estimates);
    } else {
        estimate_sums(t, role, estimates);
    }
    size_t wrong = 0;
    size_t first = 0;
    for (size_t i = 0; i < output->count; i++) {
        if (could_be(output->type, rounding == CLGEMM_ROUND_STOCHASTIC, estimates[i], values[i]))
            continue;
        if (wrong++ == 0) first = i;
    }
    estimate expected = estimates[first];
    free(estimates);
    ck_assert_msg(
        wrong == 0,
        "\"%s\" with \"%s\": %zu of %zu are wrong; %s[%zu] is %.17g, not %.17g within %.3g",
        t->text, source, wrong, output->count, clgemm_role_name(role), first, values[first],
        expected.value, expected.error);
}
