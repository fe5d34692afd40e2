// Reads and writes the words that belong to attention.
#include "ops/attention/attention.h"

#include "base/fields.h"

#include <inttypes.h>
#include <math.h>

const char *const cg_attention_words[] = {"batch",   "heads",     "kv_heads",    "queries", "keys",
                                          "dim",     "value_dim", "causal",      "window",  "scale",
                                          "softcap", "layout",    "page",        "pool",    "mask",
                                          "sinks",   "lengths",   "log_sum_exp", NULL};

enum { HEADS_FIRST, LENGTH_FIRST };
static const cg_name layouts[] = {{"bhld", HEADS_FIRST},
                                  {"blhd", LENGTH_FIRST},
                                  {"bhsd", HEADS_FIRST},
                                  {"bshd", LENGTH_FIRST},
                                  {NULL, 0}};

// The mask's shapes: (queries, keys), (batch, 1, 1, keys), and (batch, heads, queries, keys).
enum { NO_MASK, SHARED_MASK, KEY_MASK, FULL_MASK };
static const cg_name masks[] = {
    {"no", NO_MASK}, {"yes", SHARED_MASK}, {"keys", KEY_MASK}, {"full", FULL_MASK}, {NULL, 0}};

// What the words say of the tensors.
typedef struct {
    int64_t batch, heads, kv_heads, queries, keys, dim, value_dim;
    int64_t page, pool; // a page of 0 means no pages
    int layout, mask;
    int sinks, lengths, log_sum_exp; // CG_YES or not
} shapes;

static void shape(cg_tensor *tensor, int layout, int64_t a, int64_t b, int64_t c, int64_t d) {
    static const int length_first[] = {CG_SEQUENCE_DIM, CG_LENGTH_DIM, CG_HEAD_DIM, CG_LINE_DIM};
    const int64_t sizes[] = {a, b, c, d};
    tensor->rank = CG_ATTENTION_RANK;
    memcpy(tensor->sizes, sizes, sizeof sizes);
    cg_tensor_make_dense(tensor, layout == LENGTH_FIRST ? length_first : NULL);
}

static int64_t pages_of(const shapes *s) { return s->page ? cg_ceil_div(s->keys, s->page) : 0; }

static void shape_mask(const shapes *s, int mask, cg_tensor *tensor) {
    shape(tensor, HEADS_FIRST, mask == SHARED_MASK ? 1 : s->batch, mask == FULL_MASK ? s->heads : 1,
          mask == KEY_MASK ? 1 : s->queries, s->page ? pages_of(s) * s->page : s->keys);
}

static void lay_out(const shapes *s, cg_tensor *tensors) {
    int64_t sequences = s->page ? s->pool : s->batch;
    int64_t length = s->page ? s->page : s->keys;
    shape(&tensors[CLGEMM_A], s->layout, s->batch, s->heads, s->queries, s->dim);
    shape(&tensors[CLGEMM_B], s->layout, sequences, s->kv_heads, length, s->dim);
    shape(&tensors[CG_V_SLOT], s->layout, sequences, s->kv_heads, length, s->value_dim);
    shape(&tensors[CLGEMM_D], s->layout, s->batch, s->heads, s->queries, s->value_dim);
    if (s->mask) shape_mask(s, s->mask, &tensors[CG_MASK_SLOT]);
    if (s->sinks == CG_YES) shape(&tensors[CG_SINKS_SLOT], HEADS_FIRST, 1, s->heads, 1, 1);
    if (s->lengths == CG_YES) shape(&tensors[CG_LENGTHS_SLOT], HEADS_FIRST, s->batch, 1, 1, 1);
    if (s->page) shape(&tensors[CG_PAGES_SLOT], HEADS_FIRST, 1, 1, s->batch, pages_of(s));
    if (s->log_sum_exp == CG_YES)
        shape(&tensors[CG_LOG_SUM_EXP_SLOT], HEADS_FIRST, s->batch, s->heads, s->queries, 1);
}

static clgemm_status read_sizes(const cg_settings *settings, shapes *s) {
    static const char *const required[] = {"queries", "keys", "dim"};
    for (int i = 0; i < CG_COUNT(required); i++) CG_TRY(cg_setting_required(settings, required[i]));
    s->batch = s->heads = 1;
    CG_TRY(cg_setting_size(settings, "batch", &s->batch));
    CG_TRY(cg_setting_size(settings, "heads", &s->heads));
    CG_TRY(cg_setting_size(settings, "queries", &s->queries));
    CG_TRY(cg_setting_size(settings, "keys", &s->keys));
    CG_TRY(cg_setting_size(settings, "dim", &s->dim));
    CG_TRY(cg_setting_size(settings, "page", &s->page));
    s->kv_heads = s->heads;
    s->value_dim = s->dim;
    s->pool = cg_min(s->batch * pages_of(s), CG_MAX_SIZE);
    if (!s->page && cg_setting(settings, "pool").start)
        return CG_INVALID("pool is given, but no page length, as in page=16");
    CG_TRY(cg_setting_size(settings, "kv_heads", &s->kv_heads));
    CG_TRY(cg_setting_size(settings, "value_dim", &s->value_dim));
    return cg_setting_size(settings, "pool", &s->pool);
}

