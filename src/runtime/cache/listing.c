// The public view of the binary cache. It needs no device.
#include "runtime/cache/disk_cache.h"

#include <stdlib.h>

typedef struct {
    cg_disk_note note;
    bool is_whole;
} content;

struct clgemm_cache_listing {
    cg_disk disk;
    const char *disuse; // a literal
    size_t count;
    cg_file_info *files;
    content *contents;
};

static const char *reason_for_disuse(const cg_disk *disk) {
    if (!disk->folder.length) return "it is turned off, or the user has no home folder";
    if (cg_folder_state_of(disk->folder.data) == CG_FOLDER_SHARED)
        return "another user owns its folder or can write to it";
    return NULL;
}

static clgemm_status fill(const clgemm_options *options, clgemm_cache_listing *listing) {
    CG_TRY(cg_disk_configure(options, &listing->disk));
    listing->disuse = reason_for_disuse(&listing->disk);
    CG_TRY(cg_disk_list(&listing->disk, &listing->files, &listing->count));
    listing->contents = calloc(listing->count + 1, sizeof *listing->contents);
    if (!listing->contents) return CG_NO_MEMORY();
    for (size_t i = 0; i < listing->count; i++) {
        cg_disk_entry entry = {0};
        bool is_whole = cg_disk_read(&listing->disk, listing->files[i].name, &entry);
        listing->contents[i] = (content){entry.note, is_whole};
        clgemm_status status = cg_text_status(&entry.binary);
        cg_text_free(&entry.binary);
        CG_TRY(status);
    }
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_cache_listing_create(const clgemm_options *options,
                                          clgemm_cache_listing **listing) {
    CG_REQUIRE(listing);
    clgemm_cache_listing *made = calloc(1, sizeof *made);
    clgemm_status status = made ? fill(options, made) : CG_NO_MEMORY();
    if (status == CLGEMM_SUCCESS)
        *listing = made;
    else
        clgemm_cache_listing_destroy(made);
    return status;
}

void clgemm_cache_listing_destroy(clgemm_cache_listing *listing) {
    if (!listing) return;
    cg_text_free(&listing->disk.folder);
    free(listing->files);
    free(listing->contents);
    free(listing);
}

clgemm_status clgemm_cache_listing_get_folder(const clgemm_cache_listing *listing,
                                              const char **path, size_t *limit,
                                              const char **disuse) {
    CG_REQUIRE(listing);
    if (path) *path = cg_text_string(&listing->disk.folder);
    if (limit)
        *limit = (uint64_t)listing->disk.limit > SIZE_MAX ? SIZE_MAX : (size_t)listing->disk.limit;
    if (disuse) *disuse = listing->disuse;
    return CLGEMM_SUCCESS;
}

int clgemm_cache_listing_count(const clgemm_cache_listing *listing) {
    return listing ? (int)listing->count : 0;
}

static clgemm_status check_index(const clgemm_cache_listing *listing, int index) {
    CG_REQUIRE(listing);
    if (index >= 0 && (size_t)index < listing->count) return CLGEMM_SUCCESS;
    return CG_INVALID("there is no entry %d among the cache's %zu", index, listing->count);
}

clgemm_status clgemm_cache_listing_get_file(const clgemm_cache_listing *listing, int index,
                                            const char **name, size_t *bytes, int64_t *last_use) {
    CG_TRY(check_index(listing, index));
    const cg_file_info *file = &listing->files[index];
    if (name) *name = file->name;
    if (bytes) *bytes = (size_t)file->bytes;
    if (last_use) *last_use = file->changed / 1000000000;
    return CLGEMM_SUCCESS;
}

static clgemm_cache_state state_of(const content *held) {
    if (!held->is_whole) return CLGEMM_CACHE_DAMAGED;
    if (held->note.record.verdict == CG_UNCHECKED) return CLGEMM_CACHE_BUILT;
    return held->note.record.verdict == CG_PASSED ? CLGEMM_CACHE_PASSED : CLGEMM_CACHE_FAILED;
}

clgemm_status clgemm_cache_listing_get_program(const clgemm_cache_listing *listing, int index,
                                               const char **device, const char **kernel,
                                               clgemm_cache_state *state) {
    CG_TRY(check_index(listing, index));
    const content *held = &listing->contents[index];
    if (device) *device = held->note.device;
    if (kernel) *kernel = held->note.kernel;
    if (state) *state = state_of(held);
    return CLGEMM_SUCCESS;
}

static clgemm_status remove_all(const cg_disk *disk) {
    if (disk->folder.length && reason_for_disuse(disk))
        return CG_FAIL(CLGEMM_FILE_ERROR, "the cache in %s is left alone: %s", disk->folder.data,
                       reason_for_disuse(disk));
    cg_file_info *files = NULL;
    size_t count = 0;
    clgemm_status status = cg_disk_list(disk, &files, &count);
    for (size_t i = 0; status == CLGEMM_SUCCESS && i < count; i++)
        status = cg_disk_remove(disk, files[i].name);
    free(files);
    return status;
}

clgemm_status clgemm_cache_clear(const clgemm_options *options) {
    cg_disk disk = {0};
    clgemm_status status = cg_disk_configure(options, &disk);
    if (status == CLGEMM_SUCCESS) status = remove_all(&disk);
    cg_text_free(&disk.folder);
    return status;
}
