#include "bench/chart.h"

#include "bench/csv.h"
#include "bench/ratios.h"
#include "bench/recipes.h"
#include "bench/xml.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SERIES = 5,
    BAR = 11,
    GAP = 4,
    PLOT_WIDTH = 420,
    MARGIN = 12,
    LINE = 17,
    VALUE_WIDTH = 50
};

// They stay apart for colour-blind readers.
static const char *const colours[MAX_SERIES] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                "#56b4e9"};
static const double letter_width = 6.1;

typedef struct {
    csv_table table;
    int problem_column, recipe_column;
    bool has_peers;
    int series_count, series[MAX_SERIES]; // their columns
    double step, limit;                   // of the axis
    int left, top, row_height;            // of the plot
    cg_text svg;
} chart;

static void add_text(chart *plot, double x, int y, const char *style, const char *text) {
    cg_text_format(&plot->svg, "<text x=\"%.0f\" y=\"%d\"%s>", x, y, style);
    xml_add_text(&plot->svg, text);
    cg_text_format(&plot->svg, "</text>\n");
}

static void add_box(chart *plot, int x, int y, double width, int series) {
    cg_text_format(&plot->svg,
                   "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", x, y,
                   width, BAR - 1, colours[series]);
}

// 0 for a blank.
static double value_at(const chart *plot, int row, int series) {
    return strtod(csv_cell(&plot->table, row, plot->series[series]), NULL);
}

// The recipe tells apart the rows of one problem.
static void label_of(const chart *plot, int row, char label[2 * BRIEF_BYTES]) {
    const csv_table *table = &plot->table;
    const char *problem = csv_cell(table, row, plot->problem_column);
    char brief[BRIEF_BYTES] = "";
    for (int other = row - 1; other <= row + 1 && other < table->rows; other += 2)
        if (strcmp(problem, csv_cell(table, other, plot->problem_column)) == 0)
            brief_recipe(csv_cell(table, row, plot->recipe_column), NULL, brief);
    snprintf(label, (size_t)2 * BRIEF_BYTES, "%.160s%s%s", problem, *brief ? ": " : "", brief);
}

static tool_status find_series(const char *name, chart *plot) {
    const csv_table *table = &plot->table;
    plot->problem_column = csv_column(table, "problem");
    plot->recipe_column = csv_column(table, "recipe");
    if (plot->problem_column < 0 || csv_column(table, "tflops") < 0 || table->rows < 2)
        return TOOL_FAIL("%s holds no results of `clgemm bench --csv`", name);
    for (int column = 0; column < table->columns && plot->series_count < MAX_SERIES; column++)
        if (strstr(csv_cell(table, 0, column), "_ratio"))
            plot->series[plot->series_count++] = column;
    plot->has_peers = plot->series_count > 0;
    if (!plot->has_peers) plot->series[plot->series_count++] = csv_column(table, "tflops");
    return TOOL_OK;
}

static tool_status lay_out(const char *name, chart *plot) {
    double largest = plot->has_peers ? 1 : 1e-6;
    size_t longest = 0;
    for (int row = 1; row < plot->table.rows; row++) {
        char label[2 * BRIEF_BYTES];
        label_of(plot, row, label);
        if (strlen(label) > longest) longest = strlen(label);
        for (int series = 0; series < plot->series_count; series++) {
            const char *cell = csv_cell(&plot->table, row, plot->series[series]);
            char *end = NULL;
            double value = strtod(cell, &end);
            if (*end || !(value >= 0 && value < 1e9))
                return TOOL_FAIL("%s: row %d has '%s' where a figure belongs", name, row + 1, cell);
            largest = fmax(largest, value);
        }
    }
    plot->step = pow(10, floor(log10(largest)));
    if (largest < 4 * plot->step) plot->step /= 2;
    plot->limit = ceil(largest / plot->step) * plot->step;
    plot->left = 2 * MARGIN + (int)(letter_width * (double)(longest < 30 ? 30 : longest));
    plot->top = MARGIN + LINE * (4 + plot->series_count);
    plot->row_height = plot->series_count * BAR + GAP;
    return TOOL_OK;
}

