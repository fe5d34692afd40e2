#ifndef CLGEMM_RUNTIME_QUERY_H
#define CLGEMM_RUNTIME_QUERY_H

#include "device/facts.h"

// Asks the driver about a device.
clgemm_status cg_query_facts(cl_device_id device, cg_facts *facts);

#endif
