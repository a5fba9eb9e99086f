/* The steps that build lists and read them. */
#ifndef DX_SYNTAX_LIST_STEPS_H
#define DX_SYNTAX_LIST_STEPS_H

#include "syntax/builder.h"

dx_value dx_build_list(dx_builder *builder, const dx_syntax_step *step, const dx_value *elements);
dx_value dx_build_shape(dx_context *cx, dx_value list);
dx_id dx_build_index(dx_builder *builder, const dx_value *list, const dx_value *index);

/* The same list, such that reading an axis or the rank does not require it to be a shape. */
dx_id dx_as_any_list(dx_context *cx, dx_id list);

#endif
