#include "runtime/probe/probe.h"

#include "runtime/probe/measure.h"

#include <stdio.h>
#include <stdlib.h>

// Unlike a program's, it does not change with the library's version.
static cg_hash key_of(const cg_device *device) {
    const cg_facts *facts = &device->facts;
    const char *const parts[] = {"probe", facts->name, facts->driver};
    cg_hash key = cg_hash_bytes(device->platform, &facts->units, sizeof facts->units);
    for (int i = 0; i < CG_COUNT(parts); i++) key = cg_hash_bytes(key, parts[i], strlen(parts[i]));
    return key;
}

// A driver's own count of units is exact, if it counts what the probe does.
static void adopt(cg_measurement found, cg_facts *facts) {
    if (found.units <= 0 || found.fma_rate <= 0 || found.memory_rate <= 0) return;
    if (4 * llabs((int64_t)found.units - facts->units) > found.units) facts->units = found.units;
    facts->fma_rate = found.fma_rate;
    facts->memory_rate = found.memory_rate;
}

static clgemm_status recall(cg_device *device, cg_hash key, bool *is_known) {
    cg_disk_entry entry = {0};
    cg_measurement found = {0};
    *is_known = cg_disk_load_pinned(&device->disk, key, &entry);
    if (*is_known && entry.binary.length == sizeof found)
        memcpy(&found, entry.binary.data, sizeof found);
    adopt(found, &device->facts);
    clgemm_status status = cg_text_status(&entry.binary);
    cg_text_free(&entry.binary);
    return status;
}

// A process that ends in the probe may have crashed there, or been interrupted. So the probe is
// tried once more, under a mark of the other kind, and then given up.
static clgemm_status measure_warily(const cg_device *device, cg_hash key, cg_measurement *found) {
    const cg_verdict first = CG_DIED_BUILDING;
    const cg_verdict second = CG_DIED_RUNNING;
    if (cg_disk_take_abandoned(&device->disk, key, second))
        return CG_FAIL(CLGEMM_UNSUPPORTED, "two processes ended while they ran the probe");
    bool is_second = cg_disk_take_abandoned(&device->disk, key, first);
    cg_mark mark;
    cg_disk_mark(&device->disk, key, is_second ? second : first, &mark);
    // If not even the mark can be written, neither can the answer.
    clgemm_status status = mark.file < 0 ? CG_FAIL(CLGEMM_FILE_ERROR, "the cache cannot be written")
                                         : cg_measure_device(device, found);
    cg_mark_remove(&mark);
    return status;
}

// A failure is kept too, since a later success would change the results.
static clgemm_status measure_and_keep(const cg_device *device, cg_hash key) {
    cg_measurement found = {0};
    cg_disk_entry entry = {.note = {.kernel = "the probe's answer", .record.verdict = CG_PASSED}};
    clgemm_status status = measure_warily(device, key, &found);
    if (status == CLGEMM_OUT_OF_MEMORY) return status;
    if (status == CLGEMM_SUCCESS)
        cg_text_append(&entry.binary, (const char *)&found, sizeof found);
    else
        cg_record_setback(&entry.note.record, CG_FAILED);
    snprintf(entry.note.device, sizeof entry.note.device, "%s", device->facts.name);
    status = cg_text_status(&entry.binary);
    if (status == CLGEMM_SUCCESS) cg_disk_pin(&device->disk, key, &entry);
    cg_text_free(&entry.binary);
    return status;
}

clgemm_status cg_probe(cg_device *device) {
    if (!cg_needs_probe(&device->facts)) return CLGEMM_SUCCESS;
    cg_hash key = key_of(device);
    bool is_known = false;
    CG_TRY(recall(device, key, &is_known));
    if (is_known || !cg_disk_prepare(&device->disk)) return CLGEMM_SUCCESS;
    CG_TRY(measure_and_keep(device, key));
    return recall(device, key, &is_known); // another process's answer, if that came first
}
