#include "runtime/cache/disk_cache.h"

#include "base/integers.h"
#include "base/process.h"
#include "runtime/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRY_BYTES = 64 << 20, DEFAULT_MEBIBYTES = 256, KEY_DIGITS = 32 };

// No writer takes this long, so one that left an older ".part" file was killed.
static const int64_t abandoned_after_ns = (int64_t)600 * 1000000000;
static const char magic[8] = "clgemm5";
// The file name endings of entries, and of the marks that a build and a self-check leave.
static const char binary_suffix[] = ".bin", pinned_suffix[] = ".pin";
static const char building_suffix[] = ".cmp", running_suffix[] = ".run";
static const char hex_digits[] = "0123456789abcdef";

// This is stored after the binary. The checksum covers the key too, so a renamed entry is rejected.
typedef struct {
    cg_disk_note note;
    char magic[sizeof magic];
    cg_hash checksum;
} trailer;

typedef struct {
    char text[KEY_DIGITS + sizeof binary_suffix];
} entry_name;

clgemm_status cg_disk_configure(const clgemm_options *options, cg_disk *disk) {
    if (!options) options = &cg_default_options;
    if (options->cache_dir.data)
        cg_text_add(&disk->folder, options->cache_dir.data);
    else if (!cg_path_variable("CLGEMM_CACHE_DIR", &disk->folder) &&
             cg_user_cache_folder(&disk->folder))
        cg_text_add(&disk->folder, "/clgemm");
    int64_t mebibytes = DEFAULT_MEBIBYTES;
    const char *limit = cg_variable("CLGEMM_CACHE_MIB");
    if (limit && options->cache_limit < 0)
        CG_TRY(cg_parse_integer(cg_span_of(limit), "CLGEMM_CACHE_MIB", 0, INT32_MAX, &mebibytes));
    disk->limit = options->cache_limit < 0 ? mebibytes << 20 : options->cache_limit;
    return cg_text_status(&disk->folder);
}

static cg_hash checksum_of(cg_hash key, const char *binary, size_t length, const trailer *end) {
    return cg_hash_bytes(cg_hash_bytes(key, binary, length), end, offsetof(trailer, checksum));
}

void cg_disk_encode(cg_hash key, const cg_disk_entry *entry, cg_text *bytes) {
    trailer end = {.note = entry->note};
    memcpy(end.magic, magic, sizeof magic);
    end.checksum = checksum_of(key, entry->binary.data, entry->binary.length, &end);
    if (entry->binary.length) cg_text_append(bytes, entry->binary.data, entry->binary.length);
    cg_text_append(bytes, (const char *)&end, sizeof end);
}

bool cg_disk_decode(cg_hash key, cg_disk_entry *entry) {
    cg_text *binary = &entry->binary;
    trailer end;
    if (binary->length < sizeof end) return false;
    size_t length = binary->length - sizeof end;
    memcpy(&end, binary->data + length, sizeof end);
    if (memcmp(end.magic, magic, sizeof magic) != 0 ||
        !cg_same_hash(end.checksum, checksum_of(key, binary->data, length, &end)) ||
        end.note.record.verdict < CG_UNCHECKED || end.note.record.verdict > CG_FAILED)
        return false;
    binary->length = length;
    binary->data[length] = '\0';
    entry->note = end.note;
    entry->note.device[sizeof end.note.device - 1] = '\0';
    entry->note.kernel[sizeof end.note.kernel - 1] = '\0';
    entry->note.record.reason[sizeof end.note.record.reason - 1] = '\0';
    return true;
}

static entry_name name_of(cg_hash key, const char *suffix) {
    entry_name name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64 "%s", key.high, key.low,
             suffix);
    return name;
}

static cg_hash key_of(const char *name) {
    cg_hash key = {0, 0};
    for (int i = 0; i < KEY_DIGITS; i++) {
        uint64_t *half = i < KEY_DIGITS / 2 ? &key.high : &key.low;
        *half = *half << 4 | (uint64_t)(name[i] - (name[i] >= 'a' ? 'a' - 10 : '0'));
    }
    return key;
}

static bool is_ours(const char *name) {
    if (strspn(name, hex_digits) != KEY_DIGITS) return false;
    name += KEY_DIGITS;
    size_t length = sizeof binary_suffix - 1;
    if (strncmp(name, binary_suffix, length) != 0 && strncmp(name, building_suffix, length) != 0 &&
        strncmp(name, running_suffix, length) != 0 && strncmp(name, pinned_suffix, length) != 0)
        return false;
    name += length;
    return !*name || (*name == '.' && strspn(name + 1, hex_digits) == 16 &&
                      strcmp(name + 1 + 16, ".part") == 0);
}

static bool is_usable(const cg_disk *disk) {
    return disk->folder.length && cg_folder_state_of(disk->folder.data) == CG_FOLDER_PRIVATE;
}

static bool path_of(const cg_disk *disk, const char *name, cg_text *path) {
    cg_text_format(path, "%s/%s", disk->folder.data, name);
    return !path->failed;
}

