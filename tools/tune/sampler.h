// Draws the heats of a survey: a random problem, and the candidates worth timing on it.
#ifndef CLGEMM_TOOL_SAMPLER_H
#define CLGEMM_TOOL_SAMPLER_H

#include "common/problems.h"
#include "tune/draw.h"
#include "tune/testbed.h"

typedef struct {
    draw_rules rules;
    int64_t shapes, candidates, programs;
    double shortest_ms, longest_ms;
    const char *skipped; // entries, joined by commas
    const tool_session *session;
    int drawn, next_index;
    program_set seen, problems_seen;
    candidate_list ranked;
} sampler;

// Reads the options. It needs no session yet.
tool_status sampler_read(const tool_arguments *arguments, sampler *from);
tool_status sampler_begin(sampler *from, const tool_session *session);
void sampler_free(sampler *from);
// Adds a problem to `problems`, which must outlive the heat.
tool_status sampler_next(sampler *from, tool_problems *problems, heat *drawn);

#endif
