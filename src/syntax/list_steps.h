/* The steps that build lists and read them. */
#ifndef DX_SYNTAX_LIST_STEPS_H
#define DX_SYNTAX_LIST_STEPS_H

#include "expr/lists.h"
#include "syntax/builder.h"

dx_value dx_build_list(dx_builder *builder, const dx_syntax_step *step, const dx_value *elements);
dx_value dx_build_shape(dx_context *cx, dx_value list);
dx_value dx_build_unpacking(dx_builder *builder, const dx_syntax_step *step, dx_value list);
dx_value dx_build_ellipsis(dx_builder *builder);
dx_id dx_build_index(dx_builder *builder, const dx_value *list, const dx_value *index);

/* The operands are the list, the start, the stop and the step. */
dx_id dx_build_slice(dx_builder *builder, const dx_value *operands);

/* A binary operator with a list on either side. */
dx_value dx_build_on_lists(dx_builder *builder, dx_kind kind, const dx_value *operands);

/* The arguments of a call, with the elements of each unpacked list in its place. */
dx_value *dx_spread_arguments(dx_builder *builder, dx_value *arguments, uint32_t *count);

/* The same list, such that reading an axis or the rank does not require it to be a shape. */
dx_id dx_as_any_list(dx_context *cx, dx_id list);

#endif
