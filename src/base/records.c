#include "base/records.h"

#include <string.h>

static clgemm_status read_format(const cg_record_reader *reader, cg_span *rest, cg_span *word) {
    if (!cg_next_word(rest, word) || !cg_span_is(*word, "format"))
        return CG_INVALID("the first words must be 'format %d'", reader->newest_format);
    int64_t format = 0;
    cg_next_word(rest, word);
    CG_TRY(cg_parse_integer(*word, "format", 1, INT32_MAX, &format));
    if (format <= reader->newest_format) return CLGEMM_SUCCESS;
    return CG_FAIL(CLGEMM_UNSUPPORTED, "format %d is newer than the %d that this library reads",
                   (int)format, reader->newest_format);
}

// Leaves in `word` the word that an error is about.
static clgemm_status read_all(const cg_record_reader *reader, void *state, cg_span rest,
                              cg_span *word) {
    CG_TRY(read_format(reader, &rest, word));
    bool more = cg_next_word(&rest, word);
    while (more) {
        int kind = 0;
        cg_span first = *word;
        CG_TRY(cg_parse_name(first, "kind of record", reader->kinds, &kind));
        if ((reader->named_kinds >> kind & 1) &&
            (!cg_next_word(&rest, word) || memchr(word->start, '=', word->length)))
            return CG_INVALID("'%.*s' must be followed by a name", CG_QUOTE(first));
        CG_TRY(reader->begin(state, kind, *word));
        while ((more = cg_next_word(&rest, word)) && memchr(word->start, '=', word->length))
            CG_TRY(reader->setting(state, kind, *word));
        cg_span next = *word;
        *word = first;
        CG_TRY(reader->end(state, kind));
        *word = next;
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_read_records(const cg_record_reader *reader, void *state, const char *text,
                              const char *file) {
    cg_span rest = cg_span_of(text);
    cg_span word = rest;
    clgemm_status status = read_all(reader, state, rest, &word);
    if (status == CLGEMM_SUCCESS) return status;
    int number = 1;
    for (cg_span line; cg_next_line(&rest, &line) && rest.length && rest.start <= word.start;)
        number++;
    cg_error_prefix("%s:%d", file, number);
    return status;
}
