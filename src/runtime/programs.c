#include "runtime/programs.h"

#include "runtime/opencl.h"

static void init_place(cg_program *place) {
    cg_mutex_init(&place->building);
    cg_mutex_init(&place->checking);
    atomic_init(&place->verdict, CG_UNCHECKED);
}

static void free_place(cg_program *place) {
    if (place->program) clReleaseProgram(place->program);
    cg_text_free(&place->failure);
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

// Gives the caller's zeroed `spare` if every place is busy.
static cg_program *claim(cg_programs *programs, cg_hash key, cg_program *spare) {
    cl_program dropped = NULL;
    cg_lock(&programs->lock);
    cg_program *place = place_for(programs, key);
    if (!place) init_place(place = spare);
    if (!cg_same_hash(place->key, key)) {
        dropped = place->program;
        place->program = NULL;
        place->key = key;
        place->verdict = CG_UNCHECKED;
        cg_text_free(&place->failure);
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

// A lack of memory may pass, but a compiler does not change its mind.
static bool would_fail_again(clgemm_status status, cl_int code) {
    return code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_WORK_GROUP_SIZE ||
           code == CL_INVALID_BUILD_OPTIONS || (status == CLGEMM_BUILD_FAILED && !code);
}

static clgemm_status build_once(const cg_device *device, const cg_build_order *order,
                                cg_program *place) {
    if (place->program) return CLGEMM_SUCCESS;
    if (place->failure.data) {
        cg_error_set(place->failure_code, "%s", place->failure.data);
        return CLGEMM_BUILD_FAILED;
    }
    cl_program built = NULL;
    cg_verdict verdict = CG_UNCHECKED;
    clgemm_status status = cg_build(device, order, place->key, &built, &verdict);
    if (status == CLGEMM_SUCCESS) {
        place->program = built;
        if (verdict != CG_UNCHECKED) place->verdict = (int)verdict;
    } else if (would_fail_again(status, clgemm_last_opencl_error())) {
        place->failure_code = clgemm_last_opencl_error();
        cg_text_add(&place->failure, clgemm_last_error());
        return CLGEMM_BUILD_FAILED;
    }
    return status;
}

clgemm_status cg_programs_kernel(cg_programs *programs, const cg_device *device,
                                 const cg_build_order *order, cl_kernel *kernel) {
    cg_program spare = {0};
    cg_program *place = claim(programs, cg_program_key(device, order->step), &spare);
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

static clgemm_status check_once(const cg_device *device, cg_program *place, cg_checker *check,
                                const void *subject) {
    if (place->verdict == CG_PASSED) return CLGEMM_SUCCESS;
    if (place->verdict == CG_FAILED)
        return CG_FAIL(CLGEMM_BUILD_FAILED,
                       "the kernel failed its self-check when it was built for this driver");
    if (!check) return CLGEMM_SUCCESS;
    cg_verdict verdict = CG_UNCHECKED;
    CG_TRY(check(subject, &verdict));
    place->verdict = (int)verdict;
    cg_saved_error report;
    cg_error_save(&report);
    cg_disk_set_verdict(&device->disk, place->key, verdict);
    cg_error_restore(&report);
    return verdict == CG_FAILED ? CLGEMM_BUILD_FAILED : CLGEMM_SUCCESS;
}

clgemm_status cg_programs_verify(cg_programs *programs, const cg_device *device, cg_hash key,
                                 cg_checker *check, const void *subject) {
    cg_program spare = {0};
    cg_program *place = claim(programs, key, &spare);
    cg_lock(&place->checking);
    clgemm_status status = check_once(device, place, check, subject);
    cg_unlock(&place->checking);
    leave(programs, place, &spare);
    return status;
}
