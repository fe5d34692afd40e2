// Counts distinct programs, and shares their compilation among processes.
#ifndef CLGEMM_TOOL_PROGRAMS_H
#define CLGEMM_TOOL_PROGRAMS_H

#include "common/session.h"

// Starts as {0}.
typedef struct {
    uint64_t *hashes;
    int count;
} program_set;

// Identifies the program of the problem's largest product. `recipe` may be NULL.
tool_status hash_program(const tool_session *session, const clgemm_problem *problem,
                         const char *recipe, uint64_t *hash);
bool program_set_has(const program_set *set, uint64_t hash);
tool_status program_set_add(program_set *set, uint64_t hash);
void program_set_free(program_set *set);

typedef struct {
    bool is_wanted;
    int shard, shards;
    int compiled, failed;
    program_set seen;
    clgemm_context *builder; // compiles, and checks nothing
} precompiler;

// Reads --compile-only and --shard.
tool_status precompiler_begin(const tool_arguments *arguments, precompiler *compiler);
// Makes the plan if its program is new and falls to this shard. A rejected recipe is passed over.
void precompile(precompiler *compiler, const tool_session *session, const clgemm_problem *problem,
                const char *recipe);
// Makes the plan in any case. Gives the seconds that its programs took to compile or to load.
double precompile_plan(precompiler *compiler, const tool_session *session,
                       const clgemm_problem *problem, const char *recipe);
void precompiler_free(precompiler *compiler);
// Prints the counts, and fails if a program did not build.
tool_status precompiler_end(precompiler *compiler);

uint64_t hash_of_text(const char *text);

#endif
