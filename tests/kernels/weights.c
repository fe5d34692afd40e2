/* Weights as checkpoints have them. tests/python compares the block formats with the gguf package.
 */
#include "entries.h"
#include "support/device.h"
#include "topics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const formats[] = {"b_type=q4_k",
                                      "b_type=q4_0 b_align=2",
                                      "b_type=q6_k",
                                      "b_type=q4_1",
                                      "b_type=q5_0",
                                      "b_type=q5_1",
                                      "b_type=q8_0",
                                      "b_type=q2_k b_align=2",
                                      "b_type=q3_k",
                                      "b_type=q5_k b_scale=col",
                                      "b_type=iq4_nl",
                                      "b_type=iq4_xs",
                                      "b_type=mxfp4 b_align=1",
                                      "b_type=nf4 b_scale=64x1",
                                      "b_type=e2m1 b_scale=32x1 b_scale_type=e8m0",
                                      "b_type=u4 b_scale=32x1 b_scale_type=f16 b_min=32x1",
                                      "b_type=s8 b_scale=col b_min=col"};

START_TEST(one_token_meets_each_format) {
    trial *t = trial_create("gemm m=1 n=45 k=1280 trans=nt %s", formats[_i]);
    trial_check(t, NULL);
    ck_assert_uint_lt(t->workspace_bytes, t->of[CLGEMM_B].bytes);
    trial_destroy(t);
}
END_TEST

START_TEST(many_tokens_meet_each_format) {
    trial *t = trial_create("gemm m=70 n=45 k=512 ldb=768 trans=nt type=%s %s",
                            _i % 2 ? "f16" : "bf16", formats[_i]);
    trial_check(t, NULL);
    trial_check(t, _i % 3 ? "entry=fma-32x32" : "entry=fma-32x32 convert=b");
    trial_destroy(t);
}
END_TEST

enum { BLOCK_FORMATS = 13 }; // the first of `formats`

static bool has_loop(const char *loop) {
    for (int i = 0; i < entry_count(); i++)
        if (strstr(entry_at(i)->kind, loop)) return true;
    return false;
}

/* Whole and ragged slots, and rows that start anywhere in a piece. A device without that method
 * takes its own choice. */
START_TEST(the_rings_read_each_format) {
    static const char *const types[] = {"type=f16", "type=bf16", "math=f16"};
    const char *format = formats[_i / 2];
    int k = strstr(format, "_k") || strstr(format, "_xs") || _i % 2 ? 4864 : 4128;
    const char *recipe = _i % 2 ? "entry=rings-64x16-short resident=2 split=2"
                                : "entry=rings-48x8-short resident=2 split=1";
    trial *t =
        trial_create("gemm m=%d n=83 k=%d trans=nt %s %s", 1 + _i % 19, k, types[_i % 3], format);
    trial_check(t, has_loop("loop=rings") ? recipe : NULL);
    trial_destroy(t);
}
END_TEST

/* Ragged tiles, both stores, and parts of split-K that start and end within a block. */
START_TEST(wgmma_reads_each_format) {
    static const char *const recipes[] = {"entry=mixed-128x64 split=1",
                                          "entry=mixed-128x256 split=3 finish=step",
                                          "entry=mixed-128x128 split=5 finish=last"};
    const char *format = formats[_i / 2];
    bool is_bf16 = _i % 2 || strstr(format, "mxfp4");
    trial *t = trial_create("gemm m=150 n=%d k=%d trans=nt type=%s %s", 282 + _i / 2 % 2,
                            strstr(format, "_k") || strstr(format, "_xs") ? 1792 : 1696,
                            is_bf16 ? "bf16" : "f16", format);
    trial_check(t, has_loop("loop=mixed") ? recipes[_i % LENGTH(recipes)] : NULL);
    trial_destroy(t);
}
END_TEST

/* NVIDIA's kernels keep the table in registers. Some scale it, and some their sums. */
static const struct {
    const char *kind, *recipe, *words;
} table_readers[] = {
    {"loop=rings", "entry=rings-48x8-short resident=2", "trans=nt type=f16 b_scale=64x1"},
    {"loop=rings", "entry=rings-48x8-short resident=2", "trans=nt type=bf16 b_scale=128x1"},
    {"loop=mixed", "entry=mixed-128x16", "trans=nt type=f16 b_scale=64x1"},
    {"loop=mixed", "entry=mixed-128x16", "trans=nn type=bf16 b_scale=128x1 b_min=128x1"},
    {"loop=mixed", "entry=mixed-128x256", "trans=nn type=f16 b_scale=64x1 b_scale_type=f16"},
    {"loop=mixed", "entry=mixed-128x256", "trans=nt type=bf16 b_scale=64x1"},
    {"mma=mma_sync", "entry=stream-16x16",
     "trans=nt type=f16 b_scale=64x1 b_zero=64x1 b_zero_type=f16"},
    {"mma=fma", "entry=skinny-8x1", "trans=nt b_scale=64x1"},
    {"mma=fma", "entry=fma-32x32 convert=b", "trans=nn type=f16 b_scale=64x1"}};