static void draw_legend(chart *plot, int series) {
    ratio_list values = {0};
    for (int row = 1; row < plot->table.rows; row++)
        plot->svg.failed |= !ratios_add(&values, value_at(plot, row, series));
    const char *heading = csv_cell(&plot->table, 0, plot->series[series]);
    char text[BRIEF_BYTES];
    int length = snprintf(text, sizeof text, "%.*s", (int)strcspn(heading, "_") % 64, heading);
    if (values.count) {
        ratio_summary summary = ratios_summarise(&values);
        snprintf(text + length, sizeof text - (size_t)length,
                 ": geometric mean %.3g, worst %.3g, median %.3g", summary.geometric_mean,
                 summary.worst, summary.median);
    }
    free(values.values);
    int y = MARGIN + LINE * (3 + series);
    add_box(plot, MARGIN, y - BAR + 2, BAR, series);
    add_text(plot, MARGIN + 2 * BAR, y, "", text);
}

static void draw_heading(chart *plot) {
    const csv_table *table = &plot->table;
    char device[2 * BRIEF_BYTES];
    bool is_device_time = strcmp(csv_cell(table, 1, csv_column(table, "clock")), "device") == 0;
    snprintf(device, sizeof device, "%.200s, driver %.200s%s",
             csv_cell(table, 1, csv_column(table, "device")),
             csv_cell(table, 1, csv_column(table, "driver")),
             is_device_time ? "; device time" : "");
    add_text(plot, MARGIN, MARGIN + LINE - 4, " font-size=\"14\" font-weight=\"bold\"",
             plot->has_peers ? "The peer's time over clgemm's: above 1, clgemm is faster"
                             : "clgemm, in TFLOP/s");
    add_text(plot, MARGIN, MARGIN + 2 * LINE, "", device);
    for (int series = 0; series < plot->series_count; series++) draw_legend(plot, series);
}

static double x_of(const chart *plot, double value) {
    return plot->left + PLOT_WIDTH * value / plot->limit;
}

static void draw_rule(chart *plot, double value, const char *colour) {
    cg_text_format(&plot->svg, "<path d=\"M%.1f %dv%d\" stroke=\"%s\"/>\n", x_of(plot, value),
                   plot->top - GAP, plot->row_height * (plot->table.rows - 1) + GAP, colour);
}

static void draw_row(chart *plot, int row) {
    char text[2 * BRIEF_BYTES];
    int y = plot->top + (row - 1) * plot->row_height;
    label_of(plot, row, text);
    add_text(plot, plot->left - MARGIN / 2.0, y + plot->row_height / 2 + 1, " text-anchor=\"end\"",
             text);
    for (int series = 0; series < plot->series_count; series++, y += BAR) {
        double value = value_at(plot, row, series);
        if (value == 0) continue;
        add_box(plot, plot->left, y, x_of(plot, value) - plot->left, series);
        snprintf(text, sizeof text, plot->has_peers ? "%.2f" : "%.3g", value);
        // Beyond the line at 1, which would strike the figure through.
        add_text(plot, x_of(plot, plot->has_peers ? fmax(value, 1) : value) + GAP, y + BAR - 2, "",
                 text);
    }
}

static void draw(chart *plot) {
    int width = plot->left + PLOT_WIDTH + VALUE_WIDTH;
    int height = plot->top + plot->row_height * (plot->table.rows - 1) + MARGIN;
    cg_text_format(&plot->svg,
                   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                   "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"10\">\n"
                   "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                   width, height, width, height);
    draw_heading(plot);
    for (int tick = 0; tick <= (int)round(plot->limit / plot->step); tick++) {
        char text[32];
        snprintf(text, sizeof text, "%g", tick * plot->step);
        draw_rule(plot, tick * plot->step, "#ddd");
        add_text(plot, x_of(plot, tick * plot->step), plot->top - 2 * GAP,
                 " text-anchor=\"middle\"", text);
    }
    for (int row = 1; row < plot->table.rows; row++) draw_row(plot, row);
    if (plot->has_peers) draw_rule(plot, 1, "black");
    cg_text_format(&plot->svg, "</svg>\n");
}

tool_status write_chart(const char *name, const char *csv, const char *path) {
    chart plot = {0};
    tool_status status = csv_parse(name, csv, &plot.table);
    if (status == TOOL_OK) status = find_series(name, &plot);
    if (status == TOOL_OK) status = lay_out(name, &plot);
    if (status == TOOL_OK) {
        draw(&plot);
        if (plot.svg.failed) status = TOOL_NO_MEMORY();
    }
    if (status == TOOL_OK) status = tool_write_file(path, plot.svg.data, plot.svg.length);
    csv_free(&plot.table);
    cg_text_free(&plot.svg);
    return status;
}
