// Problems drawn at random, of the kinds that applications run. No list of shapes takes part.
#ifndef CLGEMM_TOOL_DRAW_H
#define CLGEMM_TOOL_DRAW_H

#include "common/command.h"
#include "common/files.h"

typedef struct {
    uint64_t seed;
    unsigned kinds, types; // a bit for each that may be drawn
} draw_rules;

// Reads --seed, --kinds and --types.
tool_status draw_rules_read(const tool_arguments *arguments, draw_rules *rules);
// Appends the text of problem number `index`. Another `attempt` has the same kind and type, but
// other sizes.
void draw_problem(const draw_rules *rules, int index, int attempt, cg_text *text);

#endif
