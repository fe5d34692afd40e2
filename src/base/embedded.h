// The files of cl/ and catalog/, which the build puts inside the library.
#ifndef CLGEMM_BASE_EMBEDDED_H
#define CLGEMM_BASE_EMBEDDED_H

#include <stddef.h>
#include <string.h>

typedef struct {
    const char *path; // from the top of the source tree
    const char *text;
} cg_embedded_file;

// Sorted by path, and ended by a NULL path.
extern const cg_embedded_file cg_embedded_files[];

static inline const char *cg_embedded_text(const char *path) {
    const cg_embedded_file *file = cg_embedded_files;
    while (file->path && strcmp(file->path, path) != 0) file++;
    return file->text;
}

#endif
