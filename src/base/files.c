#include "base/files.h"

#include "base/process.h"
#include "base/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include "base/wide.h"

#include <direct.h>
#include <sys/utime.h>

enum { OPEN_WARILY = 0 };
typedef _WDIR folder_reader;

static int open_file(const char *path, int flags) {
    return _wopen(cg_widen(path).text, flags | O_BINARY | O_NOINHERIT, S_IRUSR | S_IWUSR);
}
static int remove_file(const char *path) { return _wunlink(cg_widen(path).text); }
static void make_folder(const char *path) { _wmkdir(cg_widen(path).text); }
bool cg_file_move(const char *from, const char *to) {
    if (MoveFileExW(cg_widen(from).text, cg_widen(to).text, MOVEFILE_REPLACE_EXISTING)) return true;
    errno = EACCES;
    return false;
}
static bool look_up(const char *path, struct stat *info) {
    // Unlike _wstat(), this finds a folder whose path ends in a separator.
    WIN32_FILE_ATTRIBUTE_DATA found;
    if (!GetFileAttributesExW(cg_widen(path).text, GetFileExInfoStandard, &found)) return false;
    const int64_t ticks_a_second = 10000000;
    const int64_t seconds_before_1970 = 11644473600;
    FILETIME changed = found.ftLastWriteTime;
    int64_t ticks = (int64_t)changed.dwHighDateTime << 32 | changed.dwLowDateTime;
    *info = (struct stat){.st_mode =
                              found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG,
                          .st_size = (int64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
                          .st_mtime = ticks / ticks_a_second - seconds_before_1970};
    return true;
}
static folder_reader *open_folder(const char *path) { return _wopendir(cg_widen(path).text); }
static void close_folder(folder_reader *folder) { _wclosedir(folder); }
static bool next_name(folder_reader *folder, cg_text *name) {
    const struct _wdirent *item = _wreaddir(folder);
    if (item) cg_text_add_wide(name, item->d_name);
    return item != NULL;
}
// The user's profile folder passes its access list on to the folders inside it.
static bool is_private(const struct stat *info) { return info != NULL; }
static bool may_write(size_t length) { return length <= INT32_MAX; }
static int64_t nanoseconds_of(const struct stat *info) { return 0 * info->st_mtime; }
static void describe_error(int error, char *text, size_t bytes) { strerror_s(text, bytes, error); }
void cg_file_touch(const char *path) { _wutime(cg_widen(path).text, NULL); }
#else
#include <sys/resource.h>

// Follows no link, and does not wait for the other end of a pipe.
enum { OPEN_WARILY = O_NOFOLLOW | O_NONBLOCK };
typedef DIR folder_reader;

static int open_file(const char *path, int flags) {
    return open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
}
static int remove_file(const char *path) { return unlink(path); }
static void make_folder(const char *path) { mkdir(path, S_IRWXU); }
bool cg_file_move(const char *from, const char *to) { return rename(from, to) == 0; }
static bool look_up(const char *path, struct stat *info) { return stat(path, info) == 0; }
static folder_reader *open_folder(const char *path) { return opendir(path); }
static void close_folder(folder_reader *folder) { closedir(folder); }
static bool next_name(folder_reader *folder, cg_text *name) {
    const struct dirent *item = readdir(folder);
    if (item) cg_text_add(name, item->d_name);
    return item != NULL;
}
static bool is_private(const struct stat *info) {
    return info->st_uid == geteuid() && !(info->st_mode & (S_IWGRP | S_IWOTH));
}
// A write past the process's limit on file size would raise SIGXFSZ, which ends the process.
static bool may_write(size_t length) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && length <= limit.rlim_cur;
}
#ifdef __APPLE__
static int64_t nanoseconds_of(const struct stat *info) { return info->st_mtimensec; }
#else
static int64_t nanoseconds_of(const struct stat *info) { return info->st_mtim.tv_nsec; }
#endif
static void describe_error(int error, char *text, size_t bytes) {
    if (strerror_r(error, text, bytes) != 0) snprintf(text, bytes, "error %d", error);
}
void cg_file_touch(const char *path) { utimensat(AT_FDCWD, path, NULL, 0); }
#endif

static clgemm_status report_errno(const char *verb, const char *path) {
    char reason[128];
    describe_error(errno, reason, sizeof reason);
    return CG_FAIL(CLGEMM_FILE_ERROR, "cannot %s %s: %s", verb, path, reason);
}

static clgemm_status read_all(int file, const char *path, size_t limit, cg_text *contents) {
    char block[16384];
    for (size_t total = 0; total <= limit && !contents->failed;) {
        ssize_t got = read(file, block, sizeof block);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return report_errno("read", path);
        cg_text_append(contents, block, (size_t)got);
        if (got == 0) return cg_text_status(contents);
        total += (size_t)got;
    }
    CG_TRY(cg_text_status(contents));
    return CG_INVALID("%s is larger than the limit of %zu bytes", path, limit);
}

