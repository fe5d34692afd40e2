// The shared objects that a process has loaded, on ELF systems. It needs _GNU_SOURCE.
#ifndef COMPAT_LOADED_H
#define COMPAT_LOADED_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    int skipped;
    char path[PATH_MAX];
} cb_loaded;

// The loader's lock is held during this callback, so the object is opened afterwards.
static inline int cb_copy_path(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    cb_loaded *wanted = data;
    if (wanted->skipped-- > 0) return 0;
    (void)snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name);
    return 1;
}

// The program itself has index 0. False past the last object.
static inline bool cb_find_loaded(int index, cb_loaded *object) {
    object->skipped = index;
    return dl_iterate_phdr(cb_copy_path, object) != 0;
}

#endif
