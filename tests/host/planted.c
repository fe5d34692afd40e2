// The self-check catches a fault that lies on just one of the paths that a problem takes.
#include "product.h"
#include "runtime/context.h"
#include "spy.h"

#define TILED "entry=fma-32x32 pack=none split=1"
#define STREAM "entry=fma-32x32 pack=none schedule=stream split=4 finish=step"
#define MANY_PARTS "entry=fma-32x32 pack=none split=32 finish=step"
#define CUBE "gemm m=512 n=512 k=512"
#define RAGGED "gemm m=500 n=500 k=500"
#define DEEP "gemm m=4 n=4 k=65536"

// Each gives the text to find, and what replaces it.
#define BEFORE(anchor, code) anchor, code " " anchor
#define AFTER(anchor, code) anchor, anchor " " code
#define IN_TILES_WHERE(condition)                                                                  \
    AFTER("finish_run(call, places[i], &sums[acc_index(r, run)], values[i]);",                     \
          "if (" condition ") values[i][0] += 1;")
#define IN_STORES(code) BEFORE("Bits bits = encode_values(values + i, D_VECTOR);", code)
#define DECODING(type, condition)                                                                  \
    "float decode_" type "(const Bits *bits, int i) {",                                            \
        "float decode_" type "(const Bits *bits, int i) { if (" condition ") return 0;"
#define IN_COPIES BEFORE("return words_from(elements, 0);", "if (first > 0) return 0;")

static const struct {
    const char *recipe, *problem, *find, *replace, *report;
} faults[] = {
    {TILED, CUBE,
     IN_TILES_WHERE("work->row + TILE_M <= call->m.length && work->col + TILE_N <= call->n.length"),
     "d has"},
    {TILED, RAGGED, IN_TILES_WHERE("work->row + TILE_M > call->m.length"), "d has"},
    {TILED, RAGGED, IN_TILES_WHERE("work->col + TILE_N > call->n.length"), "d has"},
    {TILED, RAGGED, IN_TILES_WHERE("call->k.length % TILE_K != 0"), "d has"},
    // Stream-K: unsplit tiles, split ones, and a worker's second tile.
    {STREAM, "gemm m=1184 n=992 k=304", IN_TILES_WHERE("work->split == WHOLE"), "d has"},
    {STREAM, "gemm m=1184 n=992 k=304", BEFORE("work->k_step = first;", "if (first > 0) first++;"),
     "d has"},
    {STREAM, "gemm m=1184 n=992 k=304",
     BEFORE("int first = cursor->at - split * span;",
            "if (cursor->at % schedule->share.value) return false;"),
     "d has"},
    // The reduction: at all, among several work-items, and on a CPU's second turn through its grid.
    {SPLIT, CUBE, "counts ? part->of[i] : 0", "counts ? -part->of[i] : 0", "d has"},
    {MANY_PARTS, DEEP, "add_piece(&total, &part, true);", "", "d has"},
    {"entry=cpu-panels split=2 finish=step", CUBE, "id += get_global_size(0)", "id = vectors",
     "d has"},
    // Row and column sums, whole and in parts.
    {PLAIN, CUBE " a_sums=yes", "real value = total;", "real value = total + 1;", "a_sums has"},
    {PLAIN, CUBE " b_sums=yes", "real value = total;", "real value = total + 1;", "b_sums has"},
    {MANY_PARTS, DEEP " a_sums=yes", "if (a_is_repeat(call, at / rows)) continue;", "continue;",
     "a_sums has"},
    // The steps before the product.
    {"entry=fma-32x32 pack=b split=1", RAGGED, IN_COPIES, "a copy has"},
    {"entry=fma-32x32 pack=none channels=last split=1",
     "conv batch=8 in=32 out=32 size=28x28 filter=3x3 pad=1", IN_COPIES, "a copy has"},
    {"entry=fma-32x32 convert=b split=1", RAGGED " b_type=s8 b_scale=32x1",
     "value *= a_raised_scale(&scale);", "if (first == 0) value *= a_raised_scale(&scale);",
     " has"},
    {"entry=fma-32x32 relayout=yes split=1",
     "conv pass=weights batch=8 in=32 out=32 size=28x28 filter=3x3", IN_COPIES, "a copy has"},
    {"entry=fma-32x32 pack=none split=2 finish=atomic", CUBE " math=atomic",
     "write_run(call, place, &value);", "", "d has"},
    // Subnormal inputs.
    {PLAIN, CUBE " a_type=f16", DECODING("f16", "!(get_field(bits, i, 16) & 0x7C00)"),
     "subnormals in a"},
    {PLAIN, CUBE " b_type=e4m3", DECODING("e4m3", "!(get_field(bits, i, 8) & 0x78)"),
     "subnormals in b"},
    {PLAIN, CUBE " b_type=e5m2", DECODING("e5m2", "!(get_field(bits, i, 8) & 0x7C)"),
     "subnormals in b"},
    {PLAIN, CUBE " b_type=e2m1", DECODING("e2m1", "!(get_field(bits, i, 4) & 6)"),
     "subnormals in b"},
    // A long sum's second chunk, and the slow path for far zero points.
    {TILED, "gemm m=64 n=64 k=8192", "return chunk->k_step < work->end;", "return false;", "d has"},
    {TILED, CUBE " a_type=u8 b_type=s8 d_type=f32 a_zero=row a_zero_type=s32",
     "return high * word + low;", "return 0;", "far zero points"},
    // A call that sets beta to 0, a store between D's rows, and 64-bit offsets.
    {PLAIN, CUBE " beta=1", IN_STORES("if (call->beta == 0) return;"), "a beta of 0"},
    {TILED, RAGGED " ldd=512",
     BEFORE("if (place.row >= call->m.length || place.col + i >= call->n.length) continue;",
            "if (place.row < call->m.length && place.col + i == call->n.length) "
            "*d_address(call, d_offset(call, place.batch, place.row, place.col + i)) ^= 1;"),
     "d has"},
    {PLAIN, "gemm m=9 n=9 k=32 lda=1000000000", IN_STORES("if (sizeof(offset_t) == 8) return;"),
     "d has"},
};

