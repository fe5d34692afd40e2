#include "runtime/ranges/recent.h"

#include <stdlib.h>

clgemm_status cg_recent_begin(cg_recent *recent, size_t longest_script) {
    recent->room = longest_script;
    recent->bytes = calloc(CG_RECENT_SCRIPTS, recent->room);
    return recent->bytes ? CLGEMM_SUCCESS : CG_NO_MEMORY();
}

void cg_recent_free(cg_recent *recent) { free(recent->bytes); }

static char *place(const cg_recent *recent, int index) {
    return recent->bytes + (size_t)index * recent->room;
}

bool cg_recent_find(const cg_recent *recent, const cg_sizes *sizes, cg_script *script) {
    for (int i = 0; i < CG_RECENT_SCRIPTS && recent->lengths[i]; i++) {
        if (!cg_same_sizes(&recent->sizes[i], sizes)) continue;
        *script = (cg_script){place(recent, i), recent->lengths[i]};
        return true;
    }
    return false;
}

void cg_recent_add(cg_recent *recent, const cg_sizes *sizes, cg_script script) {
    if (script.length > recent->room) return;
    int index = recent->oldest;
    recent->oldest = (index + 1) % CG_RECENT_SCRIPTS;
    recent->sizes[index] = *sizes;
    recent->lengths[index] = script.length;
    memcpy(place(recent, index), script.bytes, script.length);
}
