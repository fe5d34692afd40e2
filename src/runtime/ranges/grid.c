#include "runtime/ranges/grid.h"

#include "ops/operation.h"

#include <inttypes.h>
#include <math.h>

static clgemm_role role_of(int size) { return (clgemm_role)(CLGEMM_SIZE_BATCH + size); }
static const char *name_of(int size) { return clgemm_role_name(role_of(size)); }
static int64_t values_in(const cg_range *range) {
    return (range->most - range->least) / range->step + 1;
}

cg_sizes cg_grid_most(const cg_grid *grid) {
    cg_sizes sizes;
    for (int size = 0; size < CG_SIZES; size++) sizes.of[size] = grid->ranges[size].most;
    return sizes;
}

clgemm_status cg_grid_resize(const cg_grid *grid, const clgemm_problem *most, const cg_sizes *sizes,
                             clgemm_problem *normal) {
    clgemm_problem resized = *most;
    for (int size = 0; size < CG_SIZES; size++)
        if (sizes->of[size] != grid->ranges[size].most)
            CG_TRY(cg_operation_of(most)->resize(&resized, role_of(size), sizes->of[size]));
    return cg_problem_resolve(&resized, normal);
}

// The step is the least power of two by which the size can shrink.
static clgemm_status find_step(const clgemm_problem *normal, int size, cg_grid *grid) {
    cg_range *range = &grid->ranges[size];
    clgemm_problem smaller;
    for (; range->most - range->step >= range->least; range->step *= 2) {
        cg_sizes sizes = cg_grid_most(grid);
        sizes.of[size] -= range->step;
        // A size that cannot change at all is refused by the operation, with its reason.
        smaller = *normal;
        CG_TRY(cg_operation_of(normal)->resize(&smaller, role_of(size), sizes.of[size]));
        if (cg_grid_resize(grid, normal, &sizes, &smaller) == CLGEMM_SUCCESS) break;
    }
    range->least += (range->most - range->least) % range->step;
    return CLGEMM_SUCCESS;
}

