#include "bench/xml.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

// decode() fills `wide`, which is zeroed and has a unit for each byte and the terminator.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static bool decode(const char *text, wchar_t *wide) {
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)strlen(text) + 1) > 0;
}
#else
#include <iconv.h>

static bool decode(const char *text, wchar_t *wide) {
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1) return false;
    char *from = (char *)text;
    size_t left = strlen(text);
    char *to = (char *)wide;
    size_t room = left * sizeof *wide;
    // It stops at each byte that is not UTF-8.
    for (; iconv(decoder, &from, &left, &to, &room) == (size_t)-1; from++, left--) {
        memcpy(to, L"?", sizeof *wide);
        to += sizeof *wide;
        room -= sizeof *wide;
    }
    iconv_close(decoder);
    return true;
}
#endif

// XML's production Char, less the control characters.
static bool is_allowed(unsigned long code) {
    return (code >= ' ' && code <= 0xD7FF) || (code >= 0xE000 && code <= 0xFFFD) ||
           (code >= 0x10000 && code <= 0x10FFFF);
}

void xml_add_text(cg_text *xml, const char *text) {
    wchar_t *wide = calloc(strlen(text) + 1, sizeof *wide);
    xml->failed |= !wide || !decode(text, wide);
    for (const wchar_t *at = wide; !xml->failed && *at; at++) {
        unsigned long code = is_allowed((unsigned long)*at) ? (unsigned long)*at : '?';
        if (code > '~' || strchr("<>&\"'", (int)code))
            cg_text_format(xml, "&#%lu;", code);
        else
            cg_text_format(xml, "%c", (int)code);
    }
    free(wide);
}
