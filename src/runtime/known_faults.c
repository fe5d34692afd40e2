#include "runtime/known_faults.h"

#include "runtime/record.h"

clgemm_status cg_avoid_known_faults(const cg_facts *facts, const cg_design *design) {
    (void)facts;
    (void)design;
    return CLGEMM_SUCCESS;
}
