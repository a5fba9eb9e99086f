/* Spelling doubles. A form of one is a polynomial in ordinals, whose arithmetic is not the text's.
 */
#ifndef DX_SIMPLIFIER_FLOAT_SPELLING_H
#define DX_SIMPLIFIER_FLOAT_SPELLING_H

#include "expr/precision.h"
#include "simplifier/spelling.h"

/* The form of a double, where that is a constant, a step, or a minimum of such. Otherwise NULL. */
dx_spelling *dx_spell_double(dx_workspace *workspace, const dx_polynomial *p);

/* An atom for a step that takes or gives a double. */
dx_spelling *dx_spell_float_step(dx_workspace *workspace, const dx_atom *atom);

/* A lowered node with its steps on doubles as a user writes them: `floor(float32(n) * 0.7)`. Many
 * roots can share `restored`. A float that it gives may be of either precision. */
dx_id dx_restore_floats(dx_context *cx, dx_arena *arena, dx_map *restored, dx_id lowered);

/* An integer, condition or list that may hold lowered floats, as a host should be given it. */
dx_id dx_for_reading(dx_scope *scope, dx_id admitted);

/* Whether a number is of one of NumPy's types at some sizes, and of another type at others. No
 * conversion can then give it back its type. */
static inline bool dx_has_varying_type(const dx_context *cx, dx_id written)
{
    unsigned types = dx_python_types(cx, written);

    return types > DX_MAY_BE_FLOAT32 && types != DX_MAY_BE_FLOAT64;
}

/* What dx_restore_floats gave, converted to the type that it was written in, which holds it
 * exactly. */
dx_id dx_with_type_of(dx_context *cx, dx_id restored, dx_id written);

#endif
