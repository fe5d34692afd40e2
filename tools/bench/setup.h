// What the commands that time kernels read from their arguments.
#ifndef CLGEMM_TOOL_SETUP_H
#define CLGEMM_TOOL_SETUP_H

#include "bench/race.h"

// clang-format off
#define TIMING_OPTIONS                                                                             \
    {"--rounds", "N", "how many rounds to time each kernel for"},                                  \
    {"--round-ms", "MS", "how long a round of back-to-back calls should last"},                    \
    {"--rotate", "BYTES", "the memory through which inputs rotate; by default, more than the cache"}
#define CLOCK_OPTION {"--clock", "WHOSE", "device or host; by default, the device's, except on a CPU"}
#define PRECOMPILE_OPTIONS                                                                         \
    {"--compile-only", NULL, "only build the kernels, to fill the cache for a later run"},         \
    {"--shard", "I/N", "with --compile-only: build the I-th of N shares"}
// clang-format on

// Opens a session that --recipe does not bind, since each row may force another. `rules` holds the
// defaults for a GPU, which TIMING_OPTIONS amend. After a failure there is nothing to close.
tool_status open_timing(const tool_arguments *arguments, tool_session *session, race_rules *rules,
                        dataset *data);
// Follows CLOCK_OPTION. The caller ends with gate_destroy().
tool_status choose_clock(const tool_arguments *arguments, tool_session *session, race_rules *rules);

#endif
