// A product in pieces: D is cut along m and n, and each piece is a product of its own. A piece
// copies only its own rows of A and columns of B, so the copies take less workspace.
#include "ops/gemm/gemm.h"
#include "ops/gemm/indices.h"
#include "ops/lower.h"

// A piece holds whole tiles, and starts as aligned as the whole tensor does.
enum { GRAIN = 256 };

// The dimension along which pieces of A or B follow each other, which is also D's.
static int dim_of(const clgemm_problem *normal, int input) {
    return normal->tensors[CLGEMM_D].rank - 2 + input;
}

static bool is_cut(const clgemm_problem *normal, int slot, int input) {
    const cg_tensor *tensor = &normal->tensors[slot];
    return tensor->type && !cg_is_index(slot) && cg_owner_of(slot) != CLGEMM_A + CLGEMM_B - input &&
           tensor->sizes[dim_of(normal, input)] > 1;
}

static int64_t length_of(const clgemm_problem *normal, int input) {
    return normal->tensors[CLGEMM_D].sizes[dim_of(normal, input)];
}

// It holds an even number of each tensor's blocks, so that 4-bit zero points start at a byte.
static int64_t piece_length(const clgemm_problem *normal, int input, int count) {
    int64_t length = cg_max(length_of(normal, input), 1);
    if (input == CLGEMM_A && cg_gemm_is_indexed(normal)) return length; // they count whole rows
    int64_t grain = GRAIN;
    for (int slot = 0; slot < CG_TENSOR_SLOTS && grain < length; slot++) {
        if (!cg_is_quantiser(slot) || !is_cut(normal, slot, input)) continue;
        int64_t pair = 2 * normal->tensors[slot].block[dim_of(normal, input)];
        grain = cg_product(grain / cg_gcd(grain, pair), pair);
    }
    return cg_min(cg_round_up(cg_ceil_div(length, cg_max(count, 1)), grain), length);
}

double cg_gemm_share_of_piece(const clgemm_problem *normal, int input, int count) {
    return (double)piece_length(normal, input, count) / (double)cg_max(length_of(normal, input), 1);
}

// Narrows the tensors of `piece` to `length` rows or columns from `start` on.
static void cut(const clgemm_problem *normal, int input, int64_t start, int64_t length,
                clgemm_problem *piece, cg_location *locations) {
    if (length >= length_of(normal, input)) return;
    int dim = dim_of(normal, input);
    length = cg_min(length, length_of(normal, input) - start);
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        if (!is_cut(normal, slot, input)) continue;
        cg_tensor *tensor = &piece->tensors[slot];
        int64_t block = cg_is_quantiser(slot) ? tensor->block[dim] : 1;
        locations[slot].base += cg_bytes_of(tensor->type, start / block * tensor->strides[dim]);
        tensor->sizes[dim] = cg_ceil_div(length, block);
    }
    // The first piece has already added up the other input.
    if (start > 0) piece->tensors[cg_sums_of(CLGEMM_A + CLGEMM_B - input)] = cg_no_tensor();
}

static clgemm_status lower_piece(const clgemm_problem *normal, const int64_t *starts,
                                 const int64_t *lengths, cg_task_list *tasks) {
    clgemm_problem piece = *normal;
    cg_location locations[CG_TENSOR_SLOTS];
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        locations[slot] = (cg_location){slot, cg_role_of(slot), 0};
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_tensor *tensor = &piece.tensors[input];
        if (tensor->packed) cg_gemm_substitute_packed(tensor, input);
        tensor->packed = false;
        cut(normal, input, starts[input], lengths[input], &piece, locations);
    }
    const cg_subproblem part = {&piece, NULL, locations, CG_TENSOR_SLOTS, .has_own_scalars = false};
    return cg_lower_subproblem(&part, tasks);
}

clgemm_status cg_gemm_lower_in_pieces(const clgemm_problem *normal, const int *pieces,
                                      cg_task_list *tasks) {
    int64_t lengths[2];
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        lengths[input] = piece_length(normal, input, pieces[input]);
        tasks->pieces[input] = (int)cg_ceil_div(length_of(normal, input), lengths[input]);
    }
    for (int row = 0; row < tasks->pieces[CLGEMM_A]; row++)
        for (int col = 0; col < tasks->pieces[CLGEMM_B]; col++)
            CG_TRY(lower_piece(normal, (int64_t[]){row * lengths[0], col * lengths[1]}, lengths,
                               tasks));
    return CLGEMM_SUCCESS;
}
