// What is known of one program on one device and driver, and whether that bars it from a plan.
#ifndef CLGEMM_RUNTIME_CACHE_RECORD_H
#define CLGEMM_RUNTIME_CACHE_RECORD_H

#include "base/error.h"
#include "design/paths.h"
#include "device/facts.h"

// All after CG_PASSED are setbacks. Only a wrong answer is sure to be the program's own fault, so
// the others bar it for a while, and for longer each time.
typedef enum {
    CG_UNCHECKED,
    CG_PASSED,
    CG_LACKED,        // OpenCL failed in a way that may pass, as a shortage of memory does
    CG_UNBUILT,       // the driver refused it
    CG_DIED_BUILDING, // a process ended there, by a crash or because it was killed
    CG_DIED_RUNNING,  // the same, in the self-check
    CG_FAILED         // it gave a wrong answer
} cg_verdict;

// It has no padding, and goes to disk as it is.
typedef struct {
    cg_paths paths;  // on which it has given right answers
    int64_t when;    // of the last setback, in nanoseconds since 1970
    int32_t verdict; // a cg_verdict
    int32_t strikes; // setbacks in a row
    int32_t code;    // OpenCL's, and the message of the last one
    char reason[484];
} cg_record;

// Which setbacks a plan heeds.
typedef struct {
    bool ignores_checks;
    // Not 0 if no other kernel will do. A setback from before this time that may have been an
    // accident is then ignored.
    int64_t insists_since;
} cg_caution;

void cg_record_pass(cg_record *record, cg_paths paths);
// Takes the setback's reason from this thread's last error.
void cg_record_setback(cg_record *record, cg_verdict verdict);
// Fails with the reason, if the record bars its program.
clgemm_status cg_record_admit(const cg_record *record, cg_caution caution);

// The setback that this thread's last failure stands for.
cg_verdict cg_setback_of(clgemm_status status);
// Puts in front of this thread's last failure that the kernel is not trusted with this driver.
clgemm_status cg_distrust(const cg_facts *facts);

#endif
