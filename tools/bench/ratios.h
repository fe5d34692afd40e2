// Sums up the ratios of a run's problems.
#ifndef CLGEMM_TOOL_RATIOS_H
#define CLGEMM_TOOL_RATIOS_H

#include <stdbool.h>

// Starts as {0}. The owner frees `values`.
typedef struct {
    int count;
    double *values;
} ratio_list;

typedef struct {
    double geometric_mean, median, worst;
} ratio_summary;

// Leaves out a ratio of 0, which stands for a blank. False if memory ran out.
bool ratios_add(ratio_list *ratios, double ratio);
// Sorts the list, which must not be empty.
ratio_summary ratios_summarise(ratio_list *ratios);

// Sorts the values.
double median_of(double *values, int count);

#endif
