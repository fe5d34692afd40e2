#include "bench/interrupts.h"

#include <signal.h>

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    interrupted = 1;
    signal(number, SIG_DFL);
}

void catch_interrupts(void) {
    if (interrupted) return;
    signal(SIGINT, note_interrupt);
    signal(SIGTERM, note_interrupt);
}

bool was_interrupted(void) { return interrupted; }