static path folder;

static void begin(void) { folder = scratch_create(); }

static void end(void) {
    spy.find = NULL;
    scratch_remove(&folder);
}

static clgemm_context *context_with_fault(const char *recipe, const char *find,
                                          const char *replace) {
    spy.find = find;
    spy.replace = replace;
    return context_with(test_device_get()->queue, recipe, folder.text);
}

// Only one program is blamed.
START_TEST(a_planted_fault_is_caught) {
    clgemm_context *context =
        context_with_fault(faults[_i].recipe, faults[_i].find, faults[_i].replace);
    context->device.facts.units = 5; // so that a stream is the same on every machine
    ASSERT_FAILS(plan_of(context, faults[_i].problem, NULL), CLGEMM_BUILD_FAILED,
                 "failed its self-check");
    ASSERT_CONTAINS(clgemm_last_error(), faults[_i].report);
    ck_assert_int_eq(entries_in(&folder, CLGEMM_CACHE_FAILED), 1);
    clgemm_context_destroy(context);
}

START_TEST(a_plan_that_only_packs_is_checked_too) {
    clgemm_context *context = context_with_fault(NULL, IN_COPIES);
    clgemm_problem *problem = problem_of(RAGGED " type=f16");
    clgemm_plan *plan = NULL;
    size_t bytes = 0;
    ASSERT_FAILS(clgemm_plan_create_pack(context, problem, CLGEMM_B, &plan, &bytes),
                 CLGEMM_BUILD_FAILED, "is not trusted with driver");
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
}

START_TEST(f32_subnormals_count_only_where_the_device_has_them) {
    bool has_them = _i % 2;
    clgemm_context *context =
        _i < 2 ? context_with_fault(
                     PLAIN, "return as_float(bits->word[i]); }",
                     "return bits->word[i] & 0x7F800000 ? as_float(bits->word[i]) : 0; }")
               : context_with_fault(PLAIN, DECODING("bf16", "!(get_field(bits, i, 16) & 0x7F80)"));
    int *features = &context->device.facts.features;
    *features = (*features & ~(1 << CG_HAS_DENORMALS)) | has_them << CG_HAS_DENORMALS;
    clgemm_status status = plan_of(context, _i < 2 ? CUBE " a_sums=yes" : CUBE " type=bf16", NULL);
    ck_assert_int_eq(status, has_them ? CLGEMM_BUILD_FAILED : CLGEMM_SUCCESS);
    if (has_them) ASSERT_CONTAINS(clgemm_last_error(), "with subnormals in a");
    clgemm_context_destroy(context);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("planted faults");
    TCase *first = test_case(suite, "first");
    tcase_add_checked_fixture(first, begin, end);
    tcase_add_loop_test(first, a_planted_fault_is_caught, 0, 1);
    TCase *paths = test_case(suite, "paths");
    tcase_add_checked_fixture(paths, begin, end);
    tcase_add_loop_test(paths, a_planted_fault_is_caught, 1, LENGTH(faults));
    tcase_add_test(paths, a_plan_that_only_packs_is_checked_too);
    tcase_add_loop_test(paths, f32_subnormals_count_only_where_the_device_has_them, 0, 4);
    return suite;
}
