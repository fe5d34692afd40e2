// No fuzzer guesses a checksum, so the input also serves as the contents of a well-made entry.
#include "fuzz.h"
#include "runtime/cache/disk_cache.h"

#include <string.h>

static const cg_hash key = {1, 2};

static bool decodes(const char *bytes, size_t count, const cg_text *expected) {
    cg_disk_entry entry = {0};
    cg_text_append(&entry.binary, bytes, count);
    bool is_whole = cg_disk_decode(key, &entry);
    if (is_whole)
        fuzz_require(expected && entry.binary.length == expected->length &&
                         memcmp(entry.binary.data, expected->data, expected->length) == 0 &&
                         strlen(entry.note.device) < sizeof entry.note.device &&
                         strlen(entry.note.kernel) < sizeof entry.note.kernel &&
                         strlen(entry.note.record.reason) < sizeof entry.note.record.reason,
                     "only what was stored is loaded");
    cg_text_free(&entry.binary);
    return is_whole;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    decodes((const char *)bytes, count, NULL);
    if (count < 4) return 0;
    cg_disk_entry entry = {0};
    cg_text file = {0};
    memcpy(&entry.note, bytes, count < sizeof entry.note ? count : sizeof entry.note);
    entry.note.record.verdict = bytes[0] % (CG_FAILED + 5) - 2;
    cg_text_append(&entry.binary, (const char *)bytes, count);
    cg_disk_encode(key, &entry, &file);
    bool is_valid =
        entry.note.record.verdict >= CG_UNCHECKED && entry.note.record.verdict <= CG_FAILED;
    fuzz_require(decodes(file.data, file.length, &entry.binary) == is_valid, "an entry loads");
    size_t at = (size_t)(bytes[1] << 8 | bytes[2]) % file.length;
    decodes(file.data, at, NULL);
    file.data[at] = (char)(file.data[at] ^ (bytes[3] ? bytes[3] : 1));
    decodes(file.data, file.length, NULL);
    cg_text_free(&file);
    cg_text_free(&entry.binary);
    return 0;
}
