// An operation lowers to a list of tasks, which run in order. A task hands a result to a later one
// through a temporary: a tensor that lives in the plan's workspace.
#ifndef CLGEMM_IR_TASK_H
#define CLGEMM_IR_TASK_H

#include "ir/complex_scalars.h"
#include "ir/contraction.h"
#include "ir/triangles.h"

typedef enum {
    CG_TASK_CONTRACTION,
    CG_TASK_COPY,        // packs A into D, along the batch, m and k of a contraction that has no B
    CG_TASK_ATTENTION,   // its contraction is that of the scores; see ir/attention.h
    CG_TASK_SCALED_COPY, // this and the next are described in ir/triangles.h
    CG_TASK_SOLVE,
    CG_TASK_KINDS
} cg_task_kind;

// Such a task has no entries in the catalog, and no design.
static inline bool cg_has_one_kernel(cg_task_kind kind) {
    return kind != CG_TASK_CONTRACTION && kind != CG_TASK_ATTENTION;
}

// An operand with the role CG_FIRST_TEMPORARY + i lies in temporary i of its list.
enum { CG_FIRST_TEMPORARY = 1 << 16, CG_TEMPORARY_ALIGNMENT = 128 };

typedef struct cg_task_list cg_task_list;

// One way to compute a problem in normal form. It appends its tasks to the list, and none if the
// outputs are empty.
typedef clgemm_status cg_form(const clgemm_problem *normal, cg_task_list *tasks);

// The task is number `index` of those that `form` makes of `problem`. The self-check shrinks that
// problem and lowers it again.
typedef struct {
    const clgemm_problem *problem;
    cg_form *form;
    int index;
} cg_task_source;

typedef struct {
    cg_task_kind kind;
    cg_contraction *contraction; // the work, which each kind reads in its own way
    int operand_count;           // as many as the kind has; one without a type is absent
    cg_operand *operands;
    bool has_own_scalars;       // a call's alpha and beta do not replace the task's
    cg_scalar_rule alpha, beta; // otherwise, what it makes of them
    cg_triangles triangles;     // of a scaled copy or a solve
    int64_t workspace_start;    // its own scratch begins here, above the temporaries that are live
    cg_task_source source;
} cg_task;

typedef struct {
    const char *name; // a literal, for people to read
    int64_t bytes;
    int first, last; // the tasks from its first use to its last; none if first > last
    int64_t offset;  // in the workspace
} cg_temporary;

// It starts as zeros.
struct cg_task_list {
    int count, capacity;
    cg_task *items;
    int temporary_count;
    cg_temporary *temporaries;
    int64_t temporary_bytes; // the workspace that they take together
    int pieces[2];           // of D along m and n, if each task computes one; otherwise zeros
    bool is_relaid;          // whether the first tasks copy inputs into another layout
    struct cg_task_memory *memory, *spare;
};

// Memory for the work that tasks point to, freed with the list. NULL if there is none left.
void *cg_tasks_memory(cg_task_list *tasks, size_t bytes);
// Empties the list, but keeps its memory, so that filling it likewise again allocates nothing.
void cg_tasks_reset(cg_task_list *tasks);
void cg_tasks_free(cg_task_list *tasks);

cg_task cg_task_of(cg_task_kind kind, cg_contraction *contraction);
clgemm_status cg_tasks_add(cg_task_list *tasks, cg_task task);
// Gives each task from `first` on this source, unless it has one already.
void cg_tasks_set_source(cg_task_list *tasks, int first, const clgemm_problem *problem,
                         cg_form *form);
// The index of the task with the most arithmetic.
int cg_largest_task(const cg_task_list *tasks);
// The arithmetic of all the pieces over that of the largest; 1 if the list is not in pieces.
double cg_whole_over_piece(const cg_task_list *tasks);
// The contraction that joins phases; NULL if there is none.
const cg_contraction *cg_joined_phases(const cg_task_list *tasks);

// `role` gets the role by which operands refer to the new temporary. A form puts a subproblem's
// tensor there (see ops/lower.h), so that the self-check can run that task by itself.
clgemm_status cg_add_temporary(cg_task_list *tasks, const char *name, int64_t bytes, int *role);
static inline bool cg_is_temporary(int role) { return role >= CG_FIRST_TEMPORARY; }
// Finds each temporary's lifetime and offset, and each task's workspace_start. Temporaries whose
// lifetimes do not meet may share memory.
void cg_place_temporaries(cg_task_list *tasks);
// The workspace that the list needs if task `index` takes `scratch` bytes and the others none.
int64_t cg_workspace_with(const cg_task_list *tasks, int index, int64_t scratch);

#endif
