// Lays out a task list's temporaries in the workspace.
#include "ir/task.h"

#include <stdlib.h>

clgemm_status cg_add_temporary(cg_task_list *tasks, const char *name, int64_t bytes, int *role) {
    cg_temporary *all =
        realloc(tasks->temporaries, ((size_t)tasks->temporary_count + 1) * sizeof *all);
    if (!all) return CG_NO_MEMORY();
    tasks->temporaries = all;
    *role = CG_FIRST_TEMPORARY + tasks->temporary_count;
    all[tasks->temporary_count++] =
        (cg_temporary){.name = name, .bytes = cg_round_up(bytes, CG_TEMPORARY_ALIGNMENT)};
    return CLGEMM_SUCCESS;
}

static void find_lifetimes(cg_task_list *tasks) {
    for (int i = 0; i < tasks->temporary_count; i++) {
        tasks->temporaries[i].first = tasks->count;
        tasks->temporaries[i].last = -1;
    }
    for (int index = 0; index < tasks->count; index++) {
        const cg_task *task = &tasks->items[index];
        for (int i = 0; i < task->operand_count; i++) {
            const cg_operand *operand = &task->operands[i];
            if (!operand->type || !cg_is_temporary(operand->role)) continue;
            cg_temporary *used = &tasks->temporaries[operand->role - CG_FIRST_TEMPORARY];
            used->first = (int)cg_min(used->first, index);
            used->last = index;
        }
    }
}

static int64_t end_of(const cg_temporary *temporary) {
    return cg_sum(temporary->offset, temporary->bytes);
}

static bool collide(const cg_temporary *a, const cg_temporary *b) {
    return a->first <= b->last && b->first <= a->last && a->offset < end_of(b) &&
           b->offset < end_of(a);
}

// First fit: the lowest offset that is free of the `placed` ones for the whole lifetime.
static void place(const cg_temporary *placed, int count, cg_temporary *temporary) {
    temporary->offset = 0;
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (int i = 0; i < count; i++) {
            if (!collide(&placed[i], temporary)) continue;
            temporary->offset = end_of(&placed[i]);
            has_moved = true;
        }
    }
}

void cg_place_temporaries(cg_task_list *tasks) {
    if (tasks->temporary_count == 0) return;
    find_lifetimes(tasks);
    for (int i = 0; i < tasks->temporary_count; i++) {
        cg_temporary *temporary = &tasks->temporaries[i];
        place(tasks->temporaries, i, temporary);
        for (int index = temporary->first; index <= temporary->last; index++) {
            cg_task *task = &tasks->items[index];
            task->workspace_start = cg_max(task->workspace_start, end_of(temporary));
            tasks->temporary_bytes = cg_max(tasks->temporary_bytes, end_of(temporary));
        }
    }
}

int64_t cg_workspace_with(const cg_task_list *tasks, int index, int64_t scratch) {
    return cg_max(tasks->temporary_bytes, cg_sum(tasks->items[index].workspace_start, scratch));
}
