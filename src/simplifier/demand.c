#include "simplifier/demand.h"

uint32_t dx_demanded_operands(const dx_workspace *workspace, const dx_node_form *form)
{
    dx_kind kind = dx_node_kind(workspace->cx, form->node);

    if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        return 0;
    /* A variable's replacement is not the user's text, and nothing computes it. */
    if (form->is_alias)
        return dx_is_variable(workspace->cx, form->node) ? 0 : 1;
    return kind == DX_KIND_SELECT ? form->count > 0 : form->count;
}

static bool is_product_form(const dx_workspace *workspace, const dx_node_form *form)
{
    return dx_kind_has(dx_node_kind(workspace->cx, form->node), DX_MULTIPLIES);
}

static void mark_factors(dx_workspace *workspace, dx_demand *demands, uint32_t product)
{
    const dx_node_form *forms = workspace->forms.items;
    const uint32_t *operands = forms[product].operands;

    for (uint32_t i = 0; i < 2; i++)
        if (is_product_form(workspace, &forms[operands[i]]) &&
            (demands[product].is_factor ||
             dx_interval_has_zero(dx_rough_range(workspace, forms[operands[1 - i]].polynomial))))
            demands[operands[i]].is_factor = true;
}

dx_demand *dx_find_demands(dx_workspace *workspace, const uint32_t *roots, size_t root_count,
                           bool finds_factors)
{
    dx_demand *demands = DX_NEW(&workspace->arena, dx_demand, workspace->forms.count);

    if (!demands)
        return NULL;
    memset(demands, 0, workspace->forms.count * sizeof *demands);
    for (size_t i = 0; i < root_count; i++)
        demands[roots[i] - 1].is_certain = true;
    for (uint32_t i = workspace->forms.count; i-- > 0;) {
        const dx_node_form *form = &workspace->forms.items[i];
        for (uint32_t j = demands[i].is_certain ? dx_demanded_operands(workspace, form) : 0;
             j-- > 0;)
            demands[form->operands[j]].is_certain = true;
        if (finds_factors && form->count == 2 &&
            dx_node_kind(workspace->cx, form->node) == DX_KIND_MUL)
            mark_factors(workspace, demands, i);
    }
    return demands;
}
