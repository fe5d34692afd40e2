#include "base/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { TEXT_FILE_LIMIT = 16 << 20 };

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <direct.h>
#include <windows.h>

static uint64_t process_number(void) { return GetCurrentProcessId(); }
static void make_folder(const char *path) { _mkdir(path); }
static bool move_over(const char *from, const char *to) {
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) != 0;
}
// The user's profile folder passes its access list on to the folders inside it.
static bool is_private(const struct stat *info) { return info != NULL; }
#define CACHE_VARIABLE "LOCALAPPDATA"
#define CONFIG_VARIABLE "APPDATA"
#else
#include <unistd.h>

static uint64_t process_number(void) { return (uint64_t)getpid(); }
static void make_folder(const char *path) { mkdir(path, S_IRWXU); }
static bool move_over(const char *from, const char *to) { return rename(from, to) == 0; }
static bool is_private(const struct stat *info) {
    return info->st_uid == geteuid() && !(info->st_mode & (S_IWGRP | S_IWOTH));
}
#define CACHE_VARIABLE "XDG_CACHE_HOME"
#define CONFIG_VARIABLE "XDG_CONFIG_HOME"
#endif

clgemm_status cg_file_read(const char *path, size_t limit, cg_text *contents) {
    FILE *file = fopen(path, "rb");
    if (!file) return CG_FAIL(CLGEMM_FILE_ERROR, "cannot open %s: %s", path, strerror(errno));
    char block[16384];
    size_t total = 0;
    for (size_t got = sizeof block; got == sizeof block && total <= limit; total += got) {
        got = fread(block, 1, sizeof block, file);
        cg_text_append(contents, block, got);
    }
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error) return CG_FAIL(CLGEMM_FILE_ERROR, "cannot read %s: %s", path, strerror(error));
    if (total > limit) return CG_INVALID("%s is larger than the limit of %zu bytes", path, limit);
    return cg_text_status(contents);
}

clgemm_status cg_file_read_text(const char *path, cg_text *contents) {
    CG_TRY(cg_file_read(path, TEXT_FILE_LIMIT, contents));
    if (strlen(cg_text_string(contents)) == contents->length) return CLGEMM_SUCCESS;
    return CG_INVALID("%s holds zero bytes, as UTF-16 does; save it as UTF-8 text", path);
}

bool cg_file_replace(const char *path, const char *bytes, size_t length) {
    cg_text aside = {0};
    cg_text_format(&aside, "%s.%016" PRIx64 ".part", path, cg_unique_number());
    FILE *file = aside.failed ? NULL : fopen(aside.data, "wb");
    bool done = false;
    if (file) {
        done = fwrite(bytes, 1, length, file) == length;
        done = fclose(file) == 0 && done && move_over(aside.data, path);
        if (!done) remove(aside.data);
    }
    cg_text_free(&aside);
    return done;
}

bool cg_folder_make_private(const char *path) {
    cg_text parent = {0};
    for (const char *at = path; *at; at++) {
        if (*at == '/' && parent.data && !parent.failed) make_folder(parent.data);
        cg_text_append(&parent, at, 1);
    }
    cg_text_free(&parent);
    make_folder(path);
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode) && is_private(&info);
}

static bool user_folder(const char *variable, const char *under_home, cg_text *path) {
    const char *folder = getenv(variable);
    const char *home = getenv("HOME");
    if (folder && *folder)
        cg_text_add(path, folder);
    else if (home && *home)
        cg_text_format(path, "%s/%s", home, under_home);
    else
        return false;
    return true;
}

bool cg_user_cache_folder(cg_text *path) { return user_folder(CACHE_VARIABLE, ".cache", path); }

bool cg_user_config_folder(cg_text *path) { return user_folder(CONFIG_VARIABLE, ".config", path); }

uint64_t cg_unique_number(void) {
    static atomic_uint_fast64_t calls;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t moment = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    uint64_t mixed = moment + (process_number() << 40) + (atomic_fetch_add(&calls, 1) << 20);
    return mixed * 0x9E3779B97F4A7C15U; // spreads neighbours over the whole range
}
