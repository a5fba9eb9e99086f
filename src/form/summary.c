#include "form/normalize.h"
#include "simplifier/spell.h"

enum { LONG_READING = 512, NODES_PER_SUMMARY = 64, LARGEST_SUMMARY = 24 };

static dx_id summary_of(dx_workspace *workspace, const dx_meaning *meaning)
{
    dx_context *cx = workspace->cx;
    const dx_atom *opaque = dx_own_opaque_atom(meaning);

    if (opaque) {
        dx_id low = dx_make_constant(cx, opaque->assumed.low);
        return dx_make(cx, DX_KIND_LIST, (dx_id[]){low, dx_make_constant(cx, opaque->assumed.high)},
                       2);
    }
    if (meaning->polynomial->count > LARGEST_SUMMARY)
        return 0;
    dx_spelling *spelling = dx_fold_polynomial(workspace, meaning->polynomial);
    return spelling && spelling->size <= LARGEST_SUMMARY ? dx_build_spelling(workspace, spelling)
                                                         : 0;
}

void dx_keep_summaries(dx_workspace *workspace)
{
    dx_scope *scope = workspace->scope;
    uint32_t due = 0;

    if (workspace->meanings.count < LONG_READING || workspace->is_bare)
        return;
    dx_renew_allowance(workspace);
    for (uint32_t i = 0; i < workspace->meanings.count && !dx_failed(workspace->cx); i++) {
        const dx_meaning *meaning = &workspace->meanings.items[i];
        if (!meaning->polynomial || meaning->count == 0 || meaning->is_alias ||
            meaning->branch_depth > 0 || meaning->doom != DX_DOOM_NONE)
            continue;
        if (!dx_own_opaque_atom(meaning) && (i < due || meaning->size < 8 * LARGEST_SUMMARY))
            continue;
        due = i + NODES_PER_SUMMARY;
        dx_id summary = summary_of(workspace, meaning);
        if (summary)
            dx_scope_set(scope, &scope->summaries, meaning->node, summary);
    }
}
