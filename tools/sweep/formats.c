#include "sweep/formats.h"

#include "common/chance.h"

#include <string.h>

enum { FOR_CONV = FOR_FORWARD | FOR_GRADIENTS, FOR_ALL = FOR_GEMM | FOR_CONV };

const char *const family_names[FAMILIES] = {"f16", "bf16", "f32",  "f64", "math",    "mixed",
                                            "c64", "c128", "int8", "fp8", "weights", "blocks"};

// clang-format off
static const problem_format formats[] = {
    {FAMILY_F16, FOR_ALL | FOR_EXPERTS | FOR_ATTENTION, 16, .words = "type=f16"},
    {FAMILY_F16, FOR_ALL, 2, .words = "type=f16 {d_type=f32|math=atomic|round=stochastic}"},
    {FAMILY_BF16, FOR_ALL | FOR_EXPERTS | FOR_ATTENTION, 7, .words = "type=bf16"},
    {FAMILY_BF16, FOR_ALL, 1.5, .words = "type=bf16 {d_type=f32|round=stochastic}"},
    {FAMILY_F32, FOR_ALL, 9, .words = "type=f32{|||| math=atomic}"},
    {FAMILY_F32, FOR_ATTENTION | FOR_LEVEL3, 4, .words = "type=f32"},
    {FAMILY_F64, FOR_GEMM | FOR_LEVEL3, 6, .words = "type=f64"},
    {FAMILY_F64, FOR_CONV, 1, .words = "type=f64"},
    {FAMILY_MATH, FOR_ALL, 7, .words = "type=f32 math={tf32|tf32|tf32x3|bf16|f16|tf32,atomic}"},
    {FAMILY_MIXED, FOR_GEMM | FOR_FORWARD, 3,
     .words = "type=f32 {b_type=f16|b_type=bf16|b_type=f16 math=f16|b_type=bf16 math=bf16}"},
    {FAMILY_MIXED, FOR_ALL, 1.5,
     .words = "type=f32 {a_type=f16|d_type=f16|d_type=bf16|a_type=f16 b_type=bf16}"},
    {FAMILY_C64, FOR_GEMM | FOR_LEVEL3, 3, .is_bare = true, .words = "type=c64"},
    {FAMILY_C128, FOR_GEMM | FOR_LEVEL3, 3, .is_bare = true, .words = "type=c128"},

    {FAMILY_INT8, FOR_GEMM | FOR_FORWARD, 2, .is_bare = true,
     .words = "a_type={s8|s8|u8} b_type=s8 d_type=s32"},
    {FAMILY_INT8, FOR_GEMM, 1, .is_bare = true,
     .words = "type={s8|u8} d_type=s32 {a_sums=yes b_sums=yes|a_zero=tensor b_zero=tensor}"},
    {FAMILY_INT8, FOR_GEMM, 3,
     .words = "type=s8 a_scale={tensor|row} b_scale={tensor|col|col} "
              "d_type={f16|bf16|f32|s8 d_scale=tensor}"},
    {FAMILY_INT8, FOR_GEMM, 3,
     .words = "a_type=u8 b_type=s8 {a_scale=tensor a_zero=tensor|a_scale=row a_zero=row}"
              "{|| a_zero_type=s32} b_scale=col d_type={f16|f32|u8 d_scale=tensor d_zero=tensor}"},
    {FAMILY_INT8, FOR_GEMM, 2.5, .block = 128,
     .words = "a_type=s8 b_type={s8|s4} {a_scale=row b_scale=128x1|a_scale=1x32 b_scale=32x1} "
              "d_type={f16|f32}"},
    {FAMILY_INT8, FOR_FORWARD, 4,
     .words = "a_type={s8|u8 a_zero=tensor} b_type=s8 a_scale=tensor b_scale=channel "
              "d_type={f16|s8 d_scale=tensor|u8 d_scale=tensor d_zero=tensor}"},

    {FAMILY_FP8, FOR_GEMM, 4,
     .words = "a_type={e4m3|e4m3|e5m2} b_type=e4m3 {a_scale=tensor b_scale=tensor|a_scale=row "
              "b_scale=col} d_type={bf16|f16|f32|e4m3 d_scale=tensor}{|| math=relaxed}"},
    {FAMILY_FP8, FOR_GEMM | FOR_EXPERTS, 2, .block = 128,
     .words = "type=e4m3 {a_scale=1x128 b_scale=128x128|a_scale=1x32 b_scale=32x1} d_type=bf16"},
    {FAMILY_FP8, FOR_GEMM, 1, .block = 128,
     .words = "a_type={e4m3|e2m1} b_type=e2m1 a_scale=1x32 b_scale=32x1 d_type=bf16"},
    {FAMILY_FP8, FOR_CONV, 1.5,
     .words = "a_type={e4m3|e5m2} b_type=e4m3 a_scale=tensor b_scale=tensor d_type={bf16|f16}"},
    {FAMILY_FP8, FOR_ATTENTION, 2, .words = "type={f16|bf16} b_type=e4m3 b_scale=tensor v_scale=tensor"},

    {FAMILY_WEIGHTS, FOR_GEMM | FOR_EXPERTS, 4, .block = 128,
     .words = "{type=f16 b_scale_type=f16|type=bf16 b_scale_type=bf16|type=f16} b_type={u4|s4} "
              "b_scale={32|64|128|128}x1"},
    {FAMILY_WEIGHTS, FOR_GEMM, 4, .block = 128,
     .words = "type=f16 b_type=u4 {b_scale=128x1 b_zero=128x1|b_scale=32x1 b_zero=32x1} "
              "b_scale_type=f16{|| b_zero_type=f16}"},
    {FAMILY_WEIGHTS, FOR_GEMM, 3,
     .words = "type={f16|f16|bf16|f32} b_type={s8|e4m3|u8 b_zero=col} b_scale=col"},
    {FAMILY_WEIGHTS, FOR_GEMM, 2.5, .block = 128,
     .words = "type={bf16|f16} {b_type=e2m1 b_scale=32x1 b_scale_type=e8m0|b_type=e2m1 "
              "b_scale=16x1 b_scale_type=e4m3|b_type=e4m3 b_scale=128x128|b_type=nf4 b_scale=64x1}"},
    {FAMILY_WEIGHTS, FOR_GEMM, 3, .block = 128,
     .words = "type=f32 b_type={u4|s4|s8} b_scale=32x1 b_scale_type=f16{|| math=f16}"},
    {FAMILY_WEIGHTS, FOR_FORWARD, 1.5, .words = "type={f16|f32} b_type=s8 b_scale=channel"},

    {FAMILY_BLOCKS, FOR_GEMM | FOR_EXPERTS, 12, .block = 256,
     .words = "{type=f16|type=f16|type=bf16|type=f32|type=f32 math=f16} b_type={q4_0|q4_1|q5_0|"
              "q5_1|q8_0|q2_k|q3_k|q4_k|q4_k|q5_k|q6_k|q6_k|iq4_nl|iq4_xs|mxfp4}"},
    {FAMILY_BLOCKS, FOR_ATTENTION, 3, .block = 32, .words = "type={f16|f32} b_type={q8_0|q4_0}"}};

