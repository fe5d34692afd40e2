// Comma-separated values, as RFC 4180 has them.
#ifndef CLGEMM_TOOL_CSV_H
#define CLGEMM_TOOL_CSV_H

#include "common/files.h"

// Adds a quoted field. An apostrophe goes before text that a spreadsheet would run as a formula.
void csv_add_text(cg_text *csv, const char *text);

typedef struct {
    int rows, columns; // row 0 is the header
    const char **cells;
    char *storage;
} csv_table;

// `name` is for messages. The caller frees the table in any case.
tool_status csv_parse(const char *name, const char *text, csv_table *table);
void csv_free(csv_table *table);
// The column with this heading, or -1.
int csv_column(const csv_table *table, const char *heading);
// "" for column -1.
const char *csv_cell(const csv_table *table, int row, int column);

#endif
