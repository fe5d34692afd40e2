// The plain method has a work-item for each result. It takes every valid problem on any device.
#ifndef CLGEMM_METHODS_PLAIN_PLAIN_H
#define CLGEMM_METHODS_PLAIN_PLAIN_H

#include "design/method.h"

extern const cg_method cg_plain_method;

#endif
