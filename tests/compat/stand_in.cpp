// Stands in for CLBlast, whose own FillCache takes minutes.
#include <clblast.h>

extern "C" {
cl_device_id filled_device;
int CLBlastScopy() { return 0; }
}

clblast::StatusCode clblast::FillCache(cl_device_id device) {
    filled_device = device;
    return StatusCode::kSuccess;
}
