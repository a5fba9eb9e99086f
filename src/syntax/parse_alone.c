/* Text whose whole meaning is in its expression, so that it needs no scope. */
#include <dimexpr/parse.h>

#include "expr/print.h"
#include "scope/scope.h"

static void refuse_what_is_kept(dx_scope *scope)
{
    dx_context *cx = scope->cx;

    if (scope->guards.count > 0)
        dx_fail(cx, DX_ERROR_SYNTAX, "the text needs a scope, to keep the condition `%s`",
                dx_brief(cx, scope->guards.items[0].condition).text);
    for (uint32_t i = 0; i < scope->records.count && !dx_failed(cx); i++) {
        const dx_record *record = &scope->records.items[i];
        const char *kept = record->name.length > 0 ? "name"
                           : record->binding       ? "value"
                           : record->shape         ? "rank"
                           : record->is_signed     ? "sign"
                                                   : NULL;

        if (kept)
            dx_fail(cx, DX_ERROR_SYNTAX, "the text needs a scope, to keep the %s of `%s`", kept,
                    dx_brief(cx, record->node).text);
    }
}

dx_expr dx_parse_alone(dx_context *cx, dx_text text)
{
    dx_scope *scope = dx_scope_new(cx);
    dx_expr e = dx_parse(scope, text);

    if (dx_is_valid(e))
        refuse_what_is_kept(scope);
    dx_scope_free(scope);
    return dx_is_valid(e) && !dx_failed(cx) ? e : (dx_expr){0};
}
