/* Which names a symbol may have. print.h writes them. */
#ifndef DX_EXPR_NAME_H
#define DX_EXPR_NAME_H

#include "base/utf8.h"
#include "expr/node.h"

/* Whether a name is UTF-8 that fits on a line and is not empty. If not, DX_ERROR_NAME says why. */
bool dx_check_name(dx_context *cx, dx_text name);

#endif
