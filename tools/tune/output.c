#include "tune/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

tool_status require_writable(const char *path) {
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return S_ISDIR(found.st_mode) ? TOOL_FAIL("cannot write %s: it is a folder", path)
                                      : TOOL_OK;
    tool_text beside = {0};
    tool_text_format(&beside, "%s.%ld.tmp", path, (long)getpid());
    if (beside.failed) return TOOL_NO_MEMORY();
    FILE *file = fopen(beside.data, "wb");
    tool_status status = file ? TOOL_OK : TOOL_FAIL("cannot write %s: %s", path, strerror(errno));
    if (file) {
        fclose(file);
        remove(beside.data);
    }
    tool_text_free(&beside);
    return status;
}

bool is_same_file(const char *path, const char *other) {
    struct stat a;
    struct stat b;
    if (stat(path, &a) != 0 || stat(other, &b) != 0) return false;
    return a.st_ino ? a.st_dev == b.st_dev && a.st_ino == b.st_ino : strcmp(path, other) == 0;
}

tool_status read_text_file(const char *path, tool_text *text) {
    static const char mark[] = "\xEF\xBB\xBF";
    TOOL_TRY(tool_read_file(path, text));
    if (strlen(text->data) != text->length)
        return TOOL_MISUSE("%s holds zero bytes; save it as UTF-8 text, not UTF-16", path);
    if (strncmp(text->data, mark, strlen(mark)) != 0) return TOOL_OK;
    text->length -= strlen(mark);
    memmove(text->data, text->data + strlen(mark), text->length + 1);
    return TOOL_OK;
}

static const char *temporary_folder(void) {
    static const char *const variables[] = {"TMPDIR", "TEMP"};
    for (int i = 0; i < TOOL_COUNT(variables); i++) {
        const char *folder = getenv(variables[i]);
        if (folder && *folder) return folder;
    }
    return "/tmp";
}

tool_status write_temporary(const tool_text *contents, tool_text *path) {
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
