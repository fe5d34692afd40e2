// Succeeds if the drop-in has taken over. Like any user of CLBlast, it calls OpenCL too.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int call_clblast(void);

int main(void) { return call_clblast() != 0 || clReleaseEvent(NULL) != CL_INVALID_EVENT; }
