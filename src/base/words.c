#include "base/words.h"

#include "base/integers.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// <ctype.h> follows the locale, in which "I" need not be the capital of "i".
static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

static cg_span take(cg_span *rest, size_t length) {
    cg_span front = {rest->start, length};
    rest->start += length;
    rest->length -= length;
    return front;
}

cg_span cg_span_of(const char *string) {
    if (strncmp(string, "\xEF\xBB\xBF", 3) == 0) string += 3;
    return (cg_span){string, strlen(string)};
}

bool cg_span_is(cg_span span, const char *name) {
    for (size_t i = 0; i < span.length; i++)
        if (name[i] == '\0' || lower(span.start[i]) != lower(name[i])) return false;
    return name[span.length] == '\0';
}

bool cg_next_line(cg_span *rest, cg_span *line) {
    if (rest->length == 0) return false;
    size_t length = 0;
    while (length < rest->length && !is_line_end(rest->start[length])) length++;
    *line = take(rest, length);
    if (rest->length && rest->start[0] == '\r') take(rest, 1);
    if (rest->length && rest->start[0] == '\n') take(rest, 1);
    return true;
}

bool cg_next_word(cg_span *rest, cg_span *word) {
    while (rest->length && (is_space(rest->start[0]) || rest->start[0] == '#')) {
        if (rest->start[0] == '#')
            cg_next_line(rest, word);
        else
            take(rest, 1);
    }
    size_t length = 0;
    for (bool quoted = false; length < rest->length; length++) {
        char c = rest->start[length];
        if (c == '"') quoted = !quoted;
        if (is_line_end(c) || (!quoted && (is_space(c) || c == '#'))) break;
    }
    *word = take(rest, length);
    return length > 0;
}

bool cg_next_item(cg_span *rest, char separator, cg_span *item) {
    if (!rest->start) return false;
    size_t length = 0;
    while (length < rest->length && lower(rest->start[length]) != separator) length++;
    *item = take(rest, length);
    if (rest->length)
        take(rest, 1);
    else
        rest->start = NULL; // tells "a" from "a,", whose second item is empty
    return true;
}

clgemm_status cg_split_setting(cg_span word, cg_span *key, cg_span *value) {
    *value = word;
    if (!cg_next_item(value, '=', key) || !value->start || key->length == 0)
        return CG_INVALID("'%.*s' is not of the form name=value", CG_QUOTE(word));
    if (value->length >= 2 && value->start[0] == '"' && value->start[value->length - 1] == '"')
        *value = (cg_span){value->start + 1, value->length - 2};
    return CLGEMM_SUCCESS;
}

