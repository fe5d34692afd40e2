// What cuBLASLt and cuDNN share: the CUDA runtime, its memory, one stream and one ample workspace.
#ifndef CLGEMM_TOOL_CUDA_SPACE_H
#define CLGEMM_TOOL_CUDA_SPACE_H

#include "peers/space.h"

enum { CUDA_WORKSPACE_BYTES = 1 << 30 };

// Usable once cuda_open() has succeeded.
extern const memory_space cuda_space;

// Loads the runtime and selects the card behind the session. Gives the workspace, or NULL.
void *cuda_open(const tool_session *session);
// The cudaStream_t on which the peers must launch.
struct CUstream_st *cuda_stream(void);

#endif
