#include "ops/conv/phases.h"

#include <stdlib.h>
#include <string.h>

static bool lie_alike(const cg_operand *a, const cg_operand *b) {
    if (memcmp(a->stride, b->stride, sizeof a->stride) != 0 || a->window_count != b->window_count)
        return false;
    for (int w = 0; w < a->window_count; w++) {
        cg_window moved = b->windows[w];
        moved.origin = a->windows[w].origin;
        if (memcmp(&moved, &a->windows[w], sizeof moved) != 0) return false;
    }
    return !a->type || (a->origin - b->origin) * clgemm_type_bits(a->type) % 8 == 0;
}

static bool are_alike(const cg_contraction *a, const cg_contraction *b) {
    for (int axis = 0; axis < CG_AXES; axis++) {
        const cg_axis *along = &a->axes[axis];
        if (along->dims != b->axes[axis].dims ||
            (axis != CG_K && memcmp(along->size, b->axes[axis].size, sizeof along->size) != 0))
            return false;
    }
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (!lie_alike(&a->operands[slot], &b->operands[slot])) return false;
    return true;
}

// One program serves all phases, so an operand is aligned only as far as in every one of them.
static void limit_alignments(const cg_contraction *phase, cg_contraction *joint) {
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &joint->operands[slot];
        if (!operand->type) continue;
        int64_t apart = llabs(phase->operands[slot].origin - operand->origin);
        operand->alignment =
            cg_power_of_two_in(cg_bytes_of(operand->type, apart), operand->alignment);
    }
}

static bool comes_before(const cg_contraction *a, const cg_contraction *b) {
    if (a->axes[CG_K].length != b->axes[CG_K].length)
        return a->axes[CG_K].length > b->axes[CG_K].length;
    return a->operands[CLGEMM_D].origin < b->operands[CLGEMM_D].origin;
}

// For items this large, qsort() allocates, and selection would then take fresh pages each time.
static void sort_by_depth(cg_contraction *phases, int count) {
    for (int i = 0; i < count; i++) {
        int first = i;
        for (int j = i + 1; j < count; j++)
            if (comes_before(&phases[j], &phases[first])) first = j;
        if (first == i) continue;
        cg_contraction displaced = phases[i];
        phases[i] = phases[first];
        phases[first] = displaced;
    }
}

bool cg_join_phases(cg_contraction *phases, int count) {
    if (count < 2 || count > CG_MAX_PHASES) return false;
    for (int i = 0; i < count; i++)
        if (phases[i].axes[CG_K].length == 0 || !are_alike(phases, &phases[i])) return false;

    // The deepest goes first, so that the last tiles of the launch are short ones.
    sort_by_depth(phases, count);
    memmove(phases + 1, phases, (size_t)count * sizeof *phases);
    cg_contraction *joint = phases;
    joint->phases = phases + 1;
    joint->phase_count = count;
    for (int i = 0; i < count; i++) limit_alignments(&joint->phases[i], joint);
    return true;
}