static clgemm_status read_softmax(const cg_settings *settings, clgemm_problem *problem) {
    double scale = (double)NAN;
    double softcap = 0;
    int64_t window = 0;
    int causal = CG_NO;
    cg_span text = cg_setting(settings, "window");
    if (text.start) CG_TRY(cg_parse_integer(text, "window", 0, INT64_MAX, &window));
    CG_TRY(cg_setting_real(settings, "scale", &scale));
    CG_TRY(cg_setting_real(settings, "softcap", &softcap));
    CG_TRY(cg_setting_name(settings, "causal", cg_yes_no, &causal));
    return clgemm_problem_set_attention(problem, scale, causal == CG_YES, window, softcap);
}

clgemm_status cg_attention_parse(const cg_settings *settings, clgemm_problem *problem) {
    shapes s = {0};
    CG_TRY(read_sizes(settings, &s));
    CG_TRY(cg_setting_name(settings, "layout", layouts, &s.layout));
    CG_TRY(cg_setting_name(settings, "mask", masks, &s.mask));
    CG_TRY(cg_setting_name(settings, "sinks", cg_yes_no, &s.sinks));
    CG_TRY(cg_setting_name(settings, "lengths", cg_yes_no, &s.lengths));
    CG_TRY(cg_setting_name(settings, "log_sum_exp", cg_yes_no, &s.log_sum_exp));
    lay_out(&s, problem->tensors);
    return read_softmax(settings, problem);
}

// The first of K and Q that has several heads and several rows tells.
static int layout_of(const cg_tensor *tensors) {
    for (int slot = CLGEMM_B; slot >= CLGEMM_A; slot--) {
        const int64_t *strides = tensors[slot].strides;
        if (strides[CG_HEAD_DIM] && strides[CG_LENGTH_DIM])
            return strides[CG_HEAD_DIM] < strides[CG_LENGTH_DIM] ? LENGTH_FIRST : HEADS_FIRST;
    }
    return HEADS_FIRST;
}

static int mask_of(const shapes *s, const cg_tensor *given) {
    for (int mask = SHARED_MASK; given->type && mask <= FULL_MASK; mask++) {
        cg_tensor usual;
        shape_mask(s, mask, &usual);
        if (cg_same_values(usual.sizes, given->sizes, CG_ATTENTION_RANK)) return mask;
    }
    return given->type ? SHARED_MASK : NO_MASK;
}

static int yes_if_present(const cg_tensor *tensor) { return tensor->type ? CG_YES : CG_NO; }

static shapes shapes_of(const clgemm_problem *normal) {
    const cg_tensor *tensors = normal->tensors;
    const int64_t *q = tensors[CLGEMM_A].sizes;
    const int64_t *k = tensors[CLGEMM_B].sizes;
    shapes s = {.batch = q[CG_SEQUENCE_DIM],
                .heads = q[CG_HEAD_DIM],
                .kv_heads = k[CG_HEAD_DIM],
                .queries = q[CG_LENGTH_DIM],
                .keys = cg_most_keys(normal),
                .dim = q[CG_LINE_DIM],
                .value_dim = tensors[CG_V_SLOT].sizes[CG_LINE_DIM],
                .page = cg_is_paged(normal) ? cg_max(k[CG_LENGTH_DIM], 1) : 0,
                .pool = k[CG_SEQUENCE_DIM],
                .layout = layout_of(tensors),
                .sinks = yes_if_present(&tensors[CG_SINKS_SLOT]),
                .lengths = yes_if_present(&tensors[CG_LENGTHS_SLOT]),
                .log_sum_exp = yes_if_present(&tensors[CG_LOG_SUM_EXP_SLOT])};
    s.mask = mask_of(&s, &tensors[CG_MASK_SLOT]);
    return s;
}

static void print_size(cg_text *text, const char *word, int64_t value) {
    cg_text_format(text, " %s=%" PRId64, word, value);
}

static void print_softmax(cg_attention_settings settings, cg_text *text) {
    if (settings.is_causal) cg_text_add(text, " causal=yes");
    if (settings.window) print_size(text, "window", settings.window);
    if (settings.has_scale) {
        cg_text_add(text, " scale=");
        cg_text_real(text, settings.scale);
    }
    if (settings.softcap == 0) return;
    cg_text_add(text, " softcap=");
    cg_text_real(text, settings.softcap);
}

void cg_attention_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied) {
    shapes s = shapes_of(normal);
    print_size(text, "batch", s.batch);
    print_size(text, "heads", s.heads);
    if (s.kv_heads != s.heads) print_size(text, "kv_heads", s.kv_heads);
    print_size(text, "queries", s.queries);
    print_size(text, "keys", s.keys);
    print_size(text, "dim", s.dim);
    if (s.value_dim != s.dim) print_size(text, "value_dim", s.value_dim);
    if (s.layout != HEADS_FIRST) cg_text_format(text, " layout=%s", cg_name_of(layouts, s.layout));
    if (s.page) print_size(text, "page", s.page);
    if (s.page) print_size(text, "pool", s.pool);
    print_softmax(cg_attention_settings_of(normal), text);
    if (s.mask) cg_text_format(text, " mask=%s", cg_name_of(masks, s.mask));
    if (s.sinks == CG_YES) cg_text_add(text, " sinks=yes");
    if (s.lengths == CG_YES) cg_text_add(text, " lengths=yes");
    if (s.log_sum_exp == CG_YES) cg_text_add(text, " log_sum_exp=yes");
    lay_out(&s, implied->tensors);
}
