// The copies of CLBlast that the process has loaded.
#ifndef CLGEMM_COMPAT_ORIGINALS_H
#define CLGEMM_COMPAT_ORIGINALS_H

#include <clgemm.h>

// Gets the address of one copy's function, and gives a CLBlast status code.
typedef int cb_caller(void *function, cl_device_id device);

// Calls `symbol` in each copy, until one fails. It succeeds if there is none.
int cb_call_originals(const char *symbol, cb_caller *call, cl_device_id device);

#endif
