// What all operations share about complex types and scalars.
#ifndef CLGEMM_OPS_COMPLEX_H
#define CLGEMM_OPS_COMPLEX_H

#include "ops/settings.h"

// Refuses complex tensors and scalars where the operation takes none.
clgemm_status cg_check_complex(const clgemm_problem *problem);
// Whether the words of a problem's text give A a complex type.
bool cg_names_complex_type(cg_span words);
// Reads a number such as 2, 0.5-1e3i or 3j.
clgemm_status cg_setting_complex(const cg_settings *settings, const char *key, double *real,
                                 double *imag);
// Writes " key=" and such a number.
void cg_print_complex(cg_text *text, const char *key, double real, double imag);

#endif
