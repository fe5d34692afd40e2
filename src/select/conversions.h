// The search for designs that first convert, transpose or add up an input: see ir/conversion.h and
// ir/zero_sums.h.
#ifndef CLGEMM_SELECT_CONVERSIONS_H
#define CLGEMM_SELECT_CONVERSIONS_H

#include "select/search.h"

// The converted forms of one contraction. Each is made when an entry first needs it.
typedef struct {
    const cg_traits *given; // of the contraction, and then of the same swapped
    struct cg_converted *made;
    bool is_out_of_memory;
} cg_conversions;

// Whether the search may convert or transpose where the recipe does not say so. A recipe that names
// a kernel, or says how to pack, is taken to mean the inputs as they lie.
bool cg_may_add_conversions(const cg_request *request);
// No design that the search adds has larger copies than this.
double cg_most_conversion_bytes(const cg_contraction *contraction);

// In the place of cg_search(), for a recipe that converts or transposes. False if it does not.
bool cg_search_stated_conversion(const cg_request *request, cg_conversions *conversions,
                                 double leader, cg_choice *choice);
// Replaces the choice if its entry is faster on converted or transposed inputs.
void cg_search_conversions(const cg_request *request, cg_conversions *conversions, double leader,
                           cg_choice *choice);
// Fails if a form was left out for want of memory.
clgemm_status cg_conversions_end(cg_conversions *conversions);

#endif