START_TEST(each_loop_looks_up_the_table) {
    trial *t = trial_create("gemm m=13 n=160 k=1280 b_type=nf4 %s", table_readers[_i].words);
    trial_check(t, has_loop(table_readers[_i].kind) ? table_readers[_i].recipe : NULL);
    trial_destroy(t);
}
END_TEST

/* Each entry takes one format in each orientation, and they all start from another. */
START_TEST(each_entry_reads_the_formats) {
    const entry *e = entry_at(_i);
    int ran = 0;
    for (int turn = 0; e->takes_gemm && ran < 2 && turn < 2 * LENGTH(formats); turn++) {
        char recipe[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "%s swap=%s", e->recipe,
                 (ran + turn / LENGTH(formats)) % 2 ? "yes" : "no");
        trial *t = trial_create("gemm m=%d n=%d k=768 trans=nt type=%s %s", e->m + 1, e->n + 3,
                                strstr(e->types, "type=f32") == e->types ? "f32" : "f16",
                                formats[(2 * _i + turn) % LENGTH(formats)]);
        if (trial_accepts(t, recipe)) {
            trial_check(t, recipe);
            ran++;
        }
        trial_destroy(t);
    }
    // Only entries for integers, for f64 or for convolutions take none.
    ck_assert_msg(ran > 0 || !e->takes_gemm || strstr(e->types, "8") || strstr(e->types, "f64"),
                  "%s takes no format", e->recipe);
}
END_TEST

static const char *const others[] = {
    "m=45 n=3 k=512 trans=nt a_type=q4_k d_type=f32 post=silu",
    "m=20 n=19 k=256 trans=nt a_type=q8_0 b_type=q6_k d_type=f32 batch=2",
    "m=3 n=19 k=256 trans=nt type=f64 b_type=q5_k",
    "m=2 n=19 k=4352 trans=nt b_type=q3_k",
    "m=5 n=19 k=96 trans=nt b_type=mxfp4 b_packed=yes ldb=160",
    "m=5 n=19 k=99 b_type=nf4 b_scale=col b_packed=yes",
    "m=35 n=40 k=100 b_type=u4 b_scale=25x1 b_min=50x2 a_type=s8 a_scale=row a_min=row a_sums=yes "
    "b_sums=yes d_type=f32",
    "m=35 n=40 k=64 type=e4m3 a_scale=1x32 a_scale_type=e8m0 b_scale=32x1 b_scale_type=e8m0 "
    "d_scale=tensor d_scale_type=e8m0"};

START_TEST(formats_combine_with_other_features) {
    trial *t = trial_create("gemm %s", others[_i]);
    trial_check(t, NULL);
    trial_check(t, _i % 2 ? "entry=plain" : "entry=fma-32x32");
    trial_destroy(t);
}
END_TEST

/* This is why a min is needed: no zero point gives these weights. */
START_TEST(a_block_with_no_scale_keeps_its_min) {
    trial *t =
        trial_create("gemm m=2 n=16 k=64 trans=nt type=f16 b_type=u4 b_scale=32x1 b_min=32x1");
    tensor_fill(&t->of[CLGEMM_A], 1);
    tensor_fill(&t->of[CLGEMM_B_SCALE], 0);
    tensor_fill(&t->of[CLGEMM_B_MIN], -0.75);
    trial_run(t, NULL);
    trial_expect_all(t, -48);
    trial_destroy(t);
}
END_TEST

START_TEST(weights_may_leave_the_range_of_f16) {
    trial *t = trial_create("gemm m=9 n=40 k=256 trans=nt type=f16 d_type=f32 b_type=%s",
                            _i ? "mxfp4" : "q6_k");
    tensor *b = &t->of[CLGEMM_B];
    for (size_t i = 0; i < b->count; i++) b->values[i] *= i % 2 ? 0x1p20 : (_i ? 0x1p-40 : 0x1p-10);
    trial_check(t, NULL);
    trial_destroy(t);
}
END_TEST

enum { K = 48, N = 24, GROUP = 16 };

/* Where a checkpoint keeps element (row, column) of a matrix with N columns, counting nibbles. */
static size_t place_in(clgemm_checkpoint checkpoint, clgemm_role role, size_t row, size_t column) {
    static const size_t awq_places[] = {0, 4, 1, 5, 2, 6, 3, 7};
    if (checkpoint == CLGEMM_AWQ) return row * N + column / 8 * 8 + awq_places[column % 8];
    if (checkpoint == CLGEMM_BITSANDBYTES) return (column * K + row) ^ 1;
    return role == CLGEMM_B ? (row / 8 * N + column) * 8 + row % 8 : row * N + column;
}

