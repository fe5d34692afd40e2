// The search for one entry's best design of an attention task.
#ifndef CLGEMM_SELECT_ATTENTION_H
#define CLGEMM_SELECT_ATTENTION_H

#include "parts/attention.h"
#include "select/choice.h"

// Fills in the choice for its entry.
void cg_search_attention(const cg_request *request, const cg_traits *traits, cg_choice *choice);

#endif
