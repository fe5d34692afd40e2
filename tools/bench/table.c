#include "bench/table.h"

#include "bench/csv.h"
#include "bench/recipes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With --csv, standard output holds nothing else.
static FILE *remarks(const result_table *table) { return table->as_csv ? stderr : stdout; }

static void emit_csv(const result_table *table, size_t from) {
    if (table->as_csv && !table->csv.failed) fputs(table->csv.data + from, stdout);
}

static const char *clock_name(const result_table *table) {
    return table->uses_device_clock ? "device" : "host";
}

void table_begin(result_table *table) {
    const tool_device *device = &table->session->device;
    fprintf(remarks(table), "# %s, driver %s", device->name, device->driver);
    cg_text_format(&table->csv, "problem,recipe,microseconds,tflops,gbps,error");
    for (int i = 0; i < table->peer_count; i++) {
        const char *name = table->peers[i]->name;
        fprintf(remarks(table), "; %s", table->versions[i]);
        cg_text_format(&table->csv, ",%s_microseconds,%s_ratio,%s_error", name, name, name);
    }
    fprintf(remarks(table), "; on the %s's clock\n", clock_name(table));
    cg_text_format(&table->csv, ",device,driver,note,clock,host_microseconds");
    for (int i = 0; i < table->peer_count; i++)
        cg_text_format(&table->csv, ",%s_host_microseconds", table->peers[i]->name);
    cg_text_append(&table->csv, "\n", 1);
    emit_csv(table, 0);
    if (table->as_csv) return;
    printf("%9s %8s %6s %7s", "us", "TFLOP/s", "GB/s", "error");
    for (int i = 0; i < table->peer_count; i++) printf(" %9s %5s", table->peers[i]->name, "ratio");
    printf(" %8s", "host us");
    for (int i = 0; i < table->peer_count; i++) printf(" %8s", table->peers[i]->name);
    printf("  problem | recipe\n");
    fflush(stdout);
}

static bool has_time(const contender *ours) {
    return ours->outcome == RACE_TIMED || ours->outcome == RACE_WRONG;
}

// The peer's time over ours, or 0 unless both were right.
static double ratio_of(const contender *ours, const contender *other) {
    return ours->outcome == RACE_TIMED && other->outcome == RACE_TIMED
               ? other->seconds / ours->seconds
               : 0;
}

static double teraflops(const contender *ours) {
    return 1e-12 * tool_model_flops(&ours->data->model) / ours->seconds;
}

// Counting each tensor once.
static double gigabytes_a_second(const contender *ours) {
    double bytes = 0;
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (ours->data->model.tensors[slot].type)
            bytes += (double)ours->data->model.tensors[slot].bytes;
    return 1e-9 * bytes / ours->seconds;
}

static const char *recipe_of(const contender *ours) {
    const clgemm_plan *plan = ours->job.state ? plan_of_job(&ours->job) : NULL;
    const char *recipe = plan ? clgemm_plan_recipe(plan) : ours->job.recipe;
    return recipe ? recipe : "";
}

static void add_csv_host_time(cg_text *csv, const contender *entrant) {
    cg_text_append(csv, ",", 1);
    if (entrant->outcome == RACE_TIMED) cg_text_format(csv, "%.3f", 1e6 * entrant->host_seconds);
}

static void add_csv_row(result_table *table, const char *problem, const contender *ours,
                        const contender *peers, const char *note) {
    cg_text *csv = &table->csv;
    size_t start = csv->length;
    csv_add_text(csv, problem);
    cg_text_append(csv, ",", 1);
    csv_add_text(csv, recipe_of(ours));
    if (ours->outcome == RACE_TIMED)
        cg_text_format(csv, ",%.3f,%.5g,%.5g,%.2e", 1e6 * ours->seconds, teraflops(ours),
                       gigabytes_a_second(ours), ours->error);
    else
        cg_text_format(csv, ",,,,");
    for (const contender *other = peers; other < peers + table->peer_count; other++) {
        if (ratio_of(ours, other) > 0)
            cg_text_format(csv, ",%.3f,%.4f,%.2e", 1e6 * other->seconds, ratio_of(ours, other),
                           other->error);
        else
            cg_text_format(csv, ",,,");
    }
    const char *texts[] = {table->session->device.name, table->session->device.driver, note,
                           clock_name(table)};
    for (int i = 0; i < CG_COUNT(texts); i++) {
        cg_text_append(csv, ",", 1);
        csv_add_text(csv, texts[i]);
    }
    add_csv_host_time(csv, ours);
    for (int i = 0; i < table->peer_count; i++) add_csv_host_time(csv, &peers[i]);
    cg_text_append(csv, "\n", 1);
    emit_csv(table, start);
}

