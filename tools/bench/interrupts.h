// Lets long work stop early and keep what it has.
#ifndef CLGEMM_TOOL_INTERRUPTS_H
#define CLGEMM_TOOL_INTERRUPTS_H

#include <stdbool.h>

// From here on, the first Ctrl-C or SIGTERM only sets a flag. A second one ends the program.
void catch_interrupts(void);
bool was_interrupted(void);

#endif
