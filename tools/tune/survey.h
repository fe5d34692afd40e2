// Chooses the problems and candidates from which a device's constants are fitted, and times them.
#ifndef CLGEMM_TOOL_SURVEY_H
#define CLGEMM_TOOL_SURVEY_H

#include "common/files.h"
#include "tune/testbed.h"

// clang-format off
#define SURVEY_OPTIONS                                                                             \
    {"--seconds", "S", "the time budget, compiling included; by default 300"},                     \
    {"--shapes", "N", "stop after so many problems; by default 500"},                              \
    {"--candidates", "N", "recipes to time on each problem; by default 10"},                       \
    {"--programs", "N", "about the most programs to compile; by default 4 for each problem"},      \
    {"--seed", "N", "for drawing the problems; by default 1"},                                     \
    {"--kinds", "KIND,...", "gemm (tiled, skinny, deep, batched), conv (pointwise, spatial, first, depthwise)"}, \
    {"--types", "TYPE,...", "any of f16, f32, f64, tf32, tf32x3, int8, fp8 and int4"},             \
    {"--longest-ms", "MS", "draw no problem expected to take longer; by default 1.5, on a CPU 20"}, \
    {"--shortest-ms", "MS", "nor one expected to take less"},                                      \
    {"--skip", "ENTRY,...", "entries to leave out"},                                               \
    TESTBED_OPTIONS
// clang-format on

// Writes a timings file that starts with `preface`, which is comments, and renews it as results
// come. Faults are left out of the timings, listed in the file, and make it fail at the end.
tool_status survey_device(const tool_arguments *arguments, const char *preface, const char *path);
// Prints what would be timed. It needs no device.
tool_status survey_list(const tool_arguments *arguments);
// Bad usage is found here, before anything slow begins.
tool_status survey_check_options(const tool_arguments *arguments);

#endif
