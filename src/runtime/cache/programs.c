#include "runtime/cache/programs.h"

#include "runtime/opencl.h"

static void init_place(cg_program *place) {
    cg_mutex_init(&place->building);
    cg_mutex_init(&place->checking);
}

static void free_place(cg_program *place) {
    if (place->program) clReleaseProgram(place->program);
    cg_mutex_destroy(&place->building);
    cg_mutex_destroy(&place->checking);
}

void cg_programs_init(cg_programs *programs) {
    cg_mutex_init(&programs->lock);
    for (int i = 0; i < CG_MAX_PROGRAMS; i++) init_place(&programs->programs[i]);
}

void cg_programs_free(cg_programs *programs) {
    for (int i = 0; i < CG_MAX_PROGRAMS; i++) free_place(&programs->programs[i]);
    cg_mutex_destroy(&programs->lock);
}

// The key's own place, or else the idle one that was used longest ago. NULL if all are busy.
static cg_program *place_for(cg_programs *programs, cg_hash key) {
    cg_program *oldest = NULL;
    for (int i = 0; i < CG_MAX_PROGRAMS; i++) {
        cg_program *each = &programs->programs[i];
        if (cg_same_hash(each->key, key)) return each;
        if (each->users == 0 && (!oldest || each->last_use < oldest->last_use)) oldest = each;
    }
    return oldest;
}

// If every place is busy, returns the caller's zeroed `spare`, which is not cached.
static cg_program *claim(cg_programs *programs, cg_hash key, cg_program *spare) {
    cl_program dropped = NULL;
    cg_lock(&programs->lock);
    cg_program *place = place_for(programs, key);
    if (!place) init_place(place = spare);
    if (!cg_same_hash(place->key, key)) {
        dropped = place->program;
        place->program = NULL;
        place->key = key;
        place->record = (cg_record){0};
    }
    place->users++;
    place->last_use = ++programs->clock;
    cg_unlock(&programs->lock);
    if (dropped) clReleaseProgram(dropped); // a driver may wait here for another thread's build
    return place;
}

static void leave(cg_programs *programs, cg_program *place, const cg_program *spare) {
    cg_lock(&programs->lock);
    place->users--;
    cg_unlock(&programs->lock);
    if (place == spare) free_place(place);
}

static clgemm_status build_once(const cg_device *device, const cg_build_order *order,
                                cg_program *place) {
    if (place->program) return cg_record_admit(&place->record, order->caution);
    cl_program built = NULL;
    CG_TRY(cg_build(device, order, place->key, &built, &place->record));
    place->program = built;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_programs_kernel(cg_programs *programs, const cg_device *device,
                                 const cg_build_order *order, cg_hash key, cl_kernel *kernel) {
    cg_program spare = {0};
    cg_program *place = claim(programs, key, &spare);
    cg_lock(&place->building);
    clgemm_status status = build_once(device, order, place);
    if (status == CLGEMM_SUCCESS) {
        cl_int code = CL_SUCCESS;
        *kernel = clCreateKernel(place->program, order->step->kernel, &code);
        status = cg_opencl(code, "to create a kernel");
    }
    cg_unlock(&place->building);
    leave(programs, place, &spare);
    return status;
}

cg_record cg_programs_record(cg_programs *programs, cg_hash key) {
    cg_program spare = {0};
    cg_program *place = claim(programs, key, &spare);
    cg_lock(&place->building);
    cg_record record = place->record;
    cg_unlock(&place->building);
    leave(programs, place, &spare);
    return record;
}

// Other processes may have added to the record on disk meanwhile.
static void save_record(const cg_disk *disk, cg_program *place) {
    cg_saved_error report;
    cg_error_save(&report);
    cg_disk_entry entry = {0};
    if (cg_disk_load(disk, place->key, &entry) && entry.note.record.verdict != CG_FAILED) {
        place->record.paths |= entry.note.record.paths;
        entry.note.record = place->record;
        cg_disk_store(disk, place->key, &entry);
    }
    cg_text_free(&entry.binary);
    cg_error_restore(&report);
}

void cg_programs_report(cg_programs *programs, const cg_device *device, cg_hash key,
                        cg_verdict verdict, cg_paths paths) {
    cg_program spare = {0};
    cg_program *place = claim(programs, key, &spare);
    cg_lock(&place->building);
    if (verdict == CG_PASSED)
        cg_record_pass(&place->record, paths);
    else
        cg_record_setback(&place->record, verdict);
    save_record(&device->disk, place);
    cg_unlock(&place->building);
    leave(programs, place, &spare);
}

clgemm_status cg_programs_in_turn(cg_programs *programs, cg_hash key,
                                  clgemm_status (*check)(const void *subject),
                                  const void *subject) {
    cg_program spare = {0};
    cg_program *place = claim(programs, key, &spare);
    cg_lock(&place->checking);
    clgemm_status status = check(subject);
    cg_unlock(&place->checking);
    leave(programs, place, &spare);
    return status;
}
