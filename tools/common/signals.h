// Puts off the signals that end the program, for as long as a temporary file exists.
#ifndef CLGEMM_TOOL_SIGNALS_H
#define CLGEMM_TOOL_SIGNALS_H

#include <stdbool.h>

// These two come in pairs, which do not nest. Releasing delivers any signal that came meanwhile.
void tool_hold_signals(void);
void tool_release_signals(void);
bool tool_signal_is_waiting(void);

#endif
