/* Random expressions under random guards: compiled, loaded and stripped, against the reference. */
#include <inttypes.h>
#include <stdlib.h>

#include <dimexpr/compile.h>

#include "support/generate.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/reference.h"
#include "support/suite.h"

enum { VARIABLES = 4 };

typedef struct trial {
    dx_context *cx;
    dx_expr variables[VARIABLES]; /* n, a signed k, in0.d0 and in0.shape[-1] */
    dx_expr guard, value;
    bool is_decision, is_shape, has_extremes;
} trial;

/* NULL where the guard can never hold. */
static dx_program *compile_trial(trial *t, generator *g)
{
    dx_context *cx = t->cx;
    dx_scope *scope = dx_scope_new(cx);

    t->variables[0] = dx_add_parameter(scope, dx_string("n"), false);
    t->variables[1] = dx_add_parameter(scope, dx_string("k"), true);
    t->variables[2] = dx_dim(cx, dx_input(cx, 0), 0);
    t->variables[3] = dx_dim(cx, dx_input(cx, 0), -1);
    t->is_decision = random_between(&g->state, 0, 1);
    t->is_shape = random_between(&g->state, 0, 2) == 0;
    t->guard = random_between(&g->state, 0, 1) ? generate_condition(g, 2) : dx_boolean(cx, true);
    t->value = t->is_shape || random_between(&g->state, 0, 2) ? generate_integer(g, 4)
                                                              : generate_condition(g, 3);

    (t->is_decision ? dx_add_decision : dx_require)(scope, t->guard, dx_string("trial"));
    dx_add_output(scope, dx_string(NULL), t->is_shape ? dx_list(cx, &t->value, 1) : t->value);
    dx_add_output(scope, dx_string(NULL), dx_input(cx, 0));
    dx_program *program = dx_compile(scope);
    dx_take_error(cx, NULL);
    dx_scope_free(scope);
    return program;
}

/* Simplifying may remove an arithmetic error, and nothing else. */
static bool is_allowed(const trial *t, const dx_program *program, const program_run *run,
                       reference_point point)
{
    int64_t holds, expected;
    reference_outcome guard = reference_evaluate(t->cx, t->guard, point, &holds);

    /* The reference keeps fractions in lowest terms, and a program does not. */
    bool is_arithmetic = run->status >= DX_ERROR_OVERFLOW && run->status <= DX_ERROR_DOMAIN;
    if (guard == REFERENCE_OVERFLOW || (is_arithmetic && t->has_extremes))
        return true;
    if (guard != REFERENCE_VALUE && t->is_decision)
        return is_arithmetic;
    if (!holds)
        return run->status == (t->is_decision ? DX_MISS : DX_ERROR_REQUIREMENT);
    if (reference_evaluate(t->cx, t->value, point, &expected) != REFERENCE_VALUE)
        return run->error.guard < 0 || run->status == DX_OK;
    if (t->is_shape && expected < 0)
        return run->status == DX_ERROR_SHAPE;
    return run->status == DX_OK && run->work[dx_output_port(program, 0).offset] == expected;
}

static void run_trial(const trial *t, generator *g, dx_program *const *forms)
{
    int64_t values[VARIABLES];

    for (int i = 0; i < VARIABLES; i++) {
        values[i] = generate_value(g);
        values[i] = values[i] < 0 && i != 1 ? -(values[i] + 1) : values[i];
    }
    program_arguments arguments = {1, 2, {2}, {{values[2], values[3]}}, {values[0], values[1]}};
    program_run run = run_program_on(forms[0], &arguments);
    if (!is_allowed(t, forms[0], &run, (reference_point){t->variables, values, VARIABLES})) {
        char value[1000], guard[500];
        dx_print(t->cx, t->value, value, sizeof value);
        dx_print(t->cx, t->guard, guard, sizeof guard);
        ck_abort_msg("%s given %s, at n=%" PRId64 " k=%" PRId64 " [%" PRId64 ", %" PRId64 "]: %s",
                     value, guard, values[0], values[1], values[2], values[3], run.error.message);
    }
    for (int i = 1; i < 3; i++) {
        program_run other = run_program_on(forms[i], &arguments);
        expect_same_runs(forms[0], &run, &other);
        free(other.work);
    }
    free(run.work);
}

static const unsigned options[] = {0, GENERATE_ALL & ~GENERATE_EXTREMES, GENERATE_ALL};

START_TEST(programs_agree_with_the_reference)
{
    trial t = {.cx = dx_context_new(NULL), .has_extremes = options[_i] & GENERATE_EXTREMES};
    generator g = {t.cx, (uint64_t)_i, options[_i], t.variables, VARIABLES, {0}};
    int compiled = 0;

    for (int i = 0; i < 1500; i++) {
        dx_context_reset(t.cx);
        g.recent = (dx_expr){0};
        dx_program *forms[3] = {compile_trial(&t, &g)};
        if (!forms[0])
            continue;
        compiled++;
        forms[1] = reloaded(forms[0], 0);
        forms[2] = reloaded(forms[0], DX_SAVE_STRIPPED);
        for (int k = 0; k < 20; k++)
            run_trial(&t, &g, forms);
        for (int k = 0; k < COUNT(forms); k++)
            dx_program_free(forms[k]);
    }
    ck_assert_int_gt(compiled, 1000);
    dx_context_free(t.cx);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, programs_agree_with_the_reference, 0, COUNT(options));
}
