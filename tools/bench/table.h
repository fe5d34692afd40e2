// The results of `clgemm bench`, printed as they come.
#ifndef CLGEMM_TOOL_TABLE_H
#define CLGEMM_TOOL_TABLE_H

#include "bench/race.h"
#include "common/files.h"

enum { MAX_PEERS = 5 };

// Ratios over the problems of a run. Starts as {0}.
typedef struct {
    ratio_list list;
    double worst;
    const char *worst_problem;
} ratio_tally;

typedef struct {
    const tool_session *session;
    bool as_csv, uses_device_clock;
    int peer_count;
    const peer *peers[MAX_PEERS];
    char versions[MAX_PEERS][PEER_TEXT_BYTES];
    // The rest starts as zero.
    cg_text csv; // all that is or would be printed with --csv
    ratio_tally against[MAX_PEERS], first_against_best;
    char last_notes[MAX_PEERS][NOTE_BYTES];
    bool has_several_recipes, is_out_of_memory;
    int timed, failed;
} result_table;

void table_begin(result_table *table);
// `entrants` holds `ours` rows of clgemm, then the peers. The first `forced` rows have recipes that
// the user wrote. The table keeps `problem`.
void table_add(result_table *table, const char *problem, const contender *entrants, int ours,
               int forced);
void table_end(result_table *table);
void table_free(result_table *table);

#endif
