// The catalog, as it applies to one device: the family's constants, every kernel entry, and what
// was measured of each on that family.
#ifndef CLGEMM_CATALOG_CATALOG_H
#define CLGEMM_CATALOG_CATALOG_H

#include "design/model.h"
#include "ops/problem.h"

typedef struct {
    cg_recipe recipe;
    char families[128]; // joined by ","
    bool suits_device;
    cg_measured measured;
} cg_entry;

// A recipe that was found best for one problem.
typedef struct {
    clgemm_problem problem; // in normal form
    cg_recipe recipe;
} cg_tuned;

typedef struct {
    char family[CG_NAME_BYTES];
    cg_constants constants;
    int entry_count, tuned_count;
    cg_entry *entries;
    cg_tuned *tuned;
} cg_catalog;

// Reads the embedded catalog, then `overlay` unless it is NULL. `overlay_name` is for messages.
clgemm_status cg_catalog_load(const cg_facts *facts, const char *overlay, const char *overlay_name,
                              cg_catalog *catalog);
void cg_catalog_free(cg_catalog *catalog);
// The constants and measurements in use, as an overlay.
void cg_catalog_print_constants(const cg_catalog *catalog, cg_text *text);
// Sets the error message and gives NULL if there is no such entry.
const cg_entry *cg_catalog_entry(const cg_catalog *catalog, const char *name);
const cg_recipe *cg_catalog_tuned(const cg_catalog *catalog, const clgemm_problem *normal);

#endif
