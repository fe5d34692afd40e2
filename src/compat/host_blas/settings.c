#include "compat/host_blas/settings.h"

#include "base/words.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hb_settings settings;

// BLAS has no way to fail, so a bad value is reported and ignored.
static bool is_read(clgemm_status status) {
    if (status != CLGEMM_SUCCESS)
        fprintf(stderr, "clgemm_blas: %s; it is ignored\n", cg_error_message());
    return status == CLGEMM_SUCCESS;
}

static int64_t read_number(const char *name, int64_t least, int64_t most) {
    const char *text = getenv(name);
    int64_t value = 0;
    return text && *text && is_read(cg_parse_integer(cg_span_of(text), name, least, most, &value))
               ? value
               : HB_UNSET;
}

static void read_devices(void) {
    static const char name[] = "CLGEMM_BLAS_DEVICES";
    const char *text = getenv(name);
    if (!text || !*text) return;
    cg_span item;
    for (cg_span rest = cg_span_of(text);
         settings.device_count < HB_MOST_DEVICES && cg_next_item(&rest, ',', &item);)
        settings.device_count += is_read(
            cg_parse_integer(item, name, 0, INT32_MAX, &settings.devices[settings.device_count]));
}

static void read_settings(void) {
    enum { LARGEST_TILE = 1 << 14, MOST_THREADS = 64 };
    const char *verbose = getenv("CLGEMM_VERBOSE");
    settings.is_verbose = verbose && *verbose && strcmp(verbose, "0") != 0;
    settings.threshold = read_number("CLGEMM_BLAS_THRESHOLD", 0, INT32_MAX);
    settings.tile = read_number("CLGEMM_BLAS_TILE", 1, LARGEST_TILE);
    settings.memory_mib = read_number("CLGEMM_BLAS_MEMORY_MIB", 0, INT32_MAX);
    settings.threads = read_number("CLGEMM_BLAS_THREADS", 1, MOST_THREADS);
    read_devices();
}

const hb_settings *hb_settings_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

void hb_log(const char *format, ...) {
    if (!hb_settings_get()->is_verbose) return;
    char line[CG_MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, "clgemm_blas: %s\n", line);
}
