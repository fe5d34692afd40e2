#include "parts/zink.h"

#include <string.h>

bool cg_suits_zink(const cg_facts *facts, const cg_design *design) {
    return design->multiply == CG_MUL_F32 && strcmp(facts->architecture, "zink") == 0;
}

void cg_shorten_vectors(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    if (!cg_suits_zink(facts, design)) return;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (traits->inputs[input].type == CLGEMM_F32) design->routes[input].vector = 1;
}
