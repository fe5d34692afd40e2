// The rules of the loop for CPU devices.
#include "catalog/loops.h"

const char *cg_design_packed(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    (void)facts, (void)traits, (void)design;
    return "this library has no such loop";
}