static const char gemm_epilogues[] =
    "{bias=col|bias=col post=relu|bias=col post=gelu|bias=col post=gelu_tanh|bias=row post=tanh|"
    "post=silu,mul:full|bias=col post=add:full|beta=1|alpha=0.125|alpha=-1 beta=1|a_sums=yes}";
static const char forward_epilogues[] =
    "{bias=channel|bias=channel post=relu|bias=channel post=silu|bias=channel post=clip:0:6|"
    "bias=channel post=hard_swish|bias=channel post=add:full,relu|post=leaky_relu:0.1|"
    "post=mul:channel,add:channel,relu|post=prelu:channel}";
static const char gradient_epilogues[] = "{beta=1|alpha=0.125}";
static const char attention_options[] = "{softcap=50|sinks=yes|log_sum_exp=yes}";

// What may follow a format's words. Experts and level 3 routines have theirs in their shapes.
static const struct {
    format_use use;
    double share;
    const char *words;
} extras[] = {{FOR_GEMM, 0.4, gemm_epilogues},
              {FOR_FORWARD, 0.4, forward_epilogues},
              {FOR_GRADIENTS, 0.15, gradient_epilogues},
              {FOR_ATTENTION, 0.2, attention_options}};
// clang-format on

_Static_assert(CG_COUNT(formats) <= 32, "choice_at() takes a bit for each");

const problem_format *format_at(unsigned families, format_use use, double position) {
    double shares[CG_COUNT(formats)];
    unsigned allowed = 0;
    for (int i = 0; i < CG_COUNT(formats); i++) {
        shares[i] = formats[i].share;
        if (families >> formats[i].family & 1 && formats[i].uses & use) allowed |= 1U << i;
    }
    return allowed ? &formats[choice_at(shares, CG_COUNT(formats), allowed, position)] : NULL;
}

// `choices` follows a '{'. Gives what follows the '}'.
static const char *add_one_of(const char *choices, uint64_t *state, cg_text *text) {
    const char *end = choices + strcspn(choices, "}");
    int count = 1;
    for (const char *at = choices; at < end; at++) count += *at == '|';
    for (int skipped = (int)(count * draw_fraction(state)); skipped > 0; skipped--)
        choices += strcspn(choices, "|") + 1;
    cg_text_append(text, choices, strcspn(choices, "|}"));
    return end + 1;
}

static void add_words(const char *words, uint64_t *state, cg_text *text) {
    cg_text_append(text, " ", 1);
    while (*words) {
        size_t length = strcspn(words, "{");
        cg_text_append(text, words, length);
        words += length;
        if (*words) words = add_one_of(words + 1, state, text);
    }
}

void format_add_words(const problem_format *format, format_use use, uint64_t *state,
                      cg_text *text) {
    add_words(format->words, state, text);
    for (int i = 0; i < CG_COUNT(extras) && !format->is_bare; i++)
        if (extras[i].use == use && draw_chance(state, extras[i].share))
            add_words(extras[i].words, state, text);
}
