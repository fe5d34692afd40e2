#include "tune/efficiency.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kinds[SHAPE_KINDS] = {"GEMM", "convolution", "attention"};

static double seconds_of(const replay *result, int row) {
    return result->model->rows[row].measured->seconds;
}

static const char *brief_of(const replay *result, int row) {
    return result->model->rows[row].measured->brief;
}

static tool_status select_for(const replay *result, const shape *which, selection *made) {
    char choice[BRIEF_BYTES];
    TOOL_TRY(scorer_choice(result->model, which, choice));
    *made = (selection){which, which->first, which->first, .is_stand_in = true};
    for (int row = which->first; row < which->first + which->count; row++) {
        if (seconds_of(result, row) < seconds_of(result, made->best)) made->best = row;
        bool is_choice = strcmp(brief_of(result, row), choice) == 0;
        if (is_choice ||
            (made->is_stand_in && result->predicted[row] < result->predicted[made->chosen]))
            made->chosen = row;
        made->is_stand_in &= !is_choice;
    }
    made->efficiency = seconds_of(result, made->best) / seconds_of(result, made->chosen);
    return TOOL_OK;
}

static int worse_first(const void *left, const void *right) {
    const selection *a = left;
    const selection *b = right;
    if (a->efficiency != b->efficiency) return a->efficiency < b->efficiency ? -1 : 1;
    return a->best - b->best;
}

tool_status replay_run(const scorer *model, replay *result) {
    *result = (replay){.model = model,
                       .predicted = calloc((size_t)model->row_count, sizeof(double)),
                       .items = calloc((size_t)model->shape_count, sizeof(selection))};
    if (!result->predicted || !result->items) return TOOL_NO_MEMORY();
    TOOL_TRY(scorer_predict(model, true, result->predicted));
    for (const shape *each = model->shapes; each < model->shapes + model->shape_count; each++)
        if (each->count > 1) TOOL_TRY(select_for(result, each, &result->items[result->count++]));
    qsort(result->items, (size_t)result->count, sizeof *result->items, worse_first);
    return TOOL_OK;
}

void replay_free(replay *result) {
    free(result->predicted);
    free(result->items);
    *result = (replay){0};
}

typedef struct {
    int count, stand_ins;
    double mean, fifth_percentile, worst;
    double error; // of the predicted time of the choice, as a mean factor
} summary;

static bool belongs(const selection *each, shape_kind kind, bool is_left_out) {
    return each->which->kind == kind && each->which->is_left_out == is_left_out;
}

static summary summarise(const replay *result, shape_kind kind, bool is_left_out) {
    const selection *end = result->items + result->count;
    summary sum = {0};
    for (const selection *each = result->items; each < end; each++) {
        if (!belongs(each, kind, is_left_out)) continue;
        if (sum.count++ == 0) sum.worst = each->efficiency;
        sum.stand_ins += each->is_stand_in;
        sum.mean += log(each->efficiency);
        sum.error += fabs(result->predicted[each->chosen] - log(seconds_of(result, each->chosen)));
    }
    int rank = (sum.count + 19) / 20;
    for (const selection *each = result->items; each < end; each++)
        if (belongs(each, kind, is_left_out) && --rank == 0)
            sum.fifth_percentile = each->efficiency;
    sum.mean = sum.count ? exp(sum.mean / sum.count) : 0;
    sum.error = sum.count ? exp(sum.error / sum.count) : 1;
    return sum;
}

void replay_print(const replay *result, const char *title) {
    printf("\n%-22s problems  geo. mean  5th pct.  worst  untimed  time error\n", title);
    for (int line = 0; line < 2 * SHAPE_KINDS; line++) {
        shape_kind kind = (shape_kind)(line % SHAPE_KINDS);
        bool is_left_out = line < SHAPE_KINDS;
        summary sum = summarise(result, kind, is_left_out);
        if (!sum.count) continue;
        printf("%-9s %-12s %8d %10.3f %9.3f %6.3f %8d %10.0f%%\n",
               is_left_out ? "left out" : "in fit", kinds[kind], sum.count, sum.mean,
               sum.fifth_percentile, sum.worst, sum.stand_ins, 100 * (sum.error - 1));
    }
}

static void print_row(const replay *result, const char *label, int row) {
    printf("      %-8s %9.1f us, predicted %9.1f  %s\n", label, 1e6 * seconds_of(result, row),
           1e6 * exp(result->predicted[row]), brief_of(result, row));
}

void replay_print_worst(const replay *result, int count) {
    for (int i = 0; i < count && i < result->count; i++) {
        const selection *each = &result->items[i];
        printf("%s%.3f %s%s\n", i ? "" : "\n", each->efficiency, each->which->problem->text,
               each->which->is_left_out ? "  (left out)" : "");
        print_row(result, each->is_stand_in ? "stand-in" : "chosen", each->chosen);
        print_row(result, "best", each->best);
    }
}

tool_status replay_require(const replay *result, double floor) {
    int count = 0;
    int stand_ins = 0;
    for (shape_kind kind = 0; kind < SHAPE_KINDS; kind++) {
        summary sum = summarise(result, kind, true);
        if (sum.count && sum.mean < floor)
            return TOOL_FAIL("selection efficiency for %s is %.4f, below the floor of %g",
                             kinds[kind], sum.mean, floor);
        count += sum.count;
        stand_ins += sum.stand_ins;
    }
    if (!count) return TOOL_FAIL("no problem with a choice was left out of the fit; measure more");
    if (2 * stand_ins <= count) return TOOL_OK;
    return TOOL_FAIL("the choice was not timed on %d of %d problems, so these timings say too "
                     "little about this catalog; measure again",
                     stand_ins, count);
}
