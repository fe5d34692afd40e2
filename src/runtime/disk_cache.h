// Program binaries on disk. Trouble here is never an error: the program is built again.
#ifndef CLGEMM_RUNTIME_DISK_CACHE_H
#define CLGEMM_RUNTIME_DISK_CACHE_H

#include "base/text.h"
#include "runtime/hash.h"

// True only for an entry that is whole and unchanged, since damaged bytes can crash a driver.
bool cg_disk_load(const char *folder, cg_hash key, cg_text *binary);
void cg_disk_store(const char *folder, cg_hash key, const cg_text *binary);

#endif
