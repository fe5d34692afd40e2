/* A problem in oneDNN's terms. */
#ifndef TEST_KERNELS_ONEDNN_ORACLE_H
#define TEST_KERNELS_ONEDNN_ORACLE_H

#include "kernels/trial.h"

/* Fills D, and the bias gradient, as trial_run() would. It takes what every version of oneDNN has:
 * one zero point for a tensor, one scale for A and for D, and scales of B by column or channel. */
void oracle_run(trial *t);

#endif