clgemm_status cg_file_read(const char *path, size_t limit, cg_text *contents) {
    int file = open_file(path, O_RDONLY);
    if (file < 0) return report_errno("read", path);
    clgemm_status status = read_all(file, path, limit, contents);
    close(file);
    return status;
}

clgemm_status cg_file_read_text(const char *path, cg_text *contents) {
    CG_TRY(cg_file_read(path, CG_TEXT_FILE_LIMIT, contents));
    if (strlen(contents->data) != contents->length)
        return CG_INVALID("%s holds zero bytes; save it as UTF-8 text, not UTF-16", path);
    cg_span body = cg_span_of(contents->data);
    memmove(contents->data, body.start, body.length + 1);
    contents->length = body.length;
    return CLGEMM_SUCCESS;
}

bool cg_file_read_private(const char *path, size_t limit, cg_text *contents) {
    int file = open_file(path, O_RDONLY | OPEN_WARILY);
    if (file < 0) return false;
    struct stat info;
    bool done = fstat(file, &info) == 0 && S_ISREG(info.st_mode) && is_private(&info) &&
                (uint64_t)info.st_size <= limit &&
                read_all(file, path, limit, contents) == CLGEMM_SUCCESS;
    close(file);
    return done;
}

static bool write_all(int file, const char *bytes, size_t length) {
    while (length) {
        ssize_t written = write(file, bytes, (unsigned)length);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return false;
        bytes += written;
        length -= (size_t)written;
    }
    return true;
}

bool cg_file_create(const char *path, const char *bytes, size_t length) {
    int file = may_write(length) ? open_file(path, O_WRONLY | O_CREAT | O_EXCL) : -1;
    if (file < 0) return false;
    bool done = write_all(file, bytes, length);
    done = close(file) == 0 && done;
    if (!done) remove_file(path);
    return done;
}

bool cg_file_replace(const char *path, const char *bytes, size_t length) {
    cg_text aside = {0};
    cg_text_format(&aside, "%s.%016" PRIx64 ".part", path, cg_unique_number());
    bool written = !aside.failed && cg_file_create(aside.data, bytes, length);
    bool done = written && cg_file_move(aside.data, path);
    if (written && !done) remove_file(aside.data);
    cg_text_free(&aside);
    return done;
}

clgemm_status cg_file_remove(const char *path) {
    return remove_file(path) == 0 || errno == ENOENT ? CLGEMM_SUCCESS
                                                     : report_errno("remove", path);
}

cg_folder_state cg_folder_state_of(const char *path) {
    struct stat info;
    if (!look_up(path, &info) || !S_ISDIR(info.st_mode)) return CG_FOLDER_MISSING;
    return is_private(&info) ? CG_FOLDER_PRIVATE : CG_FOLDER_SHARED;
}

void cg_folder_make_parents(const char *path) {
    cg_text parent = {0};
    for (const char *at = path; *at; at++) {
        if (strchr(CG_PATH_SEPARATORS, *at) && parent.data && !parent.failed)
            make_folder(parent.data);
        cg_text_append(&parent, at, 1);
    }
    cg_text_free(&parent);
}

void cg_folder_make_private(const char *path) {
    cg_folder_make_parents(path);
    make_folder(path);
}

// Appends the file's cg_file_info to `list`, unless another process has just removed it.
static void list_file(const char *folder, const char *name, cg_text *list) {
    cg_file_info file = {0};
    cg_text path = {0};
    struct stat info;
    cg_text_format(&path, "%s/%s", folder, name);
    list->failed |= path.failed;
    if (!path.failed && strlen(name) < sizeof file.name && look_up(path.data, &info) &&
        S_ISREG(info.st_mode)) {
        memcpy(file.name, name, strlen(name) + 1);
        file.bytes = info.st_size;
        file.changed = (int64_t)((uint64_t)info.st_mtime * 1000000000U) + nanoseconds_of(&info);
        cg_text_append(list, (const char *)&file, sizeof file);
    }
    cg_text_free(&path);
}

static int newest_first(const void *left, const void *right) {
    const cg_file_info *a = left;
    const cg_file_info *b = right;
    if (a->changed != b->changed) return a->changed > b->changed ? -1 : 1;
    return strcmp(a->name, b->name);
}

clgemm_status cg_folder_list(const char *path, bool (*wanted)(const char *name),
                             cg_file_info **files, size_t *count) {
    folder_reader *folder = open_folder(path);
    if (!folder) return report_errno("list", path);
    cg_text list = {0};
    for (cg_text name = {0}; next_name(folder, &name); cg_text_free(&name)) {
        list.failed |= name.failed;
        if (wanted(cg_text_string(&name))) list_file(path, name.data, &list);
    }
    close_folder(folder);
    if (list.failed) {
        cg_text_free(&list);
        return CG_NO_MEMORY();
    }
    *files = (void *)list.data;
    *count = list.length / sizeof **files;
    if (list.data) qsort(list.data, *count, sizeof **files, newest_first);
    return CLGEMM_SUCCESS;
}
