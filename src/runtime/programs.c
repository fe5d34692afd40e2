#include "runtime/programs.h"

#include "runtime/opencl.h"

void cg_programs_init(cg_programs *programs) {
    cg_mutex_init(&programs->lock);
    for (int i = 0; i < CG_MAX_PROGRAMS; i++) cg_mutex_init(&programs->programs[i].building);
}

void cg_programs_free(cg_programs *programs) {
    for (int i = 0; i < CG_MAX_PROGRAMS; i++) {
        if (programs->programs[i].program) clReleaseProgram(programs->programs[i].program);
        cg_mutex_destroy(&programs->programs[i].building);
    }
    cg_mutex_destroy(&programs->lock);
}

// Finds the key's place, or gives it the one that was used longest ago. NULL if all are busy.
static cg_program *claim(cg_programs *programs, cg_hash key) {
    cg_lock(&programs->lock);
    cg_program *place = NULL;
    for (cg_program *each = programs->programs; each < programs->programs + CG_MAX_PROGRAMS;
         each++) {
        if (cg_same_hash(each->key, key)) {
            place = each;
            break;
        }
        if (each->users == 0 && (!place || each->last_use < place->last_use)) place = each;
    }
    if (place && !cg_same_hash(place->key, key)) {
        if (place->program) clReleaseProgram(place->program);
        place->program = NULL;
        place->key = key;
    }
    if (place) {
        place->users++;
        place->last_use = ++programs->clock;
    }
    cg_unlock(&programs->lock);
    return place;
}

static clgemm_status make_kernel(const cg_device *device, const cg_step *step, cg_hash key,
                                 cl_program *program, cl_kernel *kernel) {
    if (!*program) {
        cl_program built = NULL;
        CG_TRY(cg_build(device, step, key, &built));
        *program = built;
    }
    cl_int code = CL_SUCCESS;
    *kernel = clCreateKernel(*program, step->kernel, &code);
    return cg_opencl(code, "to create a kernel");
}

clgemm_status cg_programs_kernel(cg_programs *programs, const cg_device *device,
                                 const cg_step *step, cl_kernel *kernel) {
    cg_hash key = cg_program_key(device, step);
    cg_program *place = claim(programs, key);
    if (!place) {
        cl_program uncached = NULL;
        clgemm_status status = make_kernel(device, step, key, &uncached, kernel);
        if (uncached) clReleaseProgram(uncached);
        return status;
    }
    cg_lock(&place->building);
    clgemm_status status = make_kernel(device, step, key, &place->program, kernel);
    cg_unlock(&place->building);
    cg_lock(&programs->lock);
    place->users--;
    cg_unlock(&programs->lock);
    return status;
}
