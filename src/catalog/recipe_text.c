#include "catalog/recipe_text.h"

#include "methods/table.h"

static const cg_name feed_names[] = {
    {"registers", CG_FEED_REGISTERS}, {"async", CG_FEED_ASYNC}, {"tma", CG_FEED_TMA}, {NULL, 0}};
static const cg_name store_names[] = {
    {"direct", CG_STORE_DIRECT}, {"local", CG_STORE_LOCAL}, {"tma", CG_STORE_TMA}, {NULL, 0}};
static const cg_name order_names[] = {
    {"linear", CG_ORDER_LINEAR},   {"banded", CG_ORDER_BANDED},       {"snake", CG_ORDER_SNAKE},
    {"hilbert", CG_ORDER_HILBERT}, {"boustrophedon", CG_ORDER_SNAKE}, {NULL, 0}};

static const cg_name schedules[] = {{"grid", CG_SCHEDULE_GRID},
                                    {"persistent", CG_SCHEDULE_PERSISTENT},
                                    {"stream", CG_SCHEDULE_STREAM_K},
                                    {NULL, 0}};
static const cg_name finishes[] = {{"step", CG_FINISH_STEP},
                                   {"last", CG_FINISH_LAST},
                                   {"atomic", CG_FINISH_ATOMIC},
                                   {"all", CG_FINISH_ALL},
                                   {NULL, 0}};
static const cg_name packs[] = {
    {"none", CG_PACK_NONE}, {"a", CG_PACK_A}, {"b", CG_PACK_B}, {"both", CG_PACK_BOTH}, {NULL, 0}};
static const cg_name channel_places[] = {
    {"given", CG_CHANNELS_GIVEN}, {"last", CG_CHANNELS_LAST}, {NULL, 0}};
static const cg_name geometries[] = {
    {"fixed", CG_GEOMETRY_FIXED}, {"open", CG_GEOMETRY_OPEN}, {NULL, 0}};
static const cg_name zero_places[] = {
    {"elements", CG_ZEROS_ELEMENTS}, {"sums", CG_ZEROS_SUMS}, {NULL, 0}};
static const cg_name swaps[] = {{"no", CG_NO},
                                {"yes", CG_YES},
                                {"either", CG_SWAP_EITHER},
                                {"groups", CG_SWAP_GROUPS},
                                {NULL, 0}};

#define FIELD(field) #field, offsetof(cg_recipe, field)
const cg_field cg_recipe_fields[] = {
    {FIELD(entry), CG_FIELD_STRING, .count = CG_NAME_BYTES},
    {"loop", offsetof(cg_recipe, method), CG_FIELD_ITEM, .items = cg_methods},
    {FIELD(mma), CG_FIELD_NAME, .names = cg_mma_names},
    {FIELD(multiply), CG_FIELD_SET, .names = cg_multiply_names},
    {FIELD(tile), CG_FIELD_INTS, .count = 3, .max = 4096},
    {FIELD(warps), CG_FIELD_INTS, .count = 2, .max = 64},
    {FIELD(lanes), CG_FIELD_INTS, .count = 1, .max = 256},
    {FIELD(slices), CG_FIELD_INTS, .count = 1, .max = 64},
    {FIELD(stages), CG_FIELD_INTS, .count = 1, .max = 16},
    {"resident", offsetof(cg_recipe, occupancy), CG_FIELD_INTS, .count = 1, .max = 32},
    {FIELD(promote), CG_FIELD_NAME, .names = cg_yes_no},
    {FIELD(feed), CG_FIELD_NAME, .names = feed_names},
    {FIELD(store), CG_FIELD_NAME, .names = store_names},
    {FIELD(swap), CG_FIELD_NAME, .names = swaps},
    {FIELD(pack), CG_FIELD_NAME, .names = packs},
    {FIELD(channels), CG_FIELD_NAME, .names = channel_places},
    {FIELD(geometry), CG_FIELD_NAME, .names = geometries},
    {FIELD(zeros), CG_FIELD_NAME, .names = zero_places},
    {FIELD(convert), CG_FIELD_NAME, .names = packs},
    {FIELD(transpose), CG_FIELD_NAME, .names = packs},
    {FIELD(pieces), CG_FIELD_INTS, .count = 2, .max = CG_MAX_PIECES},
    {FIELD(relayout), CG_FIELD_NAME, .names = cg_yes_no},
    {FIELD(schedule), CG_FIELD_NAME, .names = schedules},
    {FIELD(order), CG_FIELD_NAME, .names = order_names},
    {FIELD(band), CG_FIELD_INTS, .count = 1, .max = 2048},
    {FIELD(split), CG_FIELD_INTS, .count = 1, .max = CG_MAX_SPLIT},
    {FIELD(finish), CG_FIELD_NAME, .names = finishes},
    {FIELD(launches), CG_FIELD_INTS, .count = 1, .max = CG_MAX_LAUNCHES},
    {0}};

clgemm_status cg_recipe_parse(const char *text, cg_recipe *recipe) {
    *recipe = (cg_recipe){0};
    cg_span rest = cg_span_of(text);
    for (cg_span word; cg_next_word(&rest, &word);) {
        clgemm_status status = cg_fields_parse(cg_recipe_fields, word, recipe);
        if (status == CLGEMM_SUCCESS) continue;
        cg_error_prefix("recipe");
        return status;
    }
    return CLGEMM_SUCCESS;
}

void cg_recipe_print(const cg_recipe *recipe, cg_text *text) {
    cg_fields_print(cg_recipe_fields, recipe, " ", text);
}
