/*
 * Tracing: computing with the sizes of tensors before it is known which are the
 * graph's inputs, and branching on them. Failures are as in scope.h.
 */
#ifndef DIMEXPR_TRACE_H
#define DIMEXPR_TRACE_H

#include <dimexpr/algebra.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Gives tensor `id` its rank and example sizes, and returns its shape, `tensor(id)`.
 * A size of DX_DYNAMIC has no example, and nor has any if `example.dims` is NULL.
 * Examples only steer dx_decide and dx_specialize: every size stays symbolic.
 * A tensor whose rank is not known either needs only dx_tensor.
 */
DX_API dx_expr dx_trace_tensor(dx_scope *scope, uint64_t id, dx_dims example);

/**
 * Gives a symbol, or an axis of an input or tensor, an example. It is an error
 * if it has another one, or if a guard does not hold on it.
 */
DX_API dx_status dx_set_example(dx_scope *scope, dx_expr size, int64_t value);

/**
 * The value of an integer on the example sizes, or of a condition as 0 or 1. It records
 * nothing. DX_ERROR_UNDECIDED names a size that it needs and that has no example.
 */
DX_API dx_status dx_get_example(dx_scope *scope, dx_expr e, int64_t *value);

/**
 * Decides which way traced code branches. If the condition is proved or refuted,
 * nothing is recorded. Otherwise the examples decide, and that outcome becomes a
 * DX_GUARD_DECISION with a copy of `origin`. Without examples it is
 * DX_ERROR_UNDECIDED, and the message says which fact would help.
 */
DX_API dx_status dx_decide(dx_scope *scope, dx_expr condition, dx_text origin, bool *outcome);

/**
 * Like dx_decide, but where that is DX_ERROR_UNDECIDED the outcome is `fallback`, and no
 * guard is recorded. So the branch that `fallback` picks must be right for any sizes.
 */
DX_API dx_status dx_decide_or(dx_scope *scope, dx_expr condition, bool fallback, dx_text origin,
                              bool *outcome);

/**
 * DX_TRUE if the condition is proved, DX_FALSE if it is refuted, and otherwise DX_UNKNOWN.
 * It costs no more than dx_decide does, reads no example, and records nothing.
 */
DX_API dx_status dx_prove_or_refute(dx_scope *scope, dx_expr condition, dx_truth *truth);

/**
 * A key for the host's tables that is the same for most spellings of one integer, condition
 * or shape, such as `h*w` and `w*h`. Expressions with one key are equal wherever both have
 * values. Bindings and ranks count, but facts do not, so a new guard changes no key. Keys
 * compare within a context, until it is reset. 0 on failure.
 */
DX_API uint64_t dx_key(dx_scope *scope, dx_expr e);

/**
 * The expression that dx_key numbers, which unlike a key compares across contexts. It is for
 * comparing: it need not be short, and may overflow where `e` does not.
 */
DX_API dx_expr dx_canonical(dx_scope *scope, dx_expr e);

/** Like dx_decide, for code that needs `e` as a plain integer. The guard is `e == *value`. */
DX_API dx_status dx_specialize(dx_scope *scope, dx_expr e, dx_text origin, int64_t *value);

/**
 * Declares a size that depends on data, such as the count of `nonzero`, and returns
 * its symbol. It has no example, and programs take it as a parameter, which
 * dx_run_partial can do without. In text it is `param data name <= high`.
 *
 * `low` and `high` are inclusive, and become facts; INT64_MIN and INT64_MAX are no bound. It
 * is signed unless `low` is provably not negative. DX_ERROR_NAME if the scope has met the
 * name, and from any use of it after a dx_pop has dropped it, until it is declared again.
 */
DX_API dx_expr dx_add_data_size(dx_scope *scope, dx_text name, dx_expr low, dx_expr high);

/**
 * An upper bound of a number, or of each size of a shape, that uses no data-dependent
 * size and so can be computed before the data is seen. DX_ERROR_UNDECIDED if none is
 * found. For a bound that is a plain number, see dx_bounds and dx_most_bytes.
 */
DX_API dx_expr dx_upper_bound(dx_scope *scope, dx_expr e);

/**
 * dx_upper_bound that does without these symbols or axes too: given `m <= 20`, `m * n` without `m`
 * is `20 * n`. DX_ERROR_ARGUMENT for one that is any other expression, or is bound to one.
 */
DX_API dx_expr dx_upper_bound_without(dx_scope *scope, dx_expr e, const dx_expr *sizes,
                                      size_t count);

/**
 * Makes tensor `ids[i]` input `i`, in all that the scope holds and from now on, so
 * handles that use `tensor(id)` stay good. A later call must start with the same ids.
 *
 * DX_ERROR_NAME names an id that is repeated, or that a guard or output uses and
 * `ids` lacks. Inside dx_push it is DX_ERROR_ARGUMENT, since it cannot be undone.
 */
DX_API dx_status dx_map_inputs(dx_scope *scope, const uint64_t *ids, size_t count);

/** `e` with each tensor replaced by its input. DX_ERROR_NAME names one that is not mapped. */
DX_API dx_expr dx_mapped(dx_scope *scope, dx_expr e);

/**
 * Applies the graph of `callee`, whose tensors are mapped, inside `scope`, and writes
 * each of its outputs to `results`: invalid handles on failure. The callee is not
 * changed, and may belong to another context.
 *
 * `arguments` are a shape for each of its inputs, then integers for its first
 * parameters. A parameter that gets none stands for the symbol of that name in
 * `scope`, but a data-dependent size is declared anew: as `name`, or if that is
 * taken `name_2`, `name_3` and so on.
 *
 * The callee's ranks, signs, signature and guards are required of the arguments.
 * DX_MISS if one of its decisions is false for them: as for a run, another trace may fit.
 */
DX_API dx_status dx_inline(dx_scope *scope, const dx_scope *callee, const dx_expr *arguments,
                           size_t argument_count, dx_expr *results, size_t result_count);

/** For dx_adopt: the guards of `source` come too, and what it binds is put in. */
#define DX_ADOPT_GUARDS 1U

/**
 * Builds in `scope` what `e` means in `source`, which may belong to another context and is not
 * changed. Unlike dx_copy, it keeps what the names were declared to be, or fails with
 * DX_ERROR_NAME:
 *
 * - A symbol keeps its sign. A signed one is declared, and `scope` must not have the other sign.
 * - An input with a name becomes the input of that name. If there is none, it becomes a new one, at
 *   its own index if that is free; a scope that declares its inputs refuses it.
 * - An input with no name keeps its index, unless a query has named that input.
 * - A tensor keeps its id, and must not have another rank, example or input in `scope`.
 */
DX_API dx_expr dx_adopt(dx_scope *scope, const dx_scope *source, dx_expr e, unsigned flags);

/**
 * Makes a scope in `cx` that knows all that `source` does, in whichever context that is.
 * Open extensions become part of it for good. The caller frees it. NULL on failure,
 * with the error in `cx`. dx_copy brings expressions along.
 */
DX_API dx_scope *dx_scope_copy(dx_context *cx, const dx_scope *source);

#ifdef __cplusplus
}
#endif

#endif
