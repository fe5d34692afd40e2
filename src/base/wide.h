// For Windows alone: converts between the library's UTF-8 paths and the system's UTF-16. The narrow
// functions would read a path in the application's code page.
#ifndef CLGEMM_BASE_WIDE_H
#define CLGEMM_BASE_WIDE_H

#include "base/text.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { CG_WIDE_UNITS = 2048 };

typedef struct {
    wchar_t text[CG_WIDE_UNITS];
} cg_wide;

// Text that does not fit comes out empty, and so names no file.
static inline cg_wide cg_widen(const char *text) {
    cg_wide wide;
    if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, wide.text, CG_WIDE_UNITS)) wide.text[0] = 0;
    return wide;
}

static inline void cg_text_add_wide(cg_text *text, const wchar_t *wide) {
    char bytes[3 * CG_WIDE_UNITS];
    if (WideCharToMultiByte(CP_UTF8, 0, wide, -1, bytes, sizeof bytes, NULL, NULL))
        cg_text_add(text, bytes);
    else
        text->failed = true;
}

#endif
