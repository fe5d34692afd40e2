// The layout that catalogs and profiles share. After "format N" come records: a kind, perhaps a
// name, and name=value words on as many lines as they need.
#ifndef CLGEMM_BASE_RECORDS_H
#define CLGEMM_BASE_RECORDS_H

#include "base/words.h"

typedef struct {
    const cg_name *kinds;
    unsigned named_kinds; // a bit for each kind that a name follows
    int newest_format;
    clgemm_status (*begin)(void *state, int kind, cg_span name);
    clgemm_status (*setting)(void *state, int kind, cg_span word);
    clgemm_status (*end)(void *state, int kind);
} cg_record_reader;

// An error's message starts with `file` and the line.
clgemm_status cg_read_records(const cg_record_reader *reader, void *state, const char *text,
                              const char *file);

#endif
