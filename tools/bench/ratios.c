#include "bench/ratios.h"

#include <math.h>
#include <stdlib.h>

bool ratios_add(ratio_list *ratios, double ratio) {
    if (ratio == 0) return true;
    double *values = realloc(ratios->values, ((size_t)ratios->count + 1) * sizeof *values);
    if (!values) return false;
    values[ratios->count++] = ratio;
    ratios->values = values;
    return true;
}

ratio_summary ratios_summarise(ratio_list *ratios) {
    double median = median_of(ratios->values, ratios->count);
    double logs = 0;
    for (int i = 0; i < ratios->count; i++) logs += log(ratios->values[i]);
    return (ratio_summary){exp(logs / ratios->count), median, ratios->values[0]};
}

static int compare_reals(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median_of(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_reals);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
