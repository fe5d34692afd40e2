#include "runtime/cache/record.h"

#include "base/integers.h"
#include "base/process.h"

#include <stdio.h>

void cg_record_pass(cg_record *record, cg_paths paths) {
    if (record->verdict != CG_FAILED)
        *record = (cg_record){.paths = record->paths | paths, .verdict = CG_PASSED};
}

// A death during a build is barred for less time than one during a self-check, because an impatient
// user may simply have killed a slow build.
static int64_t minutes_barred(const cg_record *record) {
    static const int minutes[] = {10, 60, 24 * 60, 30 * 24 * 60};
    static const int first[] = {
        [CG_LACKED] = 0, [CG_DIED_BUILDING] = 1, [CG_UNBUILT] = 2, [CG_DIED_RUNNING] = 2};
    int64_t level = first[record->verdict] + cg_max(record->strikes, 1) - 1;
    return minutes[cg_min(level, CG_COUNT(minutes) - 1)];
}

static bool is_in_force(const cg_record *record) {
    const int64_t minute = (int64_t)60 * 1000000000;
    if (record->verdict <= CG_PASSED || record->verdict == CG_FAILED)
        return record->verdict == CG_FAILED;
    int64_t now = cg_now();
    return record->when <= now && now - minutes_barred(record) * minute < record->when;
}

void cg_record_setback(cg_record *record, cg_verdict verdict) {
    enum { MOST_STRIKES = 100 };
    if (record->verdict == CG_FAILED) return;
    // One shortage is one strike, however many calls meet it.
    if (record->verdict != (int32_t)verdict)
        record->strikes = 1;
    else if (verdict != CG_LACKED || !is_in_force(record))
        record->strikes = (int32_t)cg_min((int64_t)record->strikes + 1, MOST_STRIKES);
    record->verdict = (int32_t)verdict;
    record->when = cg_now();
    record->code = clgemm_last_opencl_error();
    snprintf(record->reason, sizeof record->reason, "%s", clgemm_last_error());
}

static bool is_overlooked(const cg_record *record, cg_caution caution) {
    switch (record->verdict) {
    case CG_LACKED: return caution.insists_since && record->when < caution.insists_since;
    case CG_DIED_BUILDING: return caution.insists_since && record->strikes == 1;
    case CG_DIED_RUNNING:
    case CG_FAILED: return caution.ignores_checks;
    default: return false;
    }
}

clgemm_status cg_record_admit(const cg_record *record, cg_caution caution) {
    if (!is_in_force(record) || is_overlooked(record, caution)) return CLGEMM_SUCCESS;
    cg_error_set(record->code, "%s", record->reason);
    return CLGEMM_BUILD_FAILED;
}

// A lack of memory may pass, but a compiler does not change its mind.
cg_verdict cg_setback_of(clgemm_status status) {
    cl_int code = clgemm_last_opencl_error();
    bool would_fail_again = code == CL_BUILD_PROGRAM_FAILURE ||
                            code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_ARG_SIZE ||
                            code == CL_INVALID_BUILD_OPTIONS ||
                            (status == CLGEMM_BUILD_FAILED && code == CL_SUCCESS);
    return would_fail_again ? CG_UNBUILT : CG_LACKED;
}

clgemm_status cg_distrust(const cg_facts *facts) {
    cg_error_prefix("the kernel is not trusted with driver %s", facts->driver);
    return CLGEMM_BUILD_FAILED;
}
