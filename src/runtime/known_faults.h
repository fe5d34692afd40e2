// Faults of drivers that a self-check cannot safely find, since its run would end the process.
#ifndef CLGEMM_RUNTIME_KNOWN_FAULTS_H
#define CLGEMM_RUNTIME_KNOWN_FAULTS_H

#include "base/error.h"
#include "design/design.h"

// Fails if the device's driver must not be given this design.
clgemm_status cg_avoid_known_faults(const cg_facts *facts, const cg_design *design);

#endif
