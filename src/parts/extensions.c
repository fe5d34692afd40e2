#include "parts/extensions.h"

// Compilers declare these extensions' functions only from OpenCL C 2.0 on, and default to 1.2.
// Gives false if the device has nothing newer.
static bool ask_for_newest_language(const cg_emitter *emitter) {
    const char *version = emitter->facts->driver;
    if (strstr(version, "OpenCL 1.")) return false;
    if (!strstr(emitter->step->options, "-cl-std"))
        cg_add_build_option(emitter->step,
                            strstr(version, "OpenCL 2.") ? "-cl-std=CL2.0" : "-cl-std=CL3.0");
    return true;
}

void cg_add_dot_products(const cg_emitter *emitter) {
    // Intel's GPU compiler finds the plain form. That of 2022 declares the extension, but lacks it.
    const cg_facts *facts = emitter->facts;
    bool has_dot =
        cg_can(facts, CG_HAS_DOT) && !(facts->vendor == CG_VENDOR_INTEL && facts->generation);
    if (has_dot) ask_for_newest_language(emitter);
    cg_define(emitter, "HAS_DOT", has_dot);
    cg_add_part(emitter, "target/dot");
}

void cg_add_sub_group_sums(const cg_emitter *emitter, bool wanted) {
    bool shuffles = cg_can(emitter->facts, CG_HAS_SHUFFLES);
    bool reduces = cg_can(emitter->facts, CG_HAS_SUB_GROUPS);
    bool are_usable = wanted && (shuffles || reduces) && ask_for_newest_language(emitter);
    cg_define(emitter, "HAS_SHUFFLES", are_usable && shuffles);
    cg_define(emitter, "HAS_SUB_GROUPS", are_usable && reduces);
    cg_add_part(emitter, "target/sub_groups");
}
