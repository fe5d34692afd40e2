#ifndef CLGEMM_SELECT_FORM_H
#define CLGEMM_SELECT_FORM_H

#include "select/select.h"

// As cg_lower(), in the form that `recipe` asks for, or else the one that is predicted to be
// fastest. `recipe` may be NULL.
clgemm_status cg_lower_fastest(const cg_request *request, const clgemm_problem *normal,
                               const cg_recipe *recipe, cg_task_list *tasks);

#endif
