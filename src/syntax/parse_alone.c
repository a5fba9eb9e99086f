/* Text whose whole meaning is in its expression, so that it needs no scope. */
#include <dimexpr/algebra.h>
#include <dimexpr/parse.h>

#include "expr/print.h"
#include "scope/scope.h"

/* A guard is not lost if `e` brings it to every scope, as `[n - 1].numel` does `n - 1 >= 0`. */
static void refuse_other_guards(const dx_scope *scope, dx_expr e)
{
    dx_context *cx = scope->cx;
    dx_scope *fresh = dx_scope_new(cx);

    dx_lower_extended(fresh, e);
    for (uint32_t i = 0; i < scope->guards.count && !dx_failed(cx); i++) {
        dx_id condition = scope->guards.items[i].condition;
        bool is_implied;

        if (dx_prove_true(fresh, dx_wrap(cx, condition), &is_implied) == DX_OK && !is_implied)
            dx_fail(cx, DX_ERROR_SYNTAX, "the text needs a scope, to keep the condition `%s`",
                    dx_brief(cx, condition).text);
    }
    dx_scope_free(fresh);
}

static void refuse_declarations(const dx_scope *scope)
{
    dx_context *cx = scope->cx;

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

    if (dx_is_valid(e) && scope->guards.count > 0)
        refuse_other_guards(scope, e);
    if (dx_is_valid(e))
        refuse_declarations(scope);
    dx_scope_free(scope);
    return dx_is_valid(e) && !dx_failed(cx) ? e : (dx_expr){0};
}
