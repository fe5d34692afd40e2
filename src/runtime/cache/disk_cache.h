// Program binaries on disk. Trouble here is never an error: the program is built again.
#ifndef CLGEMM_RUNTIME_CACHE_DISK_CACHE_H
#define CLGEMM_RUNTIME_CACHE_DISK_CACHE_H

#include "base/files.h"
#include "base/marks.h"
#include "runtime/cache/hash.h"
#include "runtime/cache/record.h"

typedef struct {
    cg_text folder; // empty for no cache
    int64_t limit;  // bytes
} cg_disk;

// What is kept beside a binary. It has no padding, and goes to disk as it is.
typedef struct {
    char device[128], kernel[128]; // for people to read
    cg_record record;
} cg_disk_note;

typedef struct {
    cg_text binary; // empty if the build failed
    cg_disk_note note;
} cg_disk_entry;

// From `options`, which may be NULL, and the environment. Free the folder whatever the status.
clgemm_status cg_disk_configure(const clgemm_options *options, cg_disk *disk);

// True only for an entry that is whole and unchanged, since damaged bytes can crash a driver. Free
// the binary either way.
bool cg_disk_load(const cg_disk *disk, cg_hash key, cg_disk_entry *entry);
// Makes the folder. False if nothing can be stored in it.
bool cg_disk_prepare(const cg_disk *disk);
// After storing, drops the least recently used entries that exceed the limit.
void cg_disk_store(const cg_disk *disk, cg_hash key, const cg_disk_entry *entry);

// A pinned entry is never replaced or evicted, so all processes read the one that was written
// first. Loading removes a damaged one.
bool cg_disk_load_pinned(const cg_disk *disk, cg_hash key, cg_disk_entry *entry);
void cg_disk_pin(const cg_disk *disk, cg_hash key, const cg_disk_entry *entry);

// Leaves a mark on disk during work that may crash the process. The verdict, CG_DIED_BUILDING or
// CG_DIED_RUNNING, applies if the mark is later found abandoned.
void cg_disk_mark(const cg_disk *disk, cg_hash key, cg_verdict risk, cg_mark *mark);
// Whether a process did end with that mark set. Only one caller is told.
bool cg_disk_take_abandoned(const cg_disk *disk, cg_hash key, cg_verdict risk);

// The cache's files, most recently used first. Other files in the folder are never touched.
clgemm_status cg_disk_list(const cg_disk *disk, cg_file_info **files, size_t *count);
// As cg_disk_load(), for a listed file; it does not count as a use.
bool cg_disk_read(const cg_disk *disk, const char *name, cg_disk_entry *entry);
clgemm_status cg_disk_remove(const cg_disk *disk, const char *name);

// Converts between an entry and the bytes of its file. Decoding takes those from `entry->binary`,
// and leaves only the program's binary there.
void cg_disk_encode(cg_hash key, const cg_disk_entry *entry, cg_text *bytes);
bool cg_disk_decode(cg_hash key, cg_disk_entry *entry);

#endif
