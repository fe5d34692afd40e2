// The numbers that the cost model takes from the catalog, as the library itself lists them. Nothing
// here knows their names, so a constant that is added to the catalog is fitted too.
#ifndef CLGEMM_TOOL_CONSTANTS_H
#define CLGEMM_TOOL_CONSTANTS_H

#include "common/files.h"

enum { CONSTANT_NAME_BYTES = 64 };

typedef struct {
    char entry[CONSTANT_NAME_BYTES]; // "" for one of the family's
    char name[CONSTANT_NAME_BYTES];
    double value;
    bool is_held;
} constant;

// Starts as {0}.
typedef struct {
    char family[CONSTANT_NAME_BYTES];
    int count;
    constant *items; // the family's first, then each entry's
} constant_list;

tool_status constants_of(const clgemm_context *context, constant_list *list);
void constants_free(constant_list *list);
// Keeps the fit from changing those with these names, which are joined by commas.
tool_status constants_hold(constant_list *list, const char *names);
// Likewise for all that do not belong to these entries.
tool_status constants_hold_all_but(constant_list *list, const char *entries);
// Appends catalog records, with `digits` significant digits in the values that are not held.
void constants_print(const constant_list *list, int digits, cg_text *text);

#endif
