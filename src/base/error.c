#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Plain arrays need no destructor, so the library can be unloaded while threads live.
static _Thread_local char message[CG_MESSAGE_BYTES];
static _Thread_local cl_int last_code;

void cg_error_set(cl_int opencl_code, const char *format, ...) {
    char next[CG_MESSAGE_BYTES]; // an argument may be the current message
    va_list args;
    va_start(args, format);
    vsnprintf(next, sizeof next, format, args);
    va_end(args);
    memcpy(message, next, strlen(next) + 1);
    last_code = opencl_code;
}

void cg_error_prefix(const char *format, ...) {
    char place[CG_MESSAGE_BYTES / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(place, sizeof place, format, args);
    va_end(args);
    cg_error_set(last_code, "%s: %s", place, message);
}

void cg_error_save(cg_saved_error *saved) {
    saved->opencl_code = last_code;
    memcpy(saved->message, message, sizeof message);
}

void cg_error_restore(const cg_saved_error *saved) {
    cg_error_set(saved->opencl_code, "%s", saved->message);
}

const char *cg_error_message(void) { return message; }

cl_int cg_error_opencl_code(void) { return last_code; }
