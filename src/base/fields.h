// Structs that are read and written as name=value words, by a table of their fields.
#ifndef CLGEMM_BASE_FIELDS_H
#define CLGEMM_BASE_FIELDS_H

#include "base/text.h"
#include "base/words.h"

// In every kind of field, zero means "not given".
typedef enum {
    CG_FIELD_INTS,   // up to `count` ints from 0 to `max`, joined by "x"
    CG_FIELD_LARGE,  // an int64_t
    CG_FIELD_REAL,   // a finite double that is not negative
    CG_FIELD_NAME,   // an int, from `names`
    CG_FIELD_ITEM,   // a pointer, from `items`
    CG_FIELD_SET,    // an int with a bit for each value of `names`, joined by ","
    CG_FIELD_STRING, // a char array of `count` bytes
} cg_field_kind;

// Tables end with a NULL name. Of several names for an item, the first is the one printed.
typedef struct {
    const char *name;
    const void *item;
} cg_named_item;

// Tables end with a NULL name.
typedef struct {
    const char *name;
    size_t offset;
    cg_field_kind kind;
    int count, max;
    const cg_name *names;
    const cg_named_item *items;
} cg_field;

enum { CG_NO = 1, CG_YES = 2 };
extern const cg_name cg_yes_no[];

clgemm_status cg_fields_parse(const cg_field *fields, cg_span word, void *record);
// Writes the given fields, with `separator` in front of each that does not start the text.
void cg_fields_print(const cg_field *fields, const void *record, const char *separator,
                     cg_text *text);
// Copies the fields that `from` gives.
void cg_fields_merge(const cg_field *fields, const void *from, void *to);

#endif
