// Draws the results of `clgemm bench --csv` as bars.
#ifndef CLGEMM_TOOL_CHART_H
#define CLGEMM_TOOL_CHART_H

#include "common/status.h"

// Writes an SVG file with a bar for each row and peer, or for each row's TFLOP/s if there is no
// peer. `name` is what messages call the CSV text.
tool_status write_chart(const char *name, const char *csv, const char *path);

#endif
