#include "base/marks.h"

#include "base/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include "base/wide.h"

// A file cannot be removed while a process has it open.
bool cg_mark_take_abandoned(const char *path) { return _wunlink(cg_widen(path).text) == 0; }

static int open_mark(const char *path) {
    return _wopen(cg_widen(path).text, O_WRONLY | O_CREAT | O_NOINHERIT, S_IRUSR | S_IWUSR);
}

static void close_mark(const cg_mark *mark) {
    close(mark->file);
    _wunlink(cg_widen(mark->path.data).text);
}
#else
#include <sys/file.h>

bool cg_mark_take_abandoned(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0) return false;
    // A process that is done removes the name before it lets go of the lock.
    struct stat info;
    bool is_abandoned = flock(file, LOCK_EX | LOCK_NB) == 0 && fstat(file, &info) == 0 &&
                        info.st_nlink > 0 && unlink(path) == 0;
    close(file);
    return is_abandoned;
}

// The file is locked before it gets its name, so nobody finds it unlocked.
static int open_mark(const char *path) {
    cg_text aside = {0};
    cg_text_format(&aside, "%s.%016" PRIx64 ".part", path, cg_unique_number());
    int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    int file = aside.failed ? -1 : open(aside.data, flags, S_IRUSR | S_IWUSR);
    if (file >= 0 && (flock(file, LOCK_EX | LOCK_NB) != 0 || rename(aside.data, path) != 0)) {
        unlink(aside.data);
        close(file);
        file = -1;
    }
    cg_text_free(&aside);
    return file;
}

static void close_mark(const cg_mark *mark) {
    unlink(mark->path.data);
    close(mark->file);
}
#endif

void cg_mark_set(const char *path, cg_mark *mark) {
    *mark = (cg_mark){.file = -1};
    cg_text_add(&mark->path, path);
    if (!mark->path.failed) mark->file = open_mark(path);
}

void cg_mark_remove(cg_mark *mark) {
    if (mark->file >= 0) close_mark(mark);
    cg_text_free(&mark->path);
    mark->file = -1;
}