/* Stores a tensor's values as the checkpoint would, imports them, and gives the result. */
static test_buffer import(const trial *t, clgemm_role role, clgemm_checkpoint checkpoint,
                          const test_buffer *order) {
    const tensor *from = &t->of[role];
    const double *rows = role == CLGEMM_B ? t->of[CLGEMM_K_ORDER].values : NULL;
    unsigned char stored[K * N / 2] = {0};
    for (size_t i = 0; i < from->count; i++) {
        double value = from->values[i];
        if (role == CLGEMM_B_ZERO && checkpoint == CLGEMM_GPTQ) value = fmod(value + 15, 16);
        clgemm_encode(from->type, &value, 1, stored,
                      place_in(checkpoint, role, rows ? (size_t)rows[i / N] : i / N, i % N));
    }
    clgemm_plan *plan = NULL;
    size_t bytes = 0;
    ASSERT_OK(clgemm_plan_create_import(test_device_get()->context, t->problem, role, checkpoint,
                                        &plan, &bytes));
    test_buffer source = test_buffer_create(stored, from->count / 2, 0);
    test_buffer result = test_buffer_create(NULL, bytes, 0);
    const clgemm_arg args[] = {test_buffer_arg(role, &source), test_buffer_arg(CLGEMM_D, &result),
                               test_buffer_arg(CLGEMM_K_ORDER, order)};
    ASSERT_OK(
        clgemm_plan_enqueue(plan, test_device_get()->queue, args, rows ? 3 : 2, 0, NULL, NULL));
    test_buffer_read(&result, NULL);
    clgemm_plan_destroy(plan);
    test_buffer_destroy(&source);
    return result;
}

static void expect_import(const trial *t, clgemm_role role, clgemm_checkpoint checkpoint,
                          const test_buffer *order) {
    enum { PACKED_PITCH = 256 };
    const tensor *wanted = &t->of[role];
    test_buffer result = import(t, role, checkpoint, order);
    unsigned char *bytes = test_alloc((size_t)N * PACKED_PITCH, 1);
    test_buffer_read(&result, bytes);
    for (size_t i = 0; i < wanted->count; i++) {
        double found = 0;
        clgemm_decode(wanted->type, bytes, role == CLGEMM_B ? i % N * PACKED_PITCH + i / N : i, 1,
                      &found);
        ck_assert_msg(found == wanted->values[i], "%s[%zu] is %g, not %g", clgemm_role_name(role),
                      i, found, wanted->values[i]);
    }
    free(bytes);
    test_buffer_destroy(&result);
}

START_TEST(checkpoints_are_imported) {
    clgemm_checkpoint checkpoint = (clgemm_checkpoint)(CLGEMM_GPTQ + _i % 4);
    bool has_zeros = checkpoint != CLGEMM_BITSANDBYTES;
    trial *t =
        trial_create("gemm m=2 n=%d k=%d b_packed=yes b_scale=%dx1 %s k_order=%s", N, K, GROUP,
                     has_zeros ? "b_type=u4 b_zero=16x1" : "b_type=nf4", _i % 5 ? "no" : "yes");
    tensor *order = &t->of[CLGEMM_K_ORDER];
    for (size_t i = 0; i < order->count; i++) order->values[i] = (double)(i * 7 % K);
    test_buffer rows = order->type ? tensor_upload(order) : test_buffer_create(NULL, 0, 0);
    expect_import(t, CLGEMM_B, checkpoint, &rows);
    if (has_zeros) expect_import(t, CLGEMM_B_ZERO, checkpoint, &rows);
    test_buffer_destroy(&rows);
    trial_destroy(t);
}
END_TEST

START_TEST(the_fp4_of_bitsandbytes_is_refused) {
    trial *t = trial_create("gemm m=2 n=%d k=%d b_packed=yes b_type=e2m1", N, K);
    clgemm_plan *plan = NULL;
    size_t bytes = 0;
    ck_assert_int_eq(clgemm_plan_create_import(test_device_get()->context, t->problem, CLGEMM_B,
                                               CLGEMM_BITSANDBYTES, &plan, &bytes),
                     CLGEMM_INVALID);
    ck_assert_ptr_nonnull(strstr(clgemm_last_error(), "only nf4"));
    trial_destroy(t);
}
END_TEST

void add_weight_tests(topic to) {
    topic_add(to, the_rings_read_each_format, 0, 2 * BLOCK_FORMATS);
    topic_add(to, wgmma_reads_each_format, 0, 2 * BLOCK_FORMATS);
    topic_add(to, each_loop_looks_up_the_table, 0, LENGTH(table_readers));
    topic_add(to, one_token_meets_each_format, 1, LENGTH(formats));
    topic_add(to, many_tokens_meet_each_format, 0, LENGTH(formats));
    topic_add(to, each_entry_reads_the_formats, 0, entry_count());
    topic_add(to, formats_combine_with_other_features, 0, LENGTH(others));
    topic_add(to, a_block_with_no_scale_keeps_its_min, 0, 1);
    topic_add(to, weights_may_leave_the_range_of_f16, 0, 2);
    topic_add(to, checkpoints_are_imported, 1, 6);
    topic_add(to, the_fp4_of_bitsandbytes_is_refused, 1, 1);
}
