#ifndef CLGEMM_SELECT_PIECES_H
#define CLGEMM_SELECT_PIECES_H

#include "select/select.h"

// If the fastest design's copies do not fit in the workspace, tries the problem in pieces whose
// copies do. Puts those in the place of `tasks` if they are faster than the best design that fits.
clgemm_status cg_try_pieces(const cg_request *request, const clgemm_problem *normal,
                            cg_task_list *tasks);

#endif
