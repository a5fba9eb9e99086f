/* Which nodes must have values for the nodes above them to have theirs. */
#ifndef DX_SIMPLIFIER_DEMAND_H
#define DX_SIMPLIFIER_DEMAND_H

#include "form/normalize.h"

#include "base/fault.h"

typedef struct dx_form_demand {
    bool is_certain; /* it is computed wherever the roots are: no choice leaves it out */
    bool is_factor;  /* it is a product inside another, where a factor of 0 hides its overflow */
} dx_form_demand;

/* One for each form of the workspace, given the indices of the roots. NULL on failure. Unless it
 * `finds_factors`, every product is taken to fit. */
dx_form_demand *dx_find_demands(dx_workspace *workspace, const uint32_t *roots, size_t root_count,
                                bool finds_factors);

/* How many of a form's operands, from the first, are computed wherever its node is. */
static inline uint32_t dx_demanded_operands(const dx_node_form *form)
{
    if (form->count == 0 || form->kind == DX_KIND_AND || form->kind == DX_KIND_OR)
        return 0;
    /* A variable's replacement is not the user's text, and nothing computes it. */
    if (form->is_alias)
        return dx_kind_has(form->kind, DX_IS_VARIABLE) ? 0 : 1;
    return form->kind == DX_KIND_SELECT ? 1 : form->count;
}

/* The first node that is certain to be computed and to fail, and how; or 0. */
dx_id dx_find_certain_failure(dx_workspace *workspace, const dx_form_demand *demands,
                              uint32_t count, dx_failed_operation *failure);

#endif