static bool read_entry(const cg_disk *disk, const char *name, bool is_use, cg_disk_entry *entry) {
    cg_text path = {0};
    bool whole = path_of(disk, name, &path) &&
                 cg_file_read_private(path.data, MAX_ENTRY_BYTES, &entry->binary) &&
                 cg_disk_decode(key_of(name), entry);
    if (whole && is_use) cg_file_touch(path.data);
    cg_text_free(&path);
    return whole;
}

bool cg_disk_read(const cg_disk *disk, const char *name, cg_disk_entry *entry) {
    return read_entry(disk, name, false, entry);
}

bool cg_disk_load(const cg_disk *disk, cg_hash key, cg_disk_entry *entry) {
    entry_name name = name_of(key, binary_suffix);
    return is_usable(disk) && read_entry(disk, name.text, true, entry);
}

clgemm_status cg_disk_list(const cg_disk *disk, cg_file_info **files, size_t *count) {
    *files = NULL;
    *count = 0;
    return is_usable(disk) ? cg_folder_list(disk->folder.data, is_ours, files, count)
                           : CLGEMM_SUCCESS;
}

clgemm_status cg_disk_remove(const cg_disk *disk, const char *name) {
    cg_text path = {0};
    clgemm_status status = path_of(disk, name, &path) ? cg_file_remove(path.data) : CG_NO_MEMORY();
    cg_text_free(&path);
    return status;
}

// Eviction needs no lock between processes. A reader that has opened a file can still read it, and
// one that finds it gone builds the program again.
static void trim(const cg_disk *disk, const char *newest, int64_t newest_bytes) {
    cg_file_info *files = NULL;
    size_t count = 0;
    if (cg_disk_list(disk, &files, &count) != CLGEMM_SUCCESS) return;
    int64_t total = newest_bytes; // it stays, whatever the clock says of the others
    for (size_t i = 0; i < count; i++) {
        if (strcmp(files[i].name, newest) == 0 || strstr(files[i].name, pinned_suffix)) continue;
        bool abandoned =
            strstr(files[i].name, ".part") && files[i].changed < cg_now() - abandoned_after_ns;
        if (!abandoned) total = cg_sum(total, files[i].bytes);
        if (abandoned || total > disk->limit) cg_disk_remove(disk, files[i].name);
    }
    free(files);
}

bool cg_disk_prepare(const cg_disk *disk) {
    if (!disk->folder.length || disk->limit == 0) return false;
    cg_folder_make_private(disk->folder.data);
    return is_usable(disk);
}

static bool write_entry(const cg_disk *disk, cg_hash key, bool pins, const cg_disk_entry *entry) {
    entry_name name = name_of(key, pins ? pinned_suffix : binary_suffix);
    cg_text path = {0};
    cg_text bytes = {0};
    cg_disk_encode(key, entry, &bytes);
    bool written = !bytes.failed && path_of(disk, name.text, &path) &&
                   (pins ? cg_file_create : cg_file_replace)(path.data, bytes.data, bytes.length);
    cg_text_free(&bytes);
    cg_text_free(&path);
    return written;
}

void cg_disk_store(const cg_disk *disk, cg_hash key, const cg_disk_entry *entry) {
    int64_t size = (int64_t)(entry->binary.length + sizeof(trailer));
    entry_name name = name_of(key, binary_suffix);
    if (size <= cg_min(disk->limit, MAX_ENTRY_BYTES) && cg_disk_prepare(disk) &&
        write_entry(disk, key, false, entry))
        trim(disk, name.text, size);
}

bool cg_disk_load_pinned(const cg_disk *disk, cg_hash key, cg_disk_entry *entry) {
    entry_name name = name_of(key, pinned_suffix);
    cg_text path = {0};
    bool is_read = is_usable(disk) && path_of(disk, name.text, &path) &&
                   cg_file_read_private(path.data, MAX_ENTRY_BYTES, &entry->binary);
    bool is_whole = is_read && cg_disk_decode(key, entry);
    if (is_read && !is_whole) cg_file_remove(path.data);
    entry->binary.failed |= path.failed;
    cg_text_free(&path);
    return is_whole;
}

void cg_disk_pin(const cg_disk *disk, cg_hash key, const cg_disk_entry *entry) {
    if (cg_disk_prepare(disk)) write_entry(disk, key, true, entry);
}

static bool path_of_mark(const cg_disk *disk, cg_hash key, cg_verdict risk, cg_text *path) {
    entry_name name = name_of(key, risk == CG_DIED_BUILDING ? building_suffix : running_suffix);
    return path_of(disk, name.text, path);
}

void cg_disk_mark(const cg_disk *disk, cg_hash key, cg_verdict risk, cg_mark *mark) {
    cg_text path = {0};
    *mark = (cg_mark){.file = -1};
    if (cg_disk_prepare(disk) && path_of_mark(disk, key, risk, &path)) cg_mark_set(path.data, mark);
    cg_text_free(&path);
}

bool cg_disk_take_abandoned(const cg_disk *disk, cg_hash key, cg_verdict risk) {
    cg_text path = {0};
    bool is_abandoned = is_usable(disk) && path_of_mark(disk, key, risk, &path) &&
                        cg_mark_take_abandoned(path.data);
    cg_text_free(&path);
    return is_abandoned;
}
