// A growing string, which starts as {0}. A failed allocation is remembered, so writers check once,
// at the end.
#ifndef CLGEMM_BASE_TEXT_H
#define CLGEMM_BASE_TEXT_H

#include "base/error.h"

#include <stdarg.h>

typedef struct {
    char *data; // NULL until something is added, and terminated from then on
    size_t length, capacity;
    bool failed;
    bool is_fixed;  // `data` is the caller's array: it does not grow, and must not be freed
    bool is_digest; // nothing is kept of what is added, but for `digest`
    uint64_t digest;
} cg_text;

// Adds a number to a digest. Within one process, the same calls with the same values give the same
// digest, and any others almost surely give another.
static inline void cg_text_mix(cg_text *text, uint64_t value) {
    uint64_t mixed = (text->digest + value + 1) * UINT64_C(0x9E3779B97F4A7C15);
    text->digest = mixed ^ mixed >> 29;
}

void cg_text_append(cg_text *text, const void *bytes, size_t length);
void cg_text_add(cg_text *text, const char *string);
// printf's decimal mark follows the application's locale, so the library writes real numbers with
// cg_text_real().
void cg_text_format(cg_text *text, const char *format, ...) CG_PRINTF(2);
#if defined(__clang__) // which would otherwise want to see a literal where the format is used
#define CG_VPRINTF __attribute__((format(printf, 2, 0)))
#else
#define CG_VPRINTF
#endif
// For a text that `is_digest`, this is what cg_text_format() does. `format` must be a literal.
void cg_text_mix_format(cg_text *text, const char *format, va_list args) CG_VPRINTF;
void cg_text_integer(cg_text *text, int64_t value);
// The shortest digits that read back as `value`, the same under every locale.
void cg_text_real(cg_text *text, double value);
// Values joined by "x".
void cg_text_sizes(cg_text *text, const int64_t *values, int count);
// `source` with each `from` replaced by `to`.
void cg_text_replace(cg_text *text, const char *source, const char *from, const char *to);

// Never NULL.
const char *cg_text_string(const cg_text *text);
clgemm_status cg_text_status(const cg_text *text);
void cg_text_free(cg_text *text);
// Gives the text to a caller of the public API, and frees it.
clgemm_status cg_text_deliver(cg_text *text, char *out, size_t capacity, size_t *length);

#endif
