#define _XOPEN_SOURCE 700 // for realpath()
#include "common/files.h"

#include "common/signals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define SEPARATORS "/\\"
static char *target_of(const char *path) { return _fullpath(NULL, path, 0); }
static int make_folder(const char *path) { return mkdir(path); }
static int move_over(const char *from, const char *to) {
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : EACCES;
}
// Windows has no stat() for devices and pipes, such as NUL. Their full paths tell them apart.
static bool look_up(const char *path, struct stat *found) {
    static const char devices[] = "\\\\.\\";
    char *full = target_of(path);
    bool is_device = full && strncmp(full, devices, strlen(devices)) == 0;
    free(full);
    *found = (struct stat){.st_mode = S_IFCHR};
    return is_device || stat(path, found) == 0;
}
// Nor does it number files.
static bool is_one_node(const char *path, const char *other) {
    char *a = target_of(path);
    char *b = target_of(other);
    bool is_same = a && b && _stricmp(a, b) == 0;
    free(a);
    free(b);
    return is_same;
}
#else
#define SEPARATORS "/"
// The file behind any links, or NULL. The caller frees it.
static char *target_of(const char *path) { return realpath(path, NULL); }
static int make_folder(const char *path) { return mkdir(path, S_IRWXU); }
static int move_over(const char *from, const char *to) { return rename(from, to) == 0 ? 0 : errno; }
static bool look_up(const char *path, struct stat *found) { return stat(path, found) == 0; }
static bool is_one_node(const char *path, const char *other) {
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
#endif

enum { MOST_TEXT_BYTES = 16 << 20, MOST_PIPED_BYTES = 1 << 30, BYTES_AT_ONCE = 4 << 20 };

static tool_status read_within(const char *path, size_t limit, tool_text *text) {
    FILE *file = fopen(path, "rb");
    if (!file) return TOOL_FAIL("cannot read %s: %s", path, strerror(errno));
    char chunk[65536];
    do tool_text_append(text, chunk, fread(chunk, 1, sizeof chunk, file));
    while (!text->failed && text->length <= limit && !feof(file) && !ferror(file));
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error) return TOOL_FAIL("cannot read %s: %s", path, strerror(error));
    if (text->length > limit)
        return TOOL_FAIL("%s holds more than the limit of %zu MiB", path, limit >> 20);
    return text->failed ? TOOL_FAIL("%s does not fit in memory", path) : TOOL_OK;
}

tool_status tool_read_file(const char *path, tool_text *text) {
    static const char mark[] = "\xEF\xBB\xBF";
    TOOL_TRY(read_within(path, MOST_TEXT_BYTES, text));
    if (strlen(text->data) != text->length)
        return TOOL_MISUSE("%s holds zero bytes; save it as UTF-8 text, not UTF-16", path);
    if (strncmp(text->data, mark, strlen(mark)) != 0) return TOOL_OK;
    text->length -= strlen(mark);
    memmove(text->data, text->data + strlen(mark), text->length + 1);
    return TOOL_OK;
}

tool_status tool_read_large_file(const char *path, tool_text *text) {
    struct stat found;
    bool has_end = look_up(path, &found) && S_ISREG(found.st_mode);
    return read_within(path, has_end ? SIZE_MAX : MOST_PIPED_BYTES, text);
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

// Writes beside `path`, and renames if `replaces`. `old` describes what is there, or is NULL.
static int write_aside(const char *path, const struct stat *old, const void *bytes, size_t count,
                       bool replaces) {
    tool_text aside = {0};
    tool_text_format(&aside, "%s.%ld.tmp", path, (long)getpid());
    int error = aside.failed ? ENOMEM : EINTR;
    while (error == EINTR) { // a signal that did not end the program must not cost it the file
        tool_hold_signals();
        error = write_and_close(fopen(aside.data, "wb"), bytes, count);
        if (!error && old) chmod(aside.data, old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
        if (!error && replaces) error = move_over(aside.data, path);
        if (error || !replaces) remove(aside.data);
        tool_release_signals();
    }
    tool_text_free(&aside);
    return error;
}

// A pipe or a device is written to. A link keeps its place, and its target is replaced.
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

void tool_make_parents(const char *path) {
    tool_text parent = {0};
    for (; *path; path++) {
        if (strchr(SEPARATORS, *path) && parent.data && !parent.failed) make_folder(parent.data);
        tool_text_append(&parent, path, 1);
    }
    tool_text_free(&parent);
}

// Gives the rest of the path.
static const char *split_off_folder(const char *path, tool_text *folder) {
    const char *name = path + strlen(path);
    while (name > path && !strchr(SEPARATORS, name[-1])) name--;
    tool_text_format(folder, "%.*s.", (int)(name - path), path);
    return name;
}

bool tool_is_same_file(const char *path, const char *other) {
    tool_text folders[2] = {0};
    const char *name = split_off_folder(path, &folders[0]);
    bool has_same_place = strcmp(name, split_off_folder(other, &folders[1])) == 0 &&
                          is_one_node(tool_text_string(&folders[0]), tool_text_string(&folders[1]));
    tool_text_free(&folders[0]);
    tool_text_free(&folders[1]);
    return has_same_place || is_one_node(path, other);
}

static const char *temporary_folder(void) {
    static const char *const variables[] = {"TMPDIR", "TEMP"};
    for (int i = 0; i < TOOL_COUNT(variables); i++) {
        const char *folder = getenv(variables[i]);
        if (folder && *folder) return folder;
    }
    return "/tmp";
}

static tool_status use_new_file(char *path, const tool_text *contents, tool_file_user use,
                                void *user) {
    int file = mkstemp(path);
    if (file < 0)
        return TOOL_FAIL("cannot make a file in %s: %s", temporary_folder(), strerror(errno));
    FILE *stream = fdopen(file, "wb");
    bool is_whole = stream && fputs(tool_text_string(contents), stream) >= 0;
    if ((stream ? fclose(stream) : close(file)) != 0) is_whole = false;
    tool_status status = is_whole ? use(path, user) : report_writing(path, errno);
    remove(path);
    return status;
}

tool_status tool_with_temporary(const tool_text *contents, tool_file_user use, void *user) {
    tool_text path = {0};
    tool_text_format(&path, "%s/clgemm-XXXXXX", temporary_folder());
    tool_hold_signals();
    tool_status status =
        path.failed ? TOOL_NO_MEMORY() : use_new_file(path.data, contents, use, user);
    tool_release_signals();
    tool_text_free(&path);
    return status;
}
