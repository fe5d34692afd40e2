// Finds names: in lists that options give, joined by commas, and among key=value words. A NULL list
// is empty.
#ifndef CLGEMM_TOOL_NAMES_H
#define CLGEMM_TOOL_NAMES_H

#include "common/status.h"

#include "common/names.h"

bool tool_names_include(const char *list, const char *name, size_t length);
// Bad usage if the list has a name that is not known.
tool_status tool_names_require_known(const char *what, const char *list, const char *const *known,
                                     int count);
// A bit for each listed name, by its place among the known. A NULL list leaves `bits` alone.
tool_status tool_names_as_bits(const char *what, const char *list, const char *const *known,
                               int count, unsigned *bits);

// The value of the last `key=value` among the words of `text`, such as a recipe. False if none.
bool tool_find_value(const char *text, const char *key, char *value, size_t capacity);

#endif
