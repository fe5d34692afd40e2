// A trust-region method. Asking the library for predictions is slow, so each round measures the
// model's slopes once, minimises that linear model within a bounded distance, and keeps the step if
// the library's own predictions improve. The unknowns are the logarithms of the constants over
// their starting values.
#include "tune/fitter.h"

#include "bench/interrupts.h"
#include "tune/loss.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 16, DESCENT_STEPS = 200, EXACT_DIGITS = 12 };

static const double nudge = 0.02;
static const double prior_weight = 0.05;

// A timing depends only on the family's constants and on its own entry's. So one finite difference
// can change the same-named constant of every entry at once. Such a set is called a direction.
typedef struct {
    scorer *model;
    constant_list *constants;
    double prior;
    int directions;
    int *direction_of; // each constant's; -1 if it is held
    int *moved_by;     // rows by directions: the constant, or -1
    double *jacobian;  // likewise
    loss_terms terms;
    double *predicted, *tried, *slopes;                  // for each row
    double *start, *at, *next, *gradient, *mean, *power; // for each constant
} fitter;

static size_t cell(const fitter *f, int row, int direction) {
    return (size_t)row * (size_t)f->directions + (size_t)direction;
}

static void find_directions(fitter *f) {
    const constant *items = f->constants->items;
    for (int i = 0; i < f->constants->count; i++) {
        int same = 0;
        while (strcmp(items[same].name, items[i].name) != 0 ||
               !items[same].entry[0] != !items[i].entry[0] ||
               items[same].is_held != items[i].is_held)
            same++;
        if (items[i].is_held)
            f->direction_of[i] = -1;
        else
            f->direction_of[i] = same < i ? f->direction_of[same] : f->directions++;
    }
}

static void link_row(fitter *f, int row) {
    const char *brief = f->model->rows[row].measured->brief;
    size_t length = strcspn(brief, " ");
    for (int d = 0; d < f->directions; d++) f->moved_by[cell(f, row, d)] = -1;
    for (int i = 0; i < f->constants->count; i++) {
        const char *entry = f->constants->items[i].entry;
        bool applies = !*entry || (strncmp(entry, brief, length) == 0 && !entry[length]);
        if (applies && f->direction_of[i] >= 0) f->moved_by[cell(f, row, f->direction_of[i])] = i;
    }
}

// `numbers` gets the one block that holds every array of reals.
static tool_status prepare(fitter *f, double **numbers) {
    size_t rows = (size_t)f->model->row_count;
    size_t count = (size_t)f->constants->count;
    f->direction_of = calloc(count, sizeof *f->direction_of);
    if (!f->direction_of) return TOOL_NO_MEMORY();
    find_directions(f);
    double **by_row[] = {&f->terms.measured, &f->terms.weights, &f->predicted, &f->tried,
                         &f->slopes};
    double **by_constant[] = {&f->start, &f->at, &f->next, &f->gradient, &f->mean, &f->power};
    size_t cells = rows * (size_t)f->directions;
    f->moved_by = calloc(cells + 1, sizeof *f->moved_by);
    f->jacobian = *numbers =
        calloc(cells + rows * (size_t)CG_COUNT(by_row) + count * (size_t)CG_COUNT(by_constant),
               sizeof(double));
    if (!f->moved_by || !*numbers) return TOOL_NO_MEMORY();
    double *unused = *numbers + cells;
    for (int i = 0; i < CG_COUNT(by_row); i++, unused += rows) *by_row[i] = unused;
    for (int i = 0; i < CG_COUNT(by_constant); i++, unused += count) *by_constant[i] = unused;
    for (size_t i = 0; i < count; i++) f->start[i] = f->constants->items[i].value;
    for (int row = 0; row < f->model->row_count; row++) {
        f->terms.measured[row] = log(f->model->rows[row].measured->seconds);
        link_row(f, row);
    }
    return TOOL_OK;
}

static void adopt(const fitter *f, const double *point) {
    for (int i = 0; i < f->constants->count; i++)
        f->constants->items[i].value = f->start[i] * exp(point[i]);
}

static tool_status predict(const fitter *f, const double *point, double *logs) {
    adopt(f, point);
    TOOL_TRY(scorer_use(f->model, f->constants, EXACT_DIGITS));
    return scorer_predict(f->model, false, logs);
}