static void print_host_time(const contender *entrant) {
    if (entrant->outcome == RACE_TIMED)
        printf(" %8.1f", 1e6 * entrant->host_seconds);
    else
        printf("%9s", "");
}

static void print_figures(const result_table *table, const contender *ours,
                          const contender *peers) {
    if (has_time(ours))
        printf("%9.1f %8.*f %6.*f %7.1e", 1e6 * ours->seconds, teraflops(ours) < 10 ? 4 : 1,
               teraflops(ours), gigabytes_a_second(ours) < 100, gigabytes_a_second(ours),
               ours->error);
    else
        printf("%33s", "");
    for (const contender *other = peers; other < peers + table->peer_count; other++) {
        if (ratio_of(ours, other) > 0)
            printf(" %9.1f %5.2f", 1e6 * other->seconds, ratio_of(ours, other));
        else if (other->outcome == RACE_TIMED)
            printf(" %9.1f %5s", 1e6 * other->seconds, "");
        else
            printf("%16s", "");
    }
    print_host_time(ours);
    for (int i = 0; i < table->peer_count; i++) print_host_time(&peers[i]);
}

static void tally(result_table *table, ratio_tally *ratios, double ratio, const char *problem) {
    if (ratio == 0) return;
    if (ratios->list.count == 0 || ratio < ratios->worst) {
        ratios->worst = ratio;
        ratios->worst_problem = problem;
    }
    table->is_out_of_memory |= !ratios_add(&ratios->list, ratio);
}

// A reason is given once for a run of rows that share it.
static void explain_blank(result_table *table, int index, const contender *other) {
    if (other->outcome == RACE_TIMED || strcmp(table->last_notes[index], other->note) == 0) return;
    memcpy(table->last_notes[index], other->note, NOTE_BYTES);
    fprintf(remarks(table), "# no figure for %s: %s\n", other->library->name, other->note);
}

void table_add(result_table *table, const char *problem, const contender *entrants, int ours,
               int forced) {
    const contender *peers = entrants + ours;
    const contender *best = entrants;
    tool_progress_clear();
    for (const contender *row = entrants; row < peers; row++) {
        char note[2 * NOTE_BYTES];
        char brief[BRIEF_BYTES];
        contender_note(row, note);
        add_csv_row(table, problem, row, peers, note);
        table->timed += row->outcome == RACE_TIMED;
        table->failed += row->outcome == RACE_FAILED || row->outcome == RACE_WRONG;
        if (row->outcome == RACE_TIMED && ratio_of(best, row) < 1) best = row;
        if (table->as_csv) continue;
        brief_recipe(recipe_of(row), row < entrants + forced ? row->job.recipe : NULL, brief);
        print_figures(table, row, peers);
        printf("  %s | %s%s%s\n", row == entrants ? problem : " ", *brief ? brief : recipe_of(row),
               *note ? " | " : "", note);
    }
    table->has_several_recipes |= ours > 1;
    tally(table, &table->first_against_best, ratio_of(entrants, best), problem);
    for (int i = 0; i < table->peer_count; i++) {
        tally(table, &table->against[i], ratio_of(best, &peers[i]), problem);
        explain_blank(table, i, &peers[i]);
    }
    fflush(stdout);
}

static void print_tally(const result_table *table, const char *what, ratio_tally *ratios) {
    const int count = ratios->list.count;
    if (count == 0) return;
    ratio_summary summary = ratios_summarise(&ratios->list);
    fprintf(remarks(table),
            "# time of %s over %s, on %d problem%s: geometric mean %.3f, worst %.3f (%s), median "
            "%.3f\n",
            what, ratios == &table->first_against_best ? "the first" : "ours", count,
            count == 1 ? "" : "s", summary.geometric_mean, summary.worst, ratios->worst_problem,
            summary.median);
}

void table_end(result_table *table) {
    if (table->has_several_recipes) {
        print_tally(table, "the best recipe", &table->first_against_best);
        if (table->peer_count)
            fprintf(remarks(table), "# with the best recipe for each problem:\n");
    }
    for (int i = 0; i < table->peer_count; i++)
        print_tally(table, table->peers[i]->name, &table->against[i]);
}

void table_free(result_table *table) {
    cg_text_free(&table->csv);
    free(table->first_against_best.list.values);
    for (int i = 0; i < table->peer_count; i++) free(table->against[i].list.values);
}
