#include "form/normalize.h"
#include "simplifier/spell.h"

enum { MANY_NODES = 512, NODES_PER_SUMMARY = 64, LARGEST_SUMMARY = 24 };

static dx_id summary_of(dx_workspace *workspace, const dx_node_form *form)
{
    dx_context *cx = workspace->cx;
    const dx_atom *opaque = dx_own_opaque_atom(form);

    if (opaque) {
        dx_id low = dx_make_constant(cx, opaque->assumed.low);
        return dx_make(cx, DX_KIND_LIST, (dx_id[]){low, dx_make_constant(cx, opaque->assumed.high)},
                       2);
    }
    if (form->polynomial->count > LARGEST_SUMMARY)
        return 0;
    dx_spelling *spelling = dx_spell_polynomial(workspace, form->polynomial);
    return spelling && spelling->size <= LARGEST_SUMMARY ? dx_build_spelling(workspace, spelling)
                                                         : 0;
}

void dx_keep_summaries(dx_workspace *workspace)
{
    dx_scope *scope = workspace->scope;
    uint32_t due = 0;

    if (workspace->forms.count < MANY_NODES || workspace->is_bare)
        return;
    dx_renew_allowance(workspace);
    for (uint32_t i = 0; i < workspace->forms.count && !dx_failed(workspace->cx); i++) {
        const dx_node_form *form = &workspace->forms.items[i];
        if (!form->polynomial || form->count == 0 || form->is_alias || form->branch_depth > 0 ||
            form->failure != DX_FAILURE_NONE)
            continue;
        if (!dx_own_opaque_atom(form) && (i < due || form->size < 8 * LARGEST_SUMMARY))
            continue;
        due = i + NODES_PER_SUMMARY;
        dx_id summary = summary_of(workspace, form);
        if (summary)
            dx_scope_set(scope, &scope->summaries, form->node, summary);
    }
}
