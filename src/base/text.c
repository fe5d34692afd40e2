#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(cg_text *text, size_t more) {
    text->failed |= more > SIZE_MAX / 4;
    if (text->failed) return false;
    if (text->data && text->length + more < text->capacity) return true;
    size_t capacity = text->length + text->length / 2 + more + 256;
    char *data = text->is_fixed ? NULL : realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

static void mix_bytes(cg_text *text, const unsigned char *bytes, size_t length) {
    uint64_t word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        cg_text_mix(text, word);
    }
    for (word = length; length; length--) word = word << 8 | *bytes++;
    cg_text_mix(text, word);
}

void cg_text_append(cg_text *text, const void *bytes, size_t length) {
    if (text->is_digest) {
        mix_bytes(text, bytes, length);
        return;
    }
    if (!reserve(text, length)) return;
    if (length) memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void cg_text_add(cg_text *text, const char *string) {
    cg_text_append(text, string, strlen(string));
}

// Formatting is too slow for a digest, so the usual arguments are mixed in as they are. False if
// the format has any other.
static bool mix_arguments(cg_text *text, const char *format, va_list args) {
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
        if (at[1] == 's')
            cg_text_add(text, va_arg(args, const char *));
        else if (at[1] == 'd')
            cg_text_mix(text, (uint32_t)va_arg(args, int));
        else if (at[1] == '%')
            at++;
        else if (strncmp(at + 1, PRId64, strlen(PRId64)) == 0)
            cg_text_mix(text, (uint64_t)va_arg(args, int64_t));
        else
            return false;
    }
    return true;
}

void cg_text_mix_format(cg_text *text, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    cg_text_mix(text, (uintptr_t)format);
    if (!mix_arguments(text, format, args)) {
        char whole[4096];
        int length = vsnprintf(whole, sizeof whole, format, again);
        text->failed |= (size_t)length >= sizeof whole;
        cg_text_add(text, whole);
    }
    va_end(again);
}

void cg_text_format(cg_text *text, const char *format, ...) {
    char piece[256]; // most fit, and are then formatted once
    va_list args;
    va_start(args, format);
    if (text->is_digest) {
        cg_text_mix_format(text, format, args);
        va_end(args);
        return;
    }
    int length = vsnprintf(piece, sizeof piece, format, args);
    va_end(args);
    text->failed |= length < 0;
    if ((size_t)length < sizeof piece) {
        cg_text_append(text, piece, (size_t)length);
        return;
    }
    if (!reserve(text, (size_t)length)) return;
    va_start(args, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, args);
    va_end(args);
    text->length += (size_t)length;
}

void cg_text_integer(cg_text *text, int64_t value) { cg_text_format(text, "%" PRId64, value); }

void cg_text_real(cg_text *text, double value) {
    if (!isfinite(value)) {
        cg_text_add(text, isnan(value) ? "nan" : (value < 0 ? "-inf" : "inf"));
        return;
    }
    char digits[48];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value) break;
    }
    // Whatever stands between the digits is the locale's decimal mark.
    size_t whole = strspn(digits, "+-0123456789e");
    cg_text_append(text, digits, whole);
    if (digits[whole] == '\0') return;
    cg_text_add(text, ".");
    cg_text_add(text, digits + whole + strcspn(digits + whole, "0123456789"));
}

void cg_text_sizes(cg_text *text, const int64_t *values, int count) {
    for (int i = 0; i < count; i++) {
        if (i) cg_text_add(text, "x");
        cg_text_integer(text, values[i]);
    }
}

void cg_text_replace(cg_text *text, const char *source, const char *from, const char *to) {
    for (const char *at = strstr(source, from); at; at = strstr(source, from)) {
        cg_text_append(text, source, (size_t)(at - source));
        cg_text_add(text, to);
        source = at + strlen(from);
    }
    cg_text_add(text, source);
}

const char *cg_text_string(const cg_text *text) { return text->data ? text->data : ""; }

clgemm_status cg_text_status(const cg_text *text) {
    return text->failed ? CG_NO_MEMORY() : CLGEMM_SUCCESS;
}

void cg_text_free(cg_text *text) {
    free(text->data);
    *text = (cg_text){0};
}

clgemm_status cg_text_deliver(cg_text *text, char *out, size_t capacity, size_t *length) {
    clgemm_status status = cg_text_status(text);
    if (status == CLGEMM_SUCCESS) {
        if (out && capacity) {
            size_t fitting = text->length < capacity ? text->length : capacity - 1;
            memcpy(out, cg_text_string(text), fitting);
            out[fitting] = '\0';
        }
        if (length) *length = text->length;
    }
    cg_text_free(text);
    return status;
}
