#include "budget.h"

#include <stdlib.h>

/* A range of at most RUN_WIDTH values is run, since that costs about as much as bounding it. */
enum { RUN_WIDTH = 4096, MOST_RANGES = 400 };

typedef struct limit_search {
    dx_context *cx;
    dx_scope *scope; /* its one parameter is the size, and it holds the model's rules */
    dx_expr size, arena;
    int64_t budget;
    dx_program *program;
    int64_t *work;
} limit_search;

static bool is_proved_to_fit(const limit_search *search, int64_t low, int64_t high)
{
    dx_context *cx = search->cx;
    dx_range range = {0};

    dx_push(search->scope);
    dx_assume(search->scope, dx_ge(cx, search->size, dx_constant(cx, low)));
    dx_assume(search->scope, dx_le(cx, search->size, dx_constant(cx, high)));
    dx_bounds(search->scope, search->arena, &range);
    dx_pop(search->scope);

    dx_status status = dx_take_error(cx, NULL);

    return status == DX_ERROR_CONTRADICTION || /* the model accepts none of them */
           (status == DX_OK && range.has_high && range.high <= search->budget);
}

/* Whether each value fits or is refused. If not, `excess` is the first that is too great. */
static bool runs_within_budget(const limit_search *search, int64_t low, int64_t high,
                               int64_t *excess)
{
    const dx_program *program = search->program;

    for (int64_t i = 0; i <= high - low; i++) {
        *excess = low + i;

        dx_status status =
            dx_run(program, NULL, 0, excess, 1, search->work, dx_work_count(program), NULL);

        if (status == DX_ERROR_OVERFLOW ||
            (status == DX_OK && dx_output_value(program, search->work, 0) > search->budget))
            return false;
    }
    return true;
}

/* Each range starts after the last that fitted. It is twice as wide after a success, and half as
 * wide after a failure. The limit may be a value that the model refuses. */
static size_limit gallop(const limit_search *search, int64_t greatest)
{
    int64_t low = 0, width = RUN_WIDTH, excess;

    for (int ranges = 0; ranges < MOST_RANGES; ranges++) {
        int64_t high = greatest - low < width ? greatest : low + width - 1;

        if (width > RUN_WIDTH && !is_proved_to_fit(search, low, high)) {
            width /= 2;
            continue;
        }
        if (width == RUN_WIDTH && !runs_within_budget(search, low, high, &excess))
            return (size_limit){LIMIT_OF_BUDGET, excess - 1};
        if (high == greatest)
            return (size_limit){greatest == INT64_MAX ? NO_LIMIT : LIMIT_OF_MODEL, greatest};
        low = high + 1;
        width *= width <= INT64_MAX / 2 ? 2 : 1;
    }
    return (size_limit){LIMIT_OF_SEARCH, low - 1};
}

size_limit find_limit(const open_sizes *sizes, const open_size *size, int64_t budget)
{
    const model_plan *plan = sizes->plan;
    limit_search search = {plan->cx, scope_at_sizes(sizes, size), size->symbol,
                           in_free_sizes(sizes, plan->arena), .budget = budget};
    size_limit limit = {LIMIT_OF_SEARCH, -1};
    dx_size_rule rule;
    bool is_found;

    dx_assume(search.scope, sizes->accepted);
    dx_size_rule_for(search.scope, size->symbol, &rule);
    dx_add_output(search.scope, dx_string(""), search.arena);
    search.program = dx_compile(search.scope);
    if (search.program) {
        search.work = allocate(dx_work_count(search.program), sizeof *search.work);
        limit = gallop(&search, rule.range.high < 0 ? 0 : rule.range.high);
        dx_nearest_size(search.scope, size->symbol, rule.condition, limit.most, DX_DOWN,
                        &limit.most, &is_found);
        limit.most = is_found ? limit.most : -1;
    }
    free(search.work);
    dx_program_free(search.program);
    dx_scope_free(search.scope);
    return limit;
}
