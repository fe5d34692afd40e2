#include "runtime/disk_cache.h"

#include "base/files.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ENTRY_BYTES = 64 << 20 };

// It follows the binary. The checksum covers the key too, so a renamed entry is not believed.
typedef struct {
    char magic[8];
    cg_hash checksum;
} trailer;

static trailer trailer_of(cg_hash key, const char *binary, size_t length) {
    return (trailer){"clgemm1", cg_hash_bytes(key, binary, length)};
}

static bool entry_path(const char *folder, cg_hash key, cg_text *path) {
    if (!folder[0] || !cg_folder_make_private(folder)) return false;
    cg_text_format(path, "%s/%016" PRIx64 "%016" PRIx64 ".bin", folder, key.high, key.low);
    return !path->failed;
}

bool cg_disk_load(const char *folder, cg_hash key, cg_text *binary) {
    cg_text path = {0};
    bool whole = entry_path(folder, key, &path) &&
                 cg_file_read(path.data, MAX_ENTRY_BYTES, binary) == CLGEMM_SUCCESS &&
                 binary->length > sizeof(trailer);
    cg_text_free(&path);
    if (!whole) return false;
    binary->length -= sizeof(trailer);
    trailer expected = trailer_of(key, binary->data, binary->length);
    whole = memcmp(binary->data + binary->length, &expected, sizeof expected) == 0;
    binary->data[binary->length] = '\0';
    return whole;
}

void cg_disk_store(const char *folder, cg_hash key, const cg_text *binary) {
    cg_text path = {0};
    cg_text entry = {0};
    trailer end = trailer_of(key, binary->data, binary->length);
    cg_text_append(&entry, binary->data, binary->length);
    cg_text_append(&entry, (const char *)&end, sizeof end);
    if (!entry.failed && entry_path(folder, key, &path))
        cg_file_replace(path.data, entry.data, entry.length);
    cg_text_free(&entry);
    cg_text_free(&path);
}
