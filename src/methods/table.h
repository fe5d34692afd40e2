// The methods, by the word that a recipe gives as its `loop`.
#ifndef CLGEMM_METHODS_TABLE_H
#define CLGEMM_METHODS_TABLE_H

#include "design/method.h"

// Each item is a cg_method.
extern const cg_named_item cg_methods[];

#endif
