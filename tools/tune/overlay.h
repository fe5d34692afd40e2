// The overlay catalog in which `clgemm tune` records its winners.
#ifndef CLGEMM_TOOL_OVERLAY_H
#define CLGEMM_TOOL_OVERLAY_H

#include "common/files.h"
#include "common/session.h"

// Starts as {0}.
typedef struct {
    cg_text path;
    bool is_in_use; // whether the library reads it with the environment as the user had it
} overlay_file;

// `wanted` is a path, or NULL for the one that the library reads. Creates the file if there is
// none, and makes it the overlay of every context that this process creates from now on.
tool_status overlay_open(const char *wanted, overlay_file *overlay);
void overlay_close(overlay_file *overlay);

// Replaces the device's record for the problem, and keeps the rest of the file as it is.
// TOOL_UNSUPPORTED, with nothing written, if the library would not then choose the recipe.
tool_status overlay_record(const overlay_file *overlay, const tool_session *session,
                           const clgemm_problem *problem, const char *recipe, const char *remark);

#endif
