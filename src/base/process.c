#include "base/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#include "base/wide.h"

#define CACHE_VARIABLE "LOCALAPPDATA"
#define CONFIG_VARIABLE "APPDATA"
static uint64_t process_number(void) { return GetCurrentProcessId(); }
static bool trusts_environment(void) { return true; }
static bool is_absolute(const char *path) { return path[1] == ':' || path[0] == '\\'; }
static void add_variable(const char *name, cg_text *text) {
    const wchar_t *value = _wgetenv(cg_widen(name).text);
    if (value) cg_text_add_wide(text, value);
}
#else
#include <unistd.h>

#define CACHE_VARIABLE "XDG_CACHE_HOME"
#define CONFIG_VARIABLE "XDG_CONFIG_HOME"
static uint64_t process_number(void) { return (uint64_t)getpid(); }
static bool trusts_environment(void) { return getuid() == geteuid() && getgid() == getegid(); }
static bool is_absolute(const char *path) { return path[0] == '/'; }
static void add_variable(const char *name, cg_text *text) { cg_text_add(text, getenv(name)); }
#endif

const char *cg_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value && trusts_environment() ? value : NULL;
}

bool cg_path_variable(const char *name, cg_text *path) {
    if (!cg_variable(name)) return false;
    add_variable(name, path);
    return true;
}

static bool absolute_variable(const char *name, cg_text *path) {
    const char *value = cg_variable(name);
    return value && is_absolute(value) && cg_path_variable(name, path);
}

static bool user_folder(const char *variable, const char *under_home, cg_text *path) {
    if (absolute_variable(variable, path)) return true;
    if (!absolute_variable("HOME", path)) return false;
    cg_text_format(path, "/%s", under_home);
    return true;
}

bool cg_user_cache_folder(cg_text *path) { return user_folder(CACHE_VARIABLE, ".cache", path); }

bool cg_overlay_path(cg_text *path) {
    if (cg_path_variable("CLGEMM_CATALOG", path)) return true;
    if (user_folder(CONFIG_VARIABLE, ".config", path)) cg_text_add(path, "/clgemm/catalog.txt");
    return false;
}

int64_t cg_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t cg_unique_number(void) {
    static atomic_uint_fast64_t calls;
    uint64_t mixed =
        (uint64_t)cg_now() + (process_number() << 40) + (atomic_fetch_add(&calls, 1) << 20);
    return mixed * 0x9E3779B97F4A7C15U; // spreads neighbours over the whole range
}
