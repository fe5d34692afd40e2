// What the matrix instructions of Intel and AMD ask of a tile.
#include "catalog/loops.h"

const char *cg_design_direct(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    (void)facts, (void)traits, (void)design;
    return "this library has no such loop";
}

const char *cg_vendor_accumulators(cg_design *design, int rows, int cols) {
    (void)design, (void)rows, (void)cols;
    return "this loop cannot use that instruction";
}
