// What shared code knows of an operation. Each has a folder under src/ops, which defines its
// cg_operation, and a row in operations.c.
#ifndef CLGEMM_OPS_OPERATION_H
#define CLGEMM_OPS_OPERATION_H

#include "ir/task.h"
#include "ops/problem.h"

typedef struct cg_resizing cg_resizing; // see ops/shrink.h
typedef struct cg_settings cg_settings; // see ops/settings.h

// A form that the selector takes in place of the usual one if it predicts a shorter time.
typedef struct {
    cg_form *lower;
    bool (*applies)(const clgemm_problem *normal);
    bool adds_atomically; // under a recipe, it is taken exactly if that says finish=atomic
    bool relays_inputs;   // likewise for relayout=yes, under a recipe that names a kernel
    bool is_on_request;   // it is never taken without such a recipe
} cg_alternative;

typedef struct {
    const char *name;             // the first word of the problem's text
    const char *noun;             // for messages
    clgemm_operation first, last; // the public constants that stand for it

    bool takes_complex;
    bool has_real_alpha, has_real_beta; // even with complex tensors
    bool may_overwrite_b;               // B may be the same memory as D

    // The last two dimensions of each tensor are rows and columns, and the others a batch.
    bool has_matrices;
    // The dimension, of D's rank, along which a vector in `slot` runs.
    int (*vector_dim)(const clgemm_problem *problem, int slot);
    // The rank of the normal form, and the size that a tensor which broadcasts has in a dimension
    // unless it has 1. NULL: both are D's.
    int (*rank_of)(const clgemm_problem *problem);
    int64_t (*broadcast_size)(const clgemm_problem *problem, int slot, int dim);
    // Whether it takes the tensor in `slot`. NULL: those that every contraction takes.
    bool (*takes)(int slot);
    // The type that the text gives a special tensor. `type` is the value of type=.
    clgemm_type (*default_type)(const clgemm_problem *problem, int slot, clgemm_type type);
    // The dimension along which the blocks of an input lie, if it may have a block format or a
    // table of values; otherwise -1. NULL if none may.
    int (*block_dim)(const clgemm_problem *problem, int slot);

    // Validation. The first is asked of A, B and D as they were given. The second is called once
    // every tensor has the rank of D, and may fill in attributes that were left unset.
    clgemm_status (*check_rank)(const clgemm_problem *problem, int slot);
    clgemm_status (*check_sizes)(clgemm_problem *problem);

    // The text form. `words` ends with NULL. parse() sets the attributes, and the sizes and strides
    // of A, B, D and the special tensors that are present. It may lay out C too, which otherwise
    // lies as D does.
    const char *const *words;
    clgemm_status (*parse)(const cg_settings *settings, clgemm_problem *problem);
    // Writes the operation's own words. `implied` is a copy of the problem, in which it gives
    // those tensors the sizes and strides that those words stand for.
    void (*print)(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied);

    // Where it can, the usual form needs no temporaries, so that a workspace limit of 0 still gives
    // a plan.
    cg_form *lower;
    cg_form *lower_unjoined; // the same without joined phases; NULL if it never joins any
    const cg_alternative *alternatives;
    int alternative_count;
    // Cuts D into about pieces[0] by pieces[1] subproblems along m and n, each of which reads only
    // its own part of A and B. NULL if the operation cannot.
    clgemm_status (*lower_in_pieces)(const clgemm_problem *normal, const int *pieces,
                                     cg_task_list *tasks);
    // The share of input A or B that the largest of `count` such pieces reads.
    double (*share_of_piece)(const clgemm_problem *normal, int input, int count);
    cg_form *pack[CLGEMM_B + 1]; // the copy that packs A or B; NULL if it cannot be bound packed
    // Checks that `role` can come from such a checkpoint, makes it as dense as it is there, and
    // gives the copy that imports it. NULL if nothing can.
    clgemm_status (*prepare_import)(clgemm_problem *normal, clgemm_role role,
                                    clgemm_checkpoint checkpoint, cg_form **form);
    // The most workspace that a plan takes unless a recipe is forced; NULL if there is no bound.
    int64_t (*most_workspace)(const clgemm_problem *normal);
    // For plans over ranges: sets one size, CLGEMM_SIZE_BATCH to CLGEMM_SIZE_K, in every tensor
    // that has it, and keeps the strides. NULL if the operation's sizes cannot change.
    clgemm_status (*resize)(clgemm_problem *normal, clgemm_role size, int64_t value);
    // What that size is now; 0 if the problem has no such size.
    int64_t (*size_of)(const clgemm_problem *normal, clgemm_role size);

    // For the self-check. shrink() chooses small sizes for A, B, D and the special tensors, and
    // adjusts the attributes.
    void (*shrink)(clgemm_problem *problem, cg_resizing *resizing);
    // The last resort: a problem that keeps only the types and the math mode of `normal`.
    clgemm_status (*make_bare)(const clgemm_problem *normal, const cg_resizing *resizing,
                               clgemm_problem *bare);
} cg_operation;

// NULL for an index past the last row, or a value that is no clgemm_operation.
const cg_operation *cg_operation_at(int index);
const cg_operation *cg_find_operation(clgemm_operation value);
// An operation may have a second row, for complex types. This gives that one, or else the same.
const cg_operation *cg_complex_row(const cg_operation *operation);

static inline const cg_operation *cg_operation_of(const clgemm_problem *problem) {
    const cg_operation *operation = cg_find_operation(problem->operation);
    return cg_is_complex(problem->tensors[CLGEMM_A].type) ? cg_complex_row(operation) : operation;
}

// Whether the problem's alpha, or its beta, may have an imaginary part.
static inline bool cg_takes_imaginary(const clgemm_problem *problem, bool is_beta) {
    const cg_operation *operation = cg_operation_of(problem);
    return cg_is_complex(problem->tensors[CLGEMM_A].type) &&
           !(is_beta ? operation->has_real_beta : operation->has_real_alpha);
}

static inline bool cg_operation_takes(const cg_operation *operation, int slot) {
    if (operation->takes) return operation->takes(slot);
    return slot <= CLGEMM_B_SUMS || cg_is_post_operand(slot);
}

#endif