static clgemm_status parse_digits(cg_span text, size_t first, const char *what, uint64_t *value) {
    *value = 0;
    if (text.length == first) return CG_INVALID("%s needs a whole number", what);
    for (size_t i = first; i < text.length; i++) {
        if (!is_digit(text.start[i]))
            return CG_INVALID("%s is '%.*s', which is no whole number", what, CG_QUOTE(text));
        uint64_t digit = (uint64_t)(text.start[i] - '0');
        if (*value > (UINT64_MAX - digit) / 10)
            return CG_INVALID("%s is %.*s, which is too large", what, CG_QUOTE(text));
        *value = *value * 10 + digit;
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_parse_unsigned(cg_span text, const char *what, uint64_t *value) {
    return parse_digits(text, 0, what, value);
}

clgemm_status cg_parse_integer(cg_span text, const char *what, int64_t min, int64_t max,
                               int64_t *value) {
    bool negative = text.length && text.start[0] == '-';
    bool has_sign = negative || (text.length && text.start[0] == '+');
    uint64_t magnitude = 0;
    CG_TRY(parse_digits(text, has_sign ? 1 : 0, what, &magnitude));
    int64_t parsed = magnitude > INT64_MAX ? INT64_MAX : (int64_t)magnitude;
    if (negative) parsed = -parsed;
    if (parsed < min || parsed > max)
        return CG_INVALID("%s is %.*s, but must be from %" PRId64 " to %" PRId64, what,
                          CG_QUOTE(text), min, max);
    *value = parsed;
    return CLGEMM_SUCCESS;
}

// Rewrites "1.25e3" as "125e1": strtod reads a number with no decimal mark alike in every locale.
static bool remove_decimal_mark(cg_span text, char *out, size_t capacity) {
    cg_span mantissa;
    int64_t exponent = 0;
    if (text.length + 16 > capacity || !cg_next_item(&text, 'e', &mantissa)) return false;
    if (text.start && cg_parse_integer(text, "", -9999, 9999, &exponent)) return false;
    size_t length = 0;
    bool fraction = false;
    for (size_t i = 0; i < mantissa.length; i++) {
        char c = mantissa.start[i];
        if (c == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (!is_digit(c)) return false;
        out[length++] = c;
        exponent -= fraction;
    }
    snprintf(out + length, capacity - length, "e%d", (int)exponent);
    return length > 0;
}

clgemm_status cg_parse_real(cg_span text, const char *what, double *value) {
    cg_span rest = text;
    double sign = rest.length && rest.start[0] == '-' ? -1 : 1;
    if (rest.length && (rest.start[0] == '-' || rest.start[0] == '+')) take(&rest, 1);
    char digits[96];
    if (cg_span_is(rest, "inf"))
        *value = sign * (double)INFINITY;
    else if (cg_span_is(rest, "nan"))
        *value = (double)NAN;
    else if (remove_decimal_mark(rest, digits, sizeof digits))
        *value = sign * strtod(digits, NULL);
    else
        return CG_INVALID("%s is '%.*s', which is no number", what, CG_QUOTE(text));
    if (isinf(*value) && !cg_span_is(rest, "inf"))
        return CG_INVALID("%s is %.*s, which is too large", what, CG_QUOTE(text));
    return CLGEMM_SUCCESS;
}

clgemm_status cg_parse_sizes(cg_span text, const char *what, int64_t min, int64_t max, int capacity,
                             int64_t *values, int *count) {
    cg_span item;
    *count = 0;
    for (cg_span rest = text; cg_next_item(&rest, 'x', &item); ++*count) {
        if (*count == capacity)
            return CG_INVALID("%s is '%.*s', but takes at most %d value%s", what, CG_QUOTE(text),
                              capacity, capacity == 1 ? "" : "s");
        CG_TRY(cg_parse_integer(item, what, min, max, &values[*count]));
    }
    return CLGEMM_SUCCESS;
}

static const cg_name *find_name(const cg_name *names, cg_span text) {
    for (; names->name; names++)
        if (cg_span_is(text, names->name)) return names;
    return NULL;
}

const char *cg_name_of(const cg_name *names, int value) {
    while (names->name && names->value != value) names++;
    return names->name;
}

clgemm_status cg_parse_name(cg_span text, const char *what, const cg_name *names, int *value) {
    const cg_name *found = find_name(names, text);
    if (found) {
        *value = found->value;
        return CLGEMM_SUCCESS;
    }
    cg_suggestion suggestion = {.word = text};
    for (const cg_name *each = names; each->name; each++) {
        bool is_printed = cg_name_of(names, each->value) == each->name;
        (is_printed ? cg_suggest : cg_suggest_unlisted)(&suggestion, each->name);
    }
    cg_report_unknown(&suggestion, what);
    return CLGEMM_INVALID;
}

clgemm_status cg_parse_spelling(cg_span text, const char *what,
                                const char *const *(*names_of)(int row), int count, int *row) {
    for (*row = 0; *row < count; ++*row)
        for (int i = 0; i < CG_MOST_SPELLINGS && names_of(*row)[i]; i++)
            if (cg_span_is(text, names_of(*row)[i])) return CLGEMM_SUCCESS;
    cg_suggestion suggestion = {.word = text};
    for (int each = 0; each < count; each++)
        for (int i = 0; i < CG_MOST_SPELLINGS && names_of(each)[i]; i++)
            (i == 0 ? cg_suggest : cg_suggest_unlisted)(&suggestion, names_of(each)[i]);
    cg_report_unknown(&suggestion, what);
    return CLGEMM_INVALID;
}

// An edit distance, counted as far as `most` + 1. A slip is a letter that is left out, added, or
// swapped with its neighbour. A replaced letter is two slips, and a digit must match, because such
// a word is usually another name: selu is not a misspelt silu, nor u2 a misspelt u8.
static int count_slips(cg_span word, const char *known, int most) { // NOLINT(misc-no-recursion)
    for (; word.length && *known && lower(*word.start) == lower(*known); known++) take(&word, 1);
    if (!word.length && !*known) return 0;
    if (most == 0) return 1;
    int fewest = most; // after this slip
    bool has_letter = word.length && !is_digit(*word.start);
    if (*known && !is_digit(*known)) fewest = count_slips(word, known + 1, most - 1);
    if (has_letter) {
        cg_span rest = {word.start + 1, word.length - 1};
        fewest = (int)cg_min(fewest, count_slips(rest, known, most - 1));
    }
    if (has_letter && word.length > 1 && *known && !is_digit(*known) &&
        lower(word.start[0]) == lower(known[1]) && lower(word.start[1]) == lower(known[0])) {
        cg_span rest = {word.start + 2, word.length - 2};
        fewest = (int)cg_min(fewest, count_slips(rest, known + 2, most - 1));
    }
    return fewest + 1;
}

// Short words and words with digits get one slip, because two would often reach an unrelated name.
static int slips_allowed(cg_span word) {
    for (size_t i = 0; i < word.length; i++)
        if (is_digit(word.start[i])) return 1;
    return word.length < 5 ? 1 : 2;
}

void cg_suggest_unlisted(cg_suggestion *suggestion, const char *candidate) {
    cg_span word = suggestion->word;
    if (!word.length || lower(*word.start) != lower(*candidate))
        return; // the first letter must match: tf32 is not a misspelt f32
    int most = suggestion->nearest[0] ? suggestion->slips - 1 : slips_allowed(word);
    int slips = most < 0 ? 0 : count_slips(word, candidate, most);
    if (slips > most) return;
    suggestion->slips = slips;
    snprintf(suggestion->nearest, sizeof suggestion->nearest, "%s", candidate);
}

void cg_suggest(cg_suggestion *suggestion, const char *candidate) {
    cg_suggest_unlisted(suggestion, candidate);
    size_t used = strlen(suggestion->choices);
    size_t room = sizeof suggestion->choices - used;
    suggestion->has_more_choices |= strlen(", ") + strlen(candidate) >= room;
    if (!suggestion->has_more_choices)
        snprintf(suggestion->choices + used, room, "%s%s", used ? ", " : "", candidate);
}

void cg_report_unknown(const cg_suggestion *suggestion, const char *what) {
    if (suggestion->nearest[0])
        cg_error_set(CL_SUCCESS, "unknown %s '%.*s'; the nearest is '%s'", what,
                     CG_QUOTE(suggestion->word), suggestion->nearest);
    else
        cg_error_set(CL_SUCCESS, "unknown %s '%.*s'%s%s%s", what, CG_QUOTE(suggestion->word),
                     suggestion->choices[0] ? "; the choices are " : "", suggestion->choices,
                     suggestion->has_more_choices ? ", and more" : "");
}
