// The device that a command works on.
#ifndef CLGEMM_TOOL_SESSION_H
#define CLGEMM_TOOL_SESSION_H

#include "common/command.h"

enum { TOOL_NAME_BYTES = 256, TOOL_MAX_DEVICES = 64 };

typedef struct {
    cl_device_id id;
    cl_device_type type;
    bool shares_host_memory;
    cl_uint units, megahertz;
    cl_ulong memory_bytes, max_buffer_bytes, cache_bytes;
    char name[TOOL_NAME_BYTES], driver[TOOL_NAME_BYTES], platform[TOOL_NAME_BYTES];
} tool_device;

// Fails, saying what to install, if there is none. `devices` takes TOOL_MAX_DEVICES.
tool_status tool_list_devices(tool_device *devices, int *count);
// `wanted` is an index, a kind, part of a name, or NULL for the fastest kind.
tool_status tool_pick_device(const tool_device *devices, int count, const char *wanted, int *index);

typedef struct {
    tool_device device; // with --profile, only the name
    cl_context cl;      // NULL with --profile, as is the queue
    cl_command_queue queue;
    clgemm_options *options; // from --recipe, --no-fallback and --workspace-limit
    clgemm_context *context;
} tool_session;

// Follows --device or --profile. After a failure there is nothing to close.
tool_status tool_session_open(const tool_arguments *arguments, tool_session *session);
void tool_session_close(tool_session *session);
// A buffer on the device. `name` says what it is for, if memory runs out.
tool_status tool_session_allocate(const tool_session *session, const char *name, size_t bytes,
                                  cl_mem *buffer);

#endif
