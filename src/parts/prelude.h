// The macros at the top of every kernel: numbers and type names, which all of its files may read.
// cl/README.md describes each one.
#ifndef CLGEMM_PARTS_PRELUDE_H
#define CLGEMM_PARTS_PRELUDE_H

#include "emit/emitter.h"

void cg_write_prelude(const cg_emitter *emitter);
// The type of a tensor whose codes stand for the values of a table, or NULL.
const cg_type_info *cg_type_with_table(const cg_contraction *contraction);

#endif
