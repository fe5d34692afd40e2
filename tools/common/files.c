#define _XOPEN_SOURCE 700 // for realpath()
#include "common/files.h"

#include "base/files.h"
#include "base/process.h"
#include "common/signals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define TEMPORARY_VARIABLE "TEMP"
static char *target_of(const char *path) { return _fullpath(NULL, path, 0); }
// Windows has no stat() for devices and pipes, such as NUL. Their full paths tell them apart.
static bool look_up(const char *path, struct stat *found) {
    static const char devices[] = "\\\\.\\";
    char *full = target_of(path);
    bool is_device = full && strncmp(full, devices, strlen(devices)) == 0;
    free(full);
    *found = (struct stat){.st_mode = S_IFCHR};
    return is_device || stat(path, found) == 0;
}
// Windows' stat() gives no inode numbers, so full paths are compared.
static bool is_one_node(const char *path, const char *other) {
    char *a = target_of(path);
    char *b = target_of(other);
    bool is_same = a && b && _stricmp(a, b) == 0;
    free(a);
    free(b);
    return is_same;
}
#else
#define TEMPORARY_VARIABLE "TMPDIR"
// The file behind any links, or NULL. The caller frees it.
static char *target_of(const char *path) { return realpath(path, NULL); }
static bool look_up(const char *path, struct stat *found) { return stat(path, found) == 0; }
static bool is_one_node(const char *path, const char *other) {
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
#endif

enum { MOST_PIPED_BYTES = 1 << 30, BYTES_AT_ONCE = 4 << 20 };

static tool_status report_reading(const char *path, clgemm_status status, const cg_text *text,
                                  size_t limit) {
    if (status == CLGEMM_SUCCESS) return TOOL_OK;
    if (text->length > limit)
        return TOOL_FAIL("%s holds more than the limit of %zu MiB", path, limit >> 20);
    if (text->failed) return TOOL_FAIL("%s does not fit in memory", path);
    return status == CLGEMM_INVALID ? TOOL_USAGE : TOOL_FAILED;
}

tool_status tool_read_file(const char *path, cg_text *text) {
    return report_reading(path, cg_file_read_text(path, text), text, CG_TEXT_FILE_LIMIT);
}

tool_status tool_read_large_file(const char *path, cg_text *text) {
    struct stat found;
    bool has_end = look_up(path, &found) && S_ISREG(found.st_mode);
    size_t limit = has_end ? SIZE_MAX : MOST_PIPED_BYTES;
    return report_reading(path, cg_file_read(path, limit, text), text, limit);
}

// Closes the file. Gives 0 or an errno, which is EINTR once a held signal has come.
static int write_and_close(FILE *file, const char *bytes, size_t count) {
    if (!file) return errno;
    int error = 0;
    for (size_t done = 0; done < count && !error; done += BYTES_AT_ONCE) {
        size_t part = count - done < BYTES_AT_ONCE ? count - done : BYTES_AT_ONCE;
        if (fwrite(bytes + done, 1, part, file) != part)
            error = errno;
        else if (tool_signal_is_waiting())
            error = EINTR;
    }
    return fclose(file) != 0 && !error ? errno : error;
}

// Writes a temporary file beside `path`. If `replaces`, it is renamed to `path`; otherwise this is
// a trial, and it is removed. `old` describes the file at `path`, or is NULL if there is none.
static int write_aside(const char *path, const struct stat *old, const void *bytes, size_t count,
                       bool replaces) {
    cg_text aside = {0};
    cg_text_format(&aside, "%s.%ld.tmp", path, (long)getpid());
    int error = aside.failed ? ENOMEM : EINTR;
    while (error == EINTR) { // if the program survived the signal, write the file again
        tool_hold_signals();
        error = write_and_close(fopen(aside.data, "wb"), bytes, count);
        if (!error && old) chmod(aside.data, old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
        if (!error && replaces && !cg_file_move(aside.data, path)) error = errno;
        if (error || !replaces) remove(aside.data);
        tool_release_signals();
    }
    cg_text_free(&aside);
    return error;
}

// A pipe or a device is written to directly. For a symbolic link, the file behind it is replaced.
static int write_file(const char *path, const void *bytes, size_t count, bool replaces) {
    struct stat old;
    if (!look_up(path, &old)) return write_aside(path, NULL, bytes, count, replaces);
    if (S_ISDIR(old.st_mode)) return EISDIR;
    if (access(path, W_OK) != 0 && errno == EACCES) return EACCES;
    if (!S_ISREG(old.st_mode))
        return replaces ? write_and_close(fopen(path, "wb"), bytes, count) : 0;
    char *target = target_of(path);
    int error = write_aside(target ? target : path, &old, bytes, count, replaces);
    free(target);
    return error;
}

static tool_status report_writing(const char *path, int error) {
    return error ? TOOL_FAIL("cannot write %s: %s", path, strerror(error)) : TOOL_OK;
}

tool_status tool_write_file(const char *path, const void *bytes, size_t count) {
    return report_writing(path, write_file(path, bytes, count, true));
}

tool_status tool_require_writable(const char *path) {
    return report_writing(path, write_file(path, "", 0, false));
}

// Writes a path to the folder, and gives the file's name.
static const char *split_off_folder(const char *path, cg_text *folder) {
    const char *name = path + strlen(path);
    while (name > path && !strchr(CG_PATH_SEPARATORS, name[-1])) name--;
    cg_text_format(folder, "%.*s.", (int)(name - path), path);
    return name;
}

bool tool_is_same_file(const char *path, const char *other) {
    cg_text folders[2] = {0};
    const char *name = split_off_folder(path, &folders[0]);
    bool has_same_place = strcmp(name, split_off_folder(other, &folders[1])) == 0 &&
                          is_one_node(cg_text_string(&folders[0]), cg_text_string(&folders[1]));
    cg_text_free(&folders[0]);
    cg_text_free(&folders[1]);
    return has_same_place || is_one_node(path, other);
}

static const char *temporary_folder(void) {
    const char *folder = cg_variable(TEMPORARY_VARIABLE);
    return folder ? folder : P_tmpdir;
}

static tool_status use_new_file(char *path, const cg_text *contents, tool_file_user use,
                                void *user) {
    int file = mkstemp(path);
    if (file < 0)
        return TOOL_FAIL("cannot make a file in %s: %s", temporary_folder(), strerror(errno));
    FILE *stream = fdopen(file, "wb");
    bool is_whole = stream && fputs(cg_text_string(contents), stream) >= 0;
    if ((stream ? fclose(stream) : close(file)) != 0) is_whole = false;
    tool_status status = is_whole ? use(path, user) : report_writing(path, errno);
    remove(path);
    return status;
}

tool_status tool_with_temporary(const cg_text *contents, tool_file_user use, void *user) {
    cg_text path = {0};
    cg_text_format(&path, "%s/clgemm-XXXXXX", temporary_folder());
    tool_hold_signals();
    tool_status status =
        path.failed ? TOOL_NO_MEMORY() : use_new_file(path.data, contents, use, user);
    tool_release_signals();
    cg_text_free(&path);
    return status;
}
