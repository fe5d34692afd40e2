// Files and folders, and all that differs between operating systems about them.
#ifndef CLGEMM_BASE_FILES_H
#define CLGEMM_BASE_FILES_H

#include "base/text.h"

// Appends a file of at most `limit` bytes to `contents`.
clgemm_status cg_file_read(const char *path, size_t limit, cg_text *contents);
// The same for a file that people edit, which must be ASCII or UTF-8.
clgemm_status cg_file_read_text(const char *path, cg_text *contents);
// Writes aside and renames, so that a reader finds the old file or the whole new one.
bool cg_file_replace(const char *path, const char *bytes, size_t length);
// Makes the folder and its parents. False unless it then exists and only this user can write to it.
bool cg_folder_make_private(const char *path);
// Each appends a folder of this user's, and is false if there is none.
bool cg_user_cache_folder(cg_text *path);
bool cg_user_config_folder(cg_text *path);
// Differs from call to call, and between processes.
uint64_t cg_unique_number(void);

#endif