// Lines that change by whole blocks keep their vectors whole.
static clgemm_status mark_lines(const cg_range *range, int size, clgemm_problem *normal) {
    if (range->least == range->most || range->step >= CG_DEFAULT_ALIGNMENT) return CLGEMM_SUCCESS;
    clgemm_problem least = *normal;
    CG_TRY(cg_operation_of(normal)->resize(&least, role_of(size), range->least));
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        cg_tensor *tensor = &normal->tensors[slot];
        for (int d = 0; d < tensor->rank; d++)
            tensor->has_any_length |=
                tensor->strides[d] == 1 && tensor->sizes[d] != least.tensors[slot].sizes[d];
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status read_range(const clgemm_range *given, unsigned *seen, cg_grid *grid) {
    if (given->size < CLGEMM_SIZE_BATCH || given->size > CLGEMM_SIZE_K)
        return CG_INVALID("a range is for %" PRId64 ", which is none of CLGEMM_SIZE_BATCH to "
                          "CLGEMM_SIZE_K",
                          given->size);
    int size = (int)(given->size - CLGEMM_SIZE_BATCH);
    cg_range *range = &grid->ranges[size];
    if (*seen >> size & 1) return CG_INVALID("there are two ranges for %s", name_of(size));
    *seen |= 1U << size;
    if (range->most == 0)
        return CG_INVALID("the problem has no %s that could change", name_of(size));
    if (given->least < 1 || given->least > range->most)
        return CG_INVALID("the range of %s starts at %" PRId64
                          ", but must start from 1 to the problem's own %" PRId64,
                          name_of(size), given->least, range->most);
    range->least = given->least;
    return CLGEMM_SUCCESS;
}

// Intervals end where tiles do. At fineness 3 an octave has eight of them, at 0 it has one, and
// below that an interval has several octaves.
static int64_t next_top(int64_t top, int fineness) {
    enum { NARROWEST_TILE = 8 };
    if (fineness <= 0) return top << (1 - fineness);
    int64_t octave = 1;
    while (2 * octave <= top) octave *= 2;
    return top + cg_max(octave >> fineness, cg_min(octave, NARROWEST_TILE));
}

static void add_top(cg_range *range, int64_t top) {
    top -= cg_remainder(range->step - (range->most - top) % range->step, range->step);
    if (top >= range->least && (!range->count || top > range->tops[range->count - 1]))
        range->tops[range->count++] = top;
}

// The size 1 and the greatest size have intervals to themselves, since they lower differently: the
// first loses a dimension, and at the second, dimensions may merge. False if there are too many.
static bool divide(cg_range *range, int fineness) {
    range->count = 0;
    for (int64_t top = 1; top < range->most; top = next_top(top, fineness)) {
        if (range->count + 3 > CG_MAX_INTERVALS) return false;
        add_top(range, top);
    }
    add_top(range, range->most - range->step);
    range->tops[range->count++] = range->most;
    return true;
}

// Takes the finest cells of which there are not too many.
static void make_cells(cg_grid *grid) {
    enum { FINEST = 3 };
    int64_t cells = CG_HUGE;
    for (int fineness = FINEST; cells > CG_MAX_CELLS; fineness--) {
        cells = 1;
        for (cg_range *range = grid->ranges; range < grid->ranges + CG_SIZES; range++)
            cells = divide(range, fineness) ? cg_product(cells, range->count) : CG_HUGE;
    }
    grid->cell_count = (int)cells;
}

clgemm_status cg_grid_make(clgemm_problem *normal, const clgemm_range *ranges, int count,
                           cg_grid *grid) {
    const cg_operation *operation = cg_operation_of(normal);
    if (!operation->resize)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "there are no plans for ranges of this %s",
                       operation->noun);
    for (int size = 0; size < CG_SIZES; size++) {
        int64_t most = operation->size_of(normal, role_of(size));
        grid->ranges[size] = (cg_range){.least = most, .most = most, .step = 1};
    }
    unsigned seen = 0;
    for (int i = 0; i < count; i++) CG_TRY(read_range(&ranges[i], &seen, grid));
    grid->size_count = 1;
    for (int size = 0; size < CG_SIZES; size++) {
        CG_TRY(find_step(normal, size, grid));
        CG_TRY(mark_lines(&grid->ranges[size], size, normal));
        grid->size_count = cg_product(grid->size_count, values_in(&grid->ranges[size]));
    }
    make_cells(grid);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_grid_check(const cg_grid *grid, const cg_sizes *sizes) {
    for (int size = 0; size < CG_SIZES; size++) {
        const cg_range *range = &grid->ranges[size];
        int64_t value = sizes->of[size];
        if (value < range->least || value > range->most)
            return CG_INVALID("%s is %" PRId64 ", but the plan is for %" PRId64 " to %" PRId64,
                              name_of(size), value, range->least, range->most);
        if (cg_remainder(value - range->least, range->step))
            return CG_INVALID("%s is %" PRId64
                              ", but the plan's tensors come in blocks of %" PRId64,
                              name_of(size), value, range->step);
    }
    return CLGEMM_SUCCESS;
}

cg_cell cg_grid_cell(const cg_grid *grid, int cell) {
    cg_cell bounds;
    for (int size = 0; size < CG_SIZES; size++) {
        const cg_range *range = &grid->ranges[size];
        int at = cell % range->count;
        bounds.low.of[size] = at ? range->tops[at - 1] + range->step : range->least;
        bounds.top.of[size] = range->tops[at];
        cell /= range->count;
    }
    return bounds;
}

int cg_grid_cell_of(const cg_grid *grid, const cg_sizes *sizes) {
    int cell = 0;
    for (int size = CG_SIZES - 1; size >= 0; size--) {
        const cg_range *range = &grid->ranges[size];
        int at = 0;
        while (range->tops[at] < sizes->of[size]) at++;
        cell = cell * range->count + at;
    }
    return cell;
}

int cg_grid_neighbour(const cg_grid *grid, int cell, int size, int by) {
    int stride = 1;
    for (int faster = 0; faster < size; faster++) stride *= grid->ranges[faster].count;
    int at = cell / stride % grid->ranges[size].count + by;
    return at >= 0 && at < grid->ranges[size].count ? cell + by * stride : -1;
}

// Half of the calls are taken to spread evenly over the values, and half over the octaves. A model
// that decodes makes further calls with a size of 1.
double cg_grid_weight(const cg_grid *grid, int cell) {
    static const double decoding_share = 0.5;
    cg_cell bounds = cg_grid_cell(grid, cell);
    double weight = 1;
    for (int size = 0; size < CG_SIZES; size++) {
        const cg_range *range = &grid->ranges[size];
        if (range->count == 1) continue;
        double low = (double)bounds.low.of[size];
        double end = (double)(bounds.top.of[size] + range->step);
        double least = (double)range->least;
        double last_end = (double)(range->most + range->step);
        weight *= ((end - low) / (last_end - least) + log(end / low) / log(last_end / least)) / 2 +
                  (low == 1 ? decoding_share : 0);
    }
    return weight;
}

int64_t cg_grid_number_of(const cg_grid *grid, const cg_sizes *sizes) {
    int64_t number = 0;
    for (int size = CG_SIZES - 1; size >= 0; size--) {
        const cg_range *range = &grid->ranges[size];
        if (range->least == range->most) continue;
        number = number * values_in(range) + (sizes->of[size] - range->least) / range->step;
    }
    return number;
}

cg_sizes cg_grid_sizes_at(const cg_grid *grid, int64_t number) {
    cg_sizes sizes;
    for (int size = 0; size < CG_SIZES; size++) {
        const cg_range *range = &grid->ranges[size];
        sizes.of[size] = range->least + number % values_in(range) * range->step;
        number /= values_in(range);
    }
    return sizes;
}

void cg_grid_print(const cg_grid *grid, const cg_cell *cell, cg_text *text) {
    for (int size = 0; size < CG_SIZES; size++) {
        if (grid->ranges[size].least == grid->ranges[size].most) continue;
        cg_text_format(text, " %s=%" PRId64, name_of(size), cell->low.of[size]);
        if (cell->top.of[size] > cell->low.of[size])
            cg_text_format(text, "..%" PRId64, cell->top.of[size]);
    }
}
