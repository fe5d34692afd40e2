// Reading text as people write it: any letter case, any line ending, comments after "#".
#ifndef CLGEMM_BASE_WORDS_H
#define CLGEMM_BASE_WORDS_H

#include "base/error.h"

typedef struct {
    const char *start;
    size_t length;
} cg_span;

// For "%.*s"; messages quote only the start of a very long word.
#define CG_QUOTE(span) (int)((span).length < 80 ? (span).length : 80), (span).start

// Tables end with a NULL name. Of several names for a value, the first is the one printed.
typedef struct {
    const char *name;
    int value;
} cg_name;

// The whole string, less a byte-order mark.
cg_span cg_span_of(const char *string);
bool cg_span_is(cg_span span, const char *name);
// Each of these takes its result off the front of `rest`, and is false when nothing is left.
bool cg_next_line(cg_span *rest, cg_span *line);
bool cg_next_word(cg_span *rest, cg_span *word); // white space inside double quotes is kept
bool cg_next_item(cg_span *rest, char separator, cg_span *item);
clgemm_status cg_split_setting(cg_span word, cg_span *key, cg_span *value);

// `what` names the value in an error's message.
clgemm_status cg_parse_integer(cg_span text, const char *what, int64_t min, int64_t max,
                               int64_t *value);
clgemm_status cg_parse_unsigned(cg_span text, const char *what, uint64_t *value);
clgemm_status cg_parse_real(cg_span text, const char *what, double *value);
// Up to `capacity` integers joined by "x".
clgemm_status cg_parse_sizes(cg_span text, const char *what, int64_t min, int64_t max, int capacity,
                             int64_t *values, int *count);
clgemm_status cg_parse_name(cg_span text, const char *what, const cg_name *names, int *value);
const char *cg_name_of(const cg_name *names, int value);

// The names in one row of a table. The first is the one printed; an unused row has none.
enum { CG_MOST_SPELLINGS = 5 };
typedef const char *cg_spellings[CG_MOST_SPELLINGS];
// As cg_parse_name(), for a table of `count` rows. Gives the index of the row.
clgemm_status cg_parse_spelling(cg_span text, const char *what,
                                const char *const *(*names_of)(int row), int count, int *row);

// Finds the known word that an unknown one is a typing slip for. It starts as {.word = WORD}, and
// cg_suggest() offers it each known word.
typedef struct {
    cg_span word;
    char nearest[64];
    int slips;
    char choices[1280];
    bool has_more_choices;
} cg_suggestion;

void cg_suggest(cg_suggestion *suggestion, const char *candidate);
// The same, for a word that is not worth listing, such as another spelling.
void cg_suggest_unlisted(cg_suggestion *suggestion, const char *candidate);
// Sets the message that the word is no known `what`, with the nearest word or else the choices.
void cg_report_unknown(const cg_suggestion *suggestion, const char *what);

#endif
