#define _XOPEN_SOURCE 700 // for realpath()
#include "common/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TEXT_BYTES = 16 << 20, MOST_PIPED_BYTES = 1 << 30 };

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
    bool has_end = stat(path, &found) == 0 && S_ISREG(found.st_mode);
    return read_within(path, has_end ? SIZE_MAX : MOST_PIPED_BYTES, text);
}

// Gives 0 or an errno.
static int write_bytes(const char *path, const void *bytes, size_t count) {
    FILE *file = fopen(path, "wb");
    if (!file) return errno;
    int error = fwrite(bytes, 1, count, file) == count ? 0 : errno;
    return fclose(file) != 0 && !error ? errno : error;
}

static void name_aside(const char *path, tool_text *aside) {
    tool_text_format(aside, "%s.%ld.tmp", path, (long)getpid());
}

// `old` describes the file that is to be replaced, or is NULL.
static int write_aside(const char *path, const struct stat *old, const void *bytes, size_t count) {
    tool_text aside = {0};
    name_aside(path, &aside);
    if (aside.failed) return ENOMEM;
    int error = write_bytes(aside.data, bytes, count);
    if (!error && old) chmod(aside.data, old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
#ifdef _WIN32
    if (!error) remove(path); // there, rename() does not replace
#endif
    if (!error && rename(aside.data, path) != 0) error = errno;
    if (error) remove(aside.data);
    tool_text_free(&aside);
    return error;
}

// The file behind any links, or NULL. The caller frees it.
static char *target_of(const char *path) {
#ifdef _WIN32
    return _fullpath(NULL, path, 0);
#else
    return realpath(path, NULL);
#endif
}

// A pipe or a device is written to. A link keeps its place, and its target is replaced.
static int write_over(const char *path, const struct stat *old, const void *bytes, size_t count) {
    if (!S_ISREG(old->st_mode)) return write_bytes(path, bytes, count);
    if (access(path, W_OK) != 0) return errno;
    char *target = target_of(path);
    int error = write_aside(target ? target : path, old, bytes, count);
    free(target);
    return error;
}

tool_status tool_write_file(const char *path, const void *bytes, size_t count) {
    struct stat old;
    int error = stat(path, &old) == 0 ? write_over(path, &old, bytes, count)
                                      : write_aside(path, NULL, bytes, count);
    return error ? TOOL_FAIL("cannot write %s: %s", path, strerror(error)) : TOOL_OK;
}

// Makes and removes the file that write_aside() would. Gives 0 or an errno.
static int try_aside(const char *path) {
    char *target = target_of(path);
    tool_text aside = {0};
    name_aside(target ? target : path, &aside);
    int error = aside.failed ? ENOMEM : write_bytes(aside.data, "", 0);
    if (!error) remove(aside.data);
    tool_text_free(&aside);
    free(target);
    return error;
}

tool_status tool_require_writable(const char *path) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int error = exists && access(path, W_OK) != 0 ? errno : 0;
    if (exists && S_ISDIR(old.st_mode)) error = EISDIR;
    if (!error && (!exists || S_ISREG(old.st_mode))) error = try_aside(path);
    return error ? TOOL_FAIL("cannot write %s: %s", path, strerror(error)) : TOOL_OK;
}

static bool is_one_node(const char *path, const char *other) {
    struct stat a;
    struct stat b;
    if (stat(path, &a) != 0 || stat(other, &b) != 0) return false;
    return a.st_ino ? a.st_dev == b.st_dev && a.st_ino == b.st_ino : strcmp(path, other) == 0;
}

// Gives the rest of the path.
static const char *split_off_folder(const char *path, tool_text *folder) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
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

tool_status tool_write_temporary(const tool_text *contents, tool_text *path) {
    tool_text_format(path, "%s/clgemm-XXXXXX", temporary_folder());
    if (path->failed) return TOOL_NO_MEMORY();
    int file = mkstemp(path->data);
    if (file < 0) {
        tool_text_free(path);
        return TOOL_FAIL("cannot make a file in %s: %s", temporary_folder(), strerror(errno));
    }
    FILE *stream = fdopen(file, "wb");
    if (!stream) close(file);
    bool is_whole = stream && fwrite(tool_text_string(contents), 1, contents->length, stream) ==
                                  contents->length;
    if (stream && fclose(stream) == 0 && is_whole) return TOOL_OK;
    return TOOL_FAIL("cannot write %s: %s", path->data, strerror(errno));
}
