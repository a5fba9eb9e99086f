#include "simplifier/demand.h"

static void mark_factors(dx_workspace *workspace, dx_form_demand *demands, uint32_t product)
{
    const dx_node_form *forms = workspace->forms.items;
    const uint32_t *operands = forms[product].operands;

    for (uint32_t i = 0; i < 2; i++)
        if (dx_kind_has(forms[operands[i]].kind, DX_MULTIPLIES) &&
            (demands[product].is_factor ||
             dx_interval_has_zero(dx_rough_range(workspace, forms[operands[1 - i]].polynomial))))
            demands[operands[i]].is_factor = true;
}

dx_form_demand *dx_find_demands(dx_workspace *workspace, const uint32_t *roots, size_t root_count,
                                bool finds_factors)
{
    dx_form_demand *demands = DX_NEW(&workspace->arena, dx_form_demand, workspace->forms.count);

    if (!demands)
        return NULL;
    memset(demands, 0, workspace->forms.count * sizeof *demands);
    for (size_t i = 0; i < root_count; i++)
        demands[roots[i]].is_certain = true;
    for (uint32_t i = workspace->forms.count; i-- > 0;) {
        const dx_node_form *form = &workspace->forms.items[i];
        for (uint32_t j = demands[i].is_certain ? dx_demanded_operands(form) : 0; j-- > 0;)
            demands[form->operands[j]].is_certain = true;
        if (finds_factors && form->count == 2 && form->kind == DX_KIND_MUL)
            mark_factors(workspace, demands, i);
        else if (form->is_alias && demands[i].is_factor)
            demands[form->operands[0]].is_factor = true;
    }
    return demands;
}

/* How an operator fails for all operands of these forms, or DX_OK. */
static dx_status certain_failure_of(dx_workspace *workspace, dx_kind kind, const dx_polynomial *a,
                                    const dx_polynomial *b)
{
    const dx_operator *row = &dx_operators[kind];

    if (a->count == 0 && b->count == 0)
        return dx_apply(kind, a->constant, b->constant, &(int64_t){0});
    if (dx_divides(row) && dx_is_constant(b, 0))
        return DX_ERROR_DIVISION_BY_ZERO;
    if (row->domain == DX_NEEDS_FACTOR) {
        const dx_polynomial *remainder = dx_remainder(workspace, a, b);
        return remainder && !dx_interval_has_zero(dx_polynomial_range(workspace, remainder))
                   ? DX_ERROR_DOMAIN
                   : DX_OK;
    }
    int64_t least = dx_domains[row->domain].least;
    return least > INT64_MIN && dx_polynomial_range(workspace, b).high < least ? DX_ERROR_DOMAIN
                                                                               : DX_OK;
}

dx_id dx_find_certain_failure(dx_workspace *workspace, const dx_form_demand *demands,
                              uint32_t count, dx_failed_operation *failure)
{
    for (uint32_t i = 0; i < count; i++) {
        const dx_node_form *forms = workspace->forms.items, *form = &forms[i];
        if (form->is_total || form->is_alias || form->count == 0 || !demands[i].is_certain ||
            demands[i].is_factor)
            continue;
        dx_kind kind = form->kind;
        const dx_polynomial *a = forms[form->operands[0]].polynomial;
        const dx_polynomial *b = forms[form->operands[form->count - 1]].polynomial;
        dx_status status = a && b ? certain_failure_of(workspace, kind, a, b) : DX_OK;
        if (status == DX_OK)
            continue;
        *failure = (dx_failed_operation){.status = status, .operands = {a->constant, b->constant}};
        failure->opcode = a->count == 0 && b->count == 0 ? dx_operators[kind].opcode : DX_OP_NONE;
        return form->node;
    }
    return 0;
}
