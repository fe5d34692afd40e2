// Files and folders, and all that differs between operating systems about them. Paths are
// UTF-8 on Windows.
#ifndef CLGEMM_BASE_FILES_H
#define CLGEMM_BASE_FILES_H

#include "base/text.h"

enum { CG_TEXT_FILE_LIMIT = 16 << 20 };

#ifdef _WIN32
#define CG_PATH_SEPARATORS "/\\"
#else
#define CG_PATH_SEPARATORS "/"
#endif

// Each of the readers fills an empty `contents`, which the caller frees in any case.
// CLGEMM_INVALID means that the file or pipe holds more than `limit` bytes.
clgemm_status cg_file_read(const char *path, size_t limit, cg_text *contents);
// For a file that people edit, which must be ASCII or UTF-8. A byte-order mark is dropped.
clgemm_status cg_file_read_text(const char *path, cg_text *contents);
// For a plain file of at most `limit` bytes. False if another user could have written it.
bool cg_file_read_private(const char *path, size_t limit, cg_text *contents);
// Writes a private temporary file, whose name ends in ".part", and renames it to `path`. A reader
// therefore finds either the old file or the whole new one.
bool cg_file_replace(const char *path, const char *bytes, size_t length);
// Writes a private file, unless there is one of that name already.
bool cg_file_create(const char *path, const char *bytes, size_t length);
// Renames a file, and replaces any that has the new name. A failure sets errno.
bool cg_file_move(const char *from, const char *to);
// Sets the time of the last change to now.
void cg_file_touch(const char *path);
// Succeeds too if the file is already gone.
clgemm_status cg_file_remove(const char *path);

typedef enum { CG_FOLDER_PRIVATE, CG_FOLDER_MISSING, CG_FOLDER_SHARED } cg_folder_state;

// Private means that it is this user's, and that no other can write to it.
cg_folder_state cg_folder_state_of(const char *path);
// Each makes private folders, as far as that is possible: those that lead to `path`, and those and
// `path` itself.
void cg_folder_make_parents(const char *path);
void cg_folder_make_private(const char *path);

typedef struct {
    char name[64];
    int64_t bytes;
    int64_t changed; // nanoseconds since 1970
} cg_file_info;

// The plain files whose names are `wanted`, newest first. The caller frees `*files`.
clgemm_status cg_folder_list(const char *path, bool (*wanted)(const char *name),
                             cg_file_info **files, size_t *count);

#endif