static tool_status take_slopes(const fitter *f) {
    for (int d = 0; d < f->directions; d++) {
        for (int i = 0; i < f->constants->count; i++)
            f->next[i] = f->at[i] + (f->direction_of[i] == d ? nudge : 0);
        TOOL_TRY(predict(f, f->next, f->tried));
        for (int row = 0; row < f->model->row_count; row++)
            f->jacobian[cell(f, row, d)] = (f->tried[row] - f->predicted[row]) / nudge;
    }
    return TOOL_OK;
}

static double objective(const fitter *f, const double *point, const double *logs) {
    double loss = loss_of(f->model, &f->terms, logs, f->slopes);
    for (int i = 0; i < f->constants->count; i++) loss += f->prior * point[i] * point[i];
    return loss;
}

// Of the linear model, at `next`.
static void take_gradient(const fitter *f) {
    for (int row = 0; row < f->model->row_count; row++) {
        f->tried[row] = f->predicted[row];
        for (size_t at = cell(f, row, 0); at < cell(f, row + 1, 0); at++) {
            int i = f->moved_by[at];
            if (i >= 0) f->tried[row] += f->jacobian[at] * (f->next[i] - f->at[i]);
        }
    }
    loss_of(f->model, &f->terms, f->tried, f->slopes);
    for (int i = 0; i < f->constants->count; i++) f->gradient[i] = 2 * f->prior * f->next[i];
    for (int row = 0; row < f->model->row_count; row++)
        for (size_t at = cell(f, row, 0); at < cell(f, row + 1, 0); at++)
            if (f->moved_by[at] >= 0)
                f->gradient[f->moved_by[at]] += f->jacobian[at] * f->slopes[row];
}

// Adam's method, which suits unknowns that have from two rows to thousands behind them.
static void descend(const fitter *f, double reach) {
    for (int i = 0; i < f->constants->count; i++) {
        f->next[i] = f->at[i];
        f->mean[i] = f->power[i] = 0;
    }
    for (int step = 1; step <= DESCENT_STEPS; step++) {
        take_gradient(f);
        double pace = reach / 12 * (1 - (double)step / (DESCENT_STEPS + 1));
        pace *= sqrt(1 - pow(0.99, step)) / (1 - pow(0.85, step));
        for (int i = 0; i < f->constants->count; i++) {
            f->mean[i] += 0.15 * (f->gradient[i] - f->mean[i]);
            f->power[i] += 0.01 * (f->gradient[i] * f->gradient[i] - f->power[i]);
            double moved = f->next[i] - pace * f->mean[i] / (sqrt(f->power[i]) + 1e-6);
            f->next[i] = fmin(fmax(moved, f->at[i] - reach), f->at[i] + reach);
        }
    }
}

// Gives the share by which the objective fell, and adapts `reach` to how well the step went.
static tool_status improve(const fitter *f, double *reach, double *gain) {
    enum { TRIES = 4 };
    loss_weigh(f->model, f->predicted, &f->terms);
    double before = objective(f, f->at, f->predicted);
    TOOL_TRY(take_slopes(f));
    *gain = 0;
    for (int try = 0; try < TRIES && *gain == 0; try++) {
        descend(f, *reach);
        double promised = before - objective(f, f->next, f->tried);
        TOOL_TRY(predict(f, f->next, f->tried));
        double fall = before - objective(f, f->next, f->tried);
        if (fall < promised / 2) *reach /= 2;
        if (fall > promised * 0.8) *reach = fmin(*reach * 1.5, 0.6);
        if (fall <= 0) continue;
        *gain = fall / before;
        memcpy(f->at, f->next, (size_t)f->constants->count * sizeof *f->at);
        memcpy(f->predicted, f->tried, (size_t)f->model->row_count * sizeof *f->tried);
    }
    return TOOL_OK;
}

static tool_status search(const fitter *f) {
    double reach = 0.5;
    double gain = 1;
    TOOL_TRY(predict(f, f->at, f->predicted));
    for (int round = 0; round < ROUNDS && gain > 0.001 && !was_interrupted(); round++) {
        tool_progress("fitting: round %d of at most %d", round + 1, ROUNDS);
        TOOL_TRY(improve(f, &reach, &gain));
    }
    tool_progress_clear();
    adopt(f, f->at);
    return TOOL_OK;
}

tool_status fit_constants(scorer *model, double prior, constant_list *constants) {
    fitter f = {.model = model, .constants = constants, .prior = prior * prior_weight};
    double *numbers = NULL;
    tool_status status = prepare(&f, &numbers);
    if (status == TOOL_OK) status = search(&f);
    free(numbers);
    free(f.moved_by);
    free(f.direction_of);
    return status;
}
