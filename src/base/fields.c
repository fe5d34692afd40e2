#include "base/fields.h"

#include "base/integers.h"

#include <math.h>
#include <string.h>

enum { MAX_INTS = 4 };

const cg_name cg_yes_no[] = {{"no", CG_NO}, {"yes", CG_YES}, {"false", CG_NO}, {"true", CG_YES},
                             {"0", CG_NO},  {"1", CG_YES},   {NULL, 0}};

static size_t field_bytes(const cg_field *field) {
    switch (field->kind) {
    case CG_FIELD_INTS: return (size_t)field->count * sizeof(int);
    case CG_FIELD_LARGE:
    case CG_FIELD_REAL: return sizeof(int64_t);
    case CG_FIELD_ITEM: return sizeof(void *);
    case CG_FIELD_STRING: return (size_t)field->count;
    default: return sizeof(int);
    }
}

static bool is_given(const cg_field *field, const void *record) {
    const char *bytes = (const char *)record + field->offset;
    for (size_t i = 0; i < field_bytes(field); i++)
        if (bytes[i]) return true;
    return false;
}

static clgemm_status parse_ints(const cg_field *field, cg_span value, int *ints) {
    int64_t values[MAX_INTS] = {0};
    int count = 0;
    CG_TRY(cg_parse_sizes(value, field->name, 0, field->max, field->count, values, &count));
    for (int i = 0; i < field->count; i++) ints[i] = (int)values[i];
    return CLGEMM_SUCCESS;
}

static clgemm_status parse_real(const cg_field *field, cg_span value, double *real) {
    CG_TRY(cg_parse_real(value, field->name, real));
    if (isfinite(*real) && *real >= 0) return CLGEMM_SUCCESS;
    return CG_INVALID("%s is %.*s, but must be finite and not negative", field->name,
                      CG_QUOTE(value));
}

static const char *name_of_item(const cg_named_item *items, const void *item) {
    while (items->name && items->item != item) items++;
    return items->name;
}

static clgemm_status parse_item(const cg_field *field, cg_span value, void *pointer) {
    cg_suggestion suggestion = {.word = value};
    for (const cg_named_item *each = field->items; each->name; each++) {
        if (!cg_span_is(value, each->name)) continue;
        memcpy(pointer, (const void *)&each->item, sizeof each->item);
        return CLGEMM_SUCCESS;
    }
    for (const cg_named_item *each = field->items; each->name; each++) {
        bool is_printed = name_of_item(field->items, each->item) == each->name;
        (is_printed ? cg_suggest : cg_suggest_unlisted)(&suggestion, each->name);
    }
    cg_report_unknown(&suggestion, field->name);
    return CLGEMM_INVALID;
}

static clgemm_status parse_set(const cg_field *field, cg_span value, int *set) {
    *set = 0;
    for (cg_span item; cg_next_item(&value, ',', &item);) {
        int member = 0;
        CG_TRY(cg_parse_name(item, field->name, field->names, &member));
        *set |= 1 << member;
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status parse_string(const cg_field *field, cg_span value, char *string) {
    if (value.length >= (size_t)field->count)
        return CG_INVALID("%s is longer than %d bytes", field->name, field->count - 1);
    if (memchr(value.start, '"', value.length))
        return CG_INVALID("%s has a stray quotation mark", field->name);
    memset(string, 0, (size_t)field->count);
    memcpy(string, value.start, value.length);
    return CLGEMM_SUCCESS;
}

static clgemm_status parse_value(const cg_field *field, cg_span value, void *target) {
    switch (field->kind) {
    case CG_FIELD_INTS: return parse_ints(field, value, target);
    case CG_FIELD_LARGE: return cg_parse_integer(value, field->name, 0, CG_HUGE, target);
    case CG_FIELD_REAL: return parse_real(field, value, target);
    case CG_FIELD_NAME: return cg_parse_name(value, field->name, field->names, target);
    case CG_FIELD_ITEM: return parse_item(field, value, target);
    case CG_FIELD_SET: return parse_set(field, value, target);
    default: return parse_string(field, value, target);
    }
}

clgemm_status cg_fields_parse(const cg_field *fields, cg_span word, void *record) {
    cg_span key;
    cg_span value;
    CG_TRY(cg_split_setting(word, &key, &value));
    for (const cg_field *field = fields; field->name; field++)
        if (cg_span_is(key, field->name))
            return parse_value(field, value, (char *)record + field->offset);
    cg_suggestion suggestion = {.word = key};
    for (const cg_field *field = fields; field->name; field++) cg_suggest(&suggestion, field->name);
    cg_report_unknown(&suggestion, "word");
    return CLGEMM_INVALID;
}

static void print_ints(const int *ints, int count, cg_text *text) {
    while (count > 1 && ints[count - 1] == 0) count--;
    int64_t values[MAX_INTS];
    for (int i = 0; i < count; i++) values[i] = ints[i];
    cg_text_sizes(text, values, count);
}

static void print_item(const cg_named_item *items, const void *pointer, cg_text *text) {
    const void *item = NULL;
    memcpy((void *)&item, pointer, sizeof item);
    cg_text_add(text, name_of_item(items, item));
}

static void print_set(const cg_name *names, int set, cg_text *text) {
    for (const char *comma = ""; names->name; names++) {
        if (!(set & 1 << names->value)) continue;
        set &= ~(1 << names->value);
        cg_text_add(text, comma);
        cg_text_add(text, names->name);
        comma = ",";
    }
}

static void print_value(const cg_field *field, const void *value, cg_text *text) {
    switch (field->kind) {
    case CG_FIELD_INTS: print_ints(value, field->count, text); break;
    case CG_FIELD_LARGE: cg_text_integer(text, *(const int64_t *)value); break;
    case CG_FIELD_REAL: cg_text_real(text, *(const double *)value); break;
    case CG_FIELD_NAME: cg_text_add(text, cg_name_of(field->names, *(const int *)value)); break;
    case CG_FIELD_ITEM: print_item(field->items, value, text); break;
    case CG_FIELD_SET: print_set(field->names, *(const int *)value, text); break;
    default: {
        const char *quote = strpbrk(value, " \t\v\f#") ? "\"" : "";
        cg_text_add(text, quote);
        cg_text_add(text, value);
        cg_text_add(text, quote);
    }
    }
}

void cg_fields_print(const cg_field *fields, const void *record, const char *separator,
                     cg_text *text) {
    for (const cg_field *field = fields; field->name; field++) {
        if (!is_given(field, record)) continue;
        if (text->length) cg_text_add(text, separator);
        cg_text_add(text, field->name);
        cg_text_add(text, "=");
        print_value(field, (const char *)record + field->offset, text);
    }
}

void cg_fields_merge(const cg_field *fields, const void *from, void *to) {
    for (const cg_field *field = fields; field->name; field++)
        if (is_given(field, from))
            memcpy((char *)to + field->offset, (const char *)from + field->offset,
                   field_bytes(field));
}
