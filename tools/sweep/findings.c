#include "sweep/findings.h"

#include "bench/csv.h"

#include <stdio.h>
#include <stdlib.h>

// The cost of a launch rules shorter calls, and no limit counts that.
static const double shortest_judged_seconds = 20e-6;

// With --csv, standard output holds nothing else.
static FILE *remarks(const finding_list *list) { return list->as_csv ? stderr : stdout; }

static bool has_time(const finding *found) { return found->kind <= FOUND_TOO_SLOW; }

static bool is_judged(const finding *found) {
    return has_time(found) && found->seconds > shortest_judged_seconds;
}

static double share_of(const finding *found) { return found->limit.seconds / found->seconds; }

static double over_predicted(const finding *found) {
    return found->seconds / found->predicted_seconds;
}

void findings_begin(const finding_list *list, const tool_session *session, const race_rules *rules,
                    const device_rates *rates) {
    FILE *out = remarks(list);
    tool_progress_clear();
    fprintf(out, "# %s, driver %s; on the %s's clock\n# memory %.5g GB/s; in TFLOP/s:",
            session->device.name, session->device.driver,
            rules->uses_device_clock ? "device" : "host", 1e-9 * rates->per_second[RATE_MEMORY]);
    for (rate_kind rate = RATE_F64; rate < RATES; rate++)
        if (rates->per_second[rate] > 0)
            fprintf(out, " %s %.4g", rate_name(rate), 1e-12 * rates->per_second[rate]);
    fputs("\n", out);
    if (list->as_csv)
        puts("problem,recipe,microseconds,limit_microseconds,limited_by,share,"
             "predicted_microseconds,over_predicted,planning_seconds,note");
    fflush(stdout);
}

static tool_status print_csv_row(const finding *found) {
    cg_text row = {0};
    csv_add_text(&row, found->problem);
    cg_text_add(&row, ",");
    csv_add_text(&row, found->recipe);
    if (has_time(found))
        cg_text_format(&row, ",%.3f,%.6g,%s,%.4g,%.3f,%.4g", 1e6 * found->seconds,
                       1e6 * found->limit.seconds, rate_name(found->limit.cause), share_of(found),
                       1e6 * found->predicted_seconds, over_predicted(found));
    else
        cg_text_add(&row, ",,,,,,");
    cg_text_format(&row, ",%.3f,", found->planning_seconds);
    csv_add_text(&row, found->note);
    bool is_whole = !row.failed;
    if (is_whole) puts(row.data);
    cg_text_free(&row);
    return is_whole ? TOOL_OK : TOOL_NO_MEMORY();
}

tool_status findings_add(finding_list *list, const finding *found) {
    list->items[list->count++] = *found;
    tool_progress_clear();
    if (!has_time(found)) fprintf(remarks(list), "# %s | %s\n", found->problem, found->note);
    if (list->as_csv) TOOL_TRY(print_csv_row(found));
    fflush(stdout);
    return TOOL_OK;
}

static int compare(double left, double right) { return (left > right) - (left < right); }

static int judged_first(const void *left, const void *right) {
    return is_judged(right) - is_judged(left);
}

static int least_share_first(const void *left, const void *right) {
    return compare(share_of(left), share_of(right));
}

static int most_over_predicted_first(const void *left, const void *right) {
    return compare(over_predicted(right), over_predicted(left));
}

static void print_first(const finding_list *list, int judged, const char *title) {
    FILE *out = remarks(list);
    if (list->listed == 0) return;
    fprintf(out, "\n# %s\n%6s %10s %9s %-6s %10s %7s  problem | recipe\n", title, "share", "us",
            "limit", "by", "predicted", "over it");
    for (int i = 0; i < judged && i < list->listed; i++) {
        const finding *found = &list->items[i];
        fprintf(out, "%6.3f %10.1f %9.1f %-6s %10.1f %7.2f  %s | %s%s%s\n", share_of(found),
                1e6 * found->seconds, 1e6 * found->limit.seconds, rate_name(found->limit.cause),
                1e6 * found->predicted_seconds, over_predicted(found), found->problem,
                found->recipe, *found->note ? " | " : "", found->note);
    }
}

// The first `count` items are sorted by `value`.
static double median_by(double (*value)(const finding *), const finding *items, int count) {
    return (value(&items[(count - 1) / 2]) + value(&items[count / 2])) / 2;
}

static void print_judgement(finding_list *list, int judged) {
    finding *items = list->items;
    qsort(items, (size_t)judged, sizeof *items, least_share_first);
    print_first(list, judged, "furthest from their limit");
    double median_share = median_by(share_of, items, judged);
    double fifth_percentile = share_of(&items[(judged - 1) / 20]);
    double worst_share = share_of(items);
    qsort(items, (size_t)judged, sizeof *items, most_over_predicted_first);
    print_first(list, judged, "furthest over their predicted time");
    fprintf(remarks(list),
            "\n# share of the limit: median %.3g, 5th percentile %.3g, worst %.3g\n"
            "# measured time over predicted: median %.3g, worst %.3g, least %.3g\n",
            median_share, fifth_percentile, worst_share, median_by(over_predicted, items, judged),
            over_predicted(items), over_predicted(&items[judged - 1]));
}

tool_status findings_end(finding_list *list, int problem_count) {
    int counts[FOUND_FAULT + 1] = {0};
    int judged = 0;
    for (int i = 0; i < list->count; i++) {
        counts[list->items[i].kind]++;
        judged += is_judged(&list->items[i]);
    }
    tool_progress_clear();
    qsort(list->items, (size_t)list->count, sizeof *list->items, judged_first);
    if (judged) print_judgement(list, judged);
    fprintf(remarks(list),
            "# of %d problems, %d take over %.0f us and are judged; %d timed, %d too slow to run, "
            "%d rejected, %d failed, %d not reached\n",
            problem_count, judged, 1e6 * shortest_judged_seconds, counts[FOUND_TIMED],
            counts[FOUND_TOO_SLOW], counts[FOUND_REFUSED], counts[FOUND_FAULT],
            problem_count - list->count);
    if (counts[FOUND_FAULT])
        return TOOL_FAIL("%d problems failed or gave a wrong result", counts[FOUND_FAULT]);
    return counts[FOUND_TIMED] ? TOOL_OK : TOOL_FAIL("no problem could be timed");
}
