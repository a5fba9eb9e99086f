#include "simplifier/plain_forms.h"

#include "form/normalize.h"

static bool reads_each_once(const dx_polynomial *p, uint32_t depth, uint64_t *seen);

static bool atom_reads_each_once(const dx_atom *atom, uint32_t depth, uint64_t *seen)
{
    if (atom->kind == DX_ATOM_VARIABLE) {
        bool is_new = !(*seen & atom->variables);
        *seen |= atom->variables;
        return is_new;
    }
    bool is_once = atom->kind == DX_ATOM_PRODUCT ||
                   (depth > 0 && (atom->kind == DX_ATOM_QUOTIENT || atom->kind == DX_ATOM_MINIMUM));
    for (uint32_t i = 0; i < atom->count && is_once; i++)
        is_once = atom->kind == DX_ATOM_PRODUCT
                      ? atom_reads_each_once(atom->factors[i], depth, seen)
                      : reads_each_once(atom->operands[i], depth - 1, seen);
    return is_once;
}

/* Whether `p` is at most so deep, and has no variable twice, nor one that is in `*seen`. */
static bool reads_each_once(const dx_polynomial *p, uint32_t depth, uint64_t *seen)
{
    for (uint32_t i = 0; i < p->count; i++)
        if (!atom_reads_each_once(p->terms[i].atom, depth, seen))
            return false;
    return true;
}

bool dx_repeats_nothing(const dx_polynomial *p)
{
    return reads_each_once(p, DX_DEEPEST_SPELLED_FIRST, &(uint64_t){0});
}

bool dx_is_plain_chain(const dx_polynomial *p)
{
    for (int depth = 0; depth < DX_DEEPEST_SPELLED_FIRST && p && p->count == 1; depth++) {
        const dx_atom *atom = p->terms[0].atom;
        if (atom->kind == DX_ATOM_VARIABLE)
            return true;
        p = dx_constant_divisor(atom) ? atom->operands[0] : NULL;
    }
    return false;
}

bool dx_has_read_as_written(const dx_workspace *workspace)
{
    for (uint32_t i = 0; i < workspace->forms.count; i++) {
        const dx_node_form *form = &workspace->forms.items[i];
        const dx_polynomial *p = form->polynomial;
        if (form->is_alias || (form->count == 0 && form->kind != DX_KIND_CONSTANT &&
                               !(p && dx_is_lone_atom(p) && p->terms[0].atom->node == form->node)))
            return false;
    }
    return true;
}
