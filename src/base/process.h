// What the library learns from the process around it.
#ifndef CLGEMM_BASE_PROCESS_H
#define CLGEMM_BASE_PROCESS_H

#include "base/text.h"

// An environment variable. NULL if it is unset or empty, and in a set-user-ID program.
const char *cg_variable(const char *name);
// Appends such a variable as a path, which is UTF-8 on Windows. False if there is none.
bool cg_path_variable(const char *name, cg_text *path);
// Appends this user's folder for caches. False if there is none.
bool cg_user_cache_folder(cg_text *path);
// Appends the path of the catalog's overlay: the one that CLGEMM_CATALOG names, which gives true,
// or else the one in this user's configuration folder, if there is such a folder.
bool cg_overlay_path(cg_text *path);
// Nanoseconds since 1970.
int64_t cg_now(void);
// Differs from call to call, and between processes.
uint64_t cg_unique_number(void);

#endif
