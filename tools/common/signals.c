// Handlers hold the signals back. Blocking them would not work, since a driver's thread would then
// receive them.
#include "common/signals.h"

#include "common/status.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int waiting;

#ifdef _WIN32
static const int held[] = {SIGINT, SIGTERM, SIGBREAK};
typedef void (*disposition)(int);

static void note(int number) {
    signal(number, note); // Windows resets the handler before it calls it
    waiting = number;
}
static void divert(int number, disposition *old) { *old = signal(number, note); }
static void restore(int number, const disposition *old) { signal(number, *old); }
#else
static const int held[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGXFSZ};
typedef struct sigaction disposition;

static void note(int number) { waiting = number; }
static void divert(int number, disposition *old) {
    sigaction(number, &(disposition){.sa_handler = note, .sa_flags = SA_RESTART}, old);
}
static void restore(int number, const disposition *old) { sigaction(number, old, NULL); }
#endif

static disposition before[CG_COUNT(held)];

void tool_hold_signals(void) {
    for (int i = 0; i < CG_COUNT(held); i++) divert(held[i], &before[i]);
}

void tool_release_signals(void) {
    for (int i = 0; i < CG_COUNT(held); i++) restore(held[i], &before[i]);
    int number = atomic_exchange(&waiting, 0);
    if (number) raise(number);
}

bool tool_signal_is_waiting(void) { return waiting != 0; }
