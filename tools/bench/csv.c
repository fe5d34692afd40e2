#include "bench/csv.h"

#include <stdlib.h>
#include <string.h>

static bool starts_formula(const char *text) { return *text && strchr("=+-@\t\r", *text); }

void csv_add_text(cg_text *csv, const char *text) {
    cg_text_format(csv, "\"%s", starts_formula(text) ? "'" : "");
    for (; *text; text++) cg_text_append(csv, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    cg_text_append(csv, "\"", 1);
}

// Copies one field, and stops at the character after it. False if a quotation has no end.
static bool read_field(const char **from, char **to) {
    bool quoted = false;
    const char *at = *from;
    for (; *at && (quoted || !strchr(",\r\n", *at)); at++) {
        if (*at == '"' && !(quoted && at[1] == '"')) {
            quoted = !quoted;
            continue;
        }
        at += *at == '"';
        *(*to)++ = *at;
    }
    *(*to)++ = 0;
    *from = at;
    return !quoted;
}

tool_status csv_parse(const char *name, const char *text, csv_table *table) {
    size_t length = strlen(text);
    *table = (csv_table){.cells = malloc((length + 1) * sizeof *table->cells),
                         .storage = malloc(length + 1)};
    if (!table->cells || !table->storage) return TOOL_NO_MEMORY();
    char *to = table->storage;
    const char **cell = table->cells;
    for (text += strspn(text, "\r\n"); *text; text += strspn(text, "\r\n")) {
        int columns = 0;
        for (bool more = true; more; columns++) {
            char *field = to;
            if (!read_field(&text, &to))
                return TOOL_FAIL("%s: row %d has a quotation with no end", name, table->rows + 1);
            *cell++ = field + (*field == '\'' && starts_formula(field + 1));
            more = *text == ',';
            text += more;
        }
        if (table->rows++ == 0) table->columns = columns;
        if (columns != table->columns)
            return TOOL_FAIL("%s: row %d has %d fields, but the header has %d", name, table->rows,
                             columns, table->columns);
    }
    return TOOL_OK;
}

void csv_free(csv_table *table) {
    free((void *)table->cells);
    free(table->storage);
    *table = (csv_table){0};
}

int csv_column(const csv_table *table, const char *heading) {
    for (int column = 0; column < table->columns; column++)
        if (strcmp(table->cells[column], heading) == 0) return column;
    return -1;
}

const char *csv_cell(const csv_table *table, int row, int column) {
    return column < 0 ? "" : table->cells[(size_t)row * (size_t)table->columns + (size_t)column];
}
