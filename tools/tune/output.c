#include "tune/output.h"

#include "common/files.h"

#include <errno.h>
#include <stdio.h>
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
