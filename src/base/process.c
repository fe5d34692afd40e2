#include "base/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define CACHE_VARIABLE "LOCALAPPDATA"
#define CONFIG_VARIABLE "APPDATA"
static uint64_t process_number(void) { return GetCurrentProcessId(); }
static bool trusts_environment(void) { return true; }
static bool is_absolute(const char *path) { return path[1] == ':' || path[0] == '\\'; }
#else
#include <unistd.h>

#define CACHE_VARIABLE "XDG_CACHE_HOME"
#define CONFIG_VARIABLE "XDG_CONFIG_HOME"
static uint64_t process_number(void) { return (uint64_t)getpid(); }
static bool trusts_environment(void) { return getuid() == geteuid() && getgid() == getegid(); }
static bool is_absolute(const char *path) { return path[0] == '/'; }
#endif

const char *cg_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value && trusts_environment() ? value : NULL;
}

static bool user_folder(const char *variable, const char *under_home, cg_text *path) {
    const char *folder = cg_variable(variable);
    const char *home = cg_variable("HOME");
    if (folder && is_absolute(folder))
        cg_text_add(path, folder);
    else if (home && is_absolute(home))
        cg_text_format(path, "%s/%s", home, under_home);
    else
        return false;
    return true;
}

bool cg_user_cache_folder(cg_text *path) { return user_folder(CACHE_VARIABLE, ".cache", path); }

bool cg_user_config_folder(cg_text *path) { return user_folder(CONFIG_VARIABLE, ".config", path); }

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
