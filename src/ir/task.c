#include "ir/task.h"

#include <stdlib.h>

struct cg_task_memory {
    struct cg_task_memory *next;
    size_t bytes;
    max_align_t data[];
};

// NULL if there is none of just this size.
static struct cg_task_memory *take_spare(cg_task_list *tasks, size_t bytes) {
    struct cg_task_memory **link = &tasks->spare;
    while (*link && (*link)->bytes != bytes) link = &(*link)->next;
    struct cg_task_memory *block = *link;
    if (block) *link = block->next;
    return block;
}

void *cg_tasks_memory(cg_task_list *tasks, size_t bytes) {
    struct cg_task_memory *block = take_spare(tasks, bytes);
    if (!block) block = malloc(sizeof *block + bytes);
    if (!block) return NULL;
    block->next = tasks->memory;
    block->bytes = bytes;
    tasks->memory = block;
    return block->data;
}

void cg_tasks_reset(cg_task_list *tasks) {
    while (tasks->memory) {
        struct cg_task_memory *block = tasks->memory;
        tasks->memory = block->next;
        block->next = tasks->spare;
        tasks->spare = block;
    }
    *tasks = (cg_task_list){.capacity = tasks->capacity,
                            .items = tasks->items,
                            .temporaries = tasks->temporaries,
                            .spare = tasks->spare};
}

void cg_tasks_free(cg_task_list *tasks) {
    cg_tasks_reset(tasks);
    while (tasks->spare) {
        struct cg_task_memory *block = tasks->spare;
        tasks->spare = block->next;
        free(block);
    }
    free(tasks->items);
    free(tasks->temporaries);
    *tasks = (cg_task_list){0};
}

cg_task cg_task_of(cg_task_kind kind, cg_contraction *contraction) {
    return (cg_task){.kind = kind,
                     .contraction = contraction,
                     .operand_count = kind == CG_TASK_ATTENTION ? CG_TENSOR_SLOTS : CG_SLOTS,
                     .operands = contraction->operands};
}

clgemm_status cg_tasks_add(cg_task_list *tasks, cg_task task) {
    enum { FIRST_CAPACITY = 4 };
    if (tasks->count == tasks->capacity) {
        int capacity = tasks->capacity ? 2 * tasks->capacity : FIRST_CAPACITY;
        cg_task *items = realloc(tasks->items, (size_t)capacity * sizeof *items);
        if (!items) return CG_NO_MEMORY();
        tasks->items = items;
        tasks->capacity = capacity;
    }
    tasks->items[tasks->count++] = task;
    return CLGEMM_SUCCESS;
}

void cg_tasks_set_source(cg_task_list *tasks, int first, const clgemm_problem *problem,
                         cg_form *form) {
    for (int i = first; i < tasks->count; i++)
        if (!tasks->items[i].source.form)
            tasks->items[i].source = (cg_task_source){problem, form, i - first};
}

static double work_of(const cg_contraction *contraction) {
    double work = 1;
    // The half lets the other axes still count where one is empty.
    for (int axis = 0; axis < CG_AXES; axis++) work *= (double)contraction->axes[axis].length + 0.5;
    return work;
}

int cg_largest_task(const cg_task_list *tasks) {
    int largest = 0;
    double most = -1;
    for (int i = 0; i < tasks->count; i++) {
        if (cg_has_one_kernel(tasks->items[i].kind)) continue;
        double work = work_of(tasks->items[i].contraction);
        if (work > most) {
            most = work;
            largest = i;
        }
    }
    return largest;
}

double cg_whole_over_piece(const cg_task_list *tasks) {
    if (!tasks->pieces[0]) return 1;
    double whole = 0;
    for (int i = 0; i < tasks->count; i++) whole += work_of(tasks->items[i].contraction);
    return whole / work_of(tasks->items[cg_largest_task(tasks)].contraction);
}

const cg_contraction *cg_joined_phases(const cg_task_list *tasks) {
    for (int i = 0; i < tasks->count; i++) {
        const cg_task *task = &tasks->items[i];
        if (task->kind == CG_TASK_CONTRACTION && task->contraction->phase_count)
            return task->contraction;
    }
    return NULL;
}
