/* Each opcode against the reference, and each derived instruction against the plain steps. */
#include <inttypes.h>
#include <stdlib.h>

#include "expr/node.h"
#include "runtime/program.h"
#include "support/images.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/reference.h"
#include "support/suite.h"

/* clang-format off */
static const int64_t edges[] = {
    0, 1, 2, 3, 7, 8, 62, 63, 64, -1, -2, -3, -8,
    INT32_MAX - 1, INT32_MAX, INT64_C(1) << 31, (INT64_C(1) << 31) + 1, INT32_MIN,
    UINT32_MAX, INT64_C(1) << 32, 3037000499, 3037000500, -3037000500, INT64_C(1) << 62,
    INT64_MAX - 1, INT64_MAX, INT64_MIN + 1, INT64_MIN,
};
/* clang-format on */

static const dx_kind kinds[] = {DX_KIND_ADD,        DX_KIND_SUB,        DX_KIND_MUL,
                                DX_KIND_FLOORDIV,   DX_KIND_MOD,        DX_KIND_CEILDIV,
                                DX_KIND_EXACTDIV,   DX_KIND_ALIGN,      DX_KIND_POW,
                                DX_KIND_MIN,        DX_KIND_MAX,        DX_KIND_EQ,
                                DX_KIND_NE,         DX_KIND_LT,         DX_KIND_LE,
                                DX_KIND_GT,         DX_KIND_GE,         DX_KIND_NEG,
                                DX_KIND_ABS,        DX_KIND_SHIFT_LEFT, DX_KIND_SHIFT_RIGHT,
                                DX_KIND_BIT_AND,    DX_KIND_BIT_OR,     DX_KIND_BIT_XOR,
                                DX_KIND_GCD,        DX_KIND_LCM,        DX_KIND_ISQRT,
                                DX_KIND_FLOOR_LOG2, DX_KIND_CEIL_LOG2,  DX_KIND_NEXT_POWER_OF_2};

/* Runs one step. Bit i of `constants` makes operand i a constant, and not a parameter. */
static dx_status run_one_step(uint32_t opcode, const int64_t *operands, unsigned constants,
                              int64_t *value)
{
    image_builder builder;
    int64_t work[16];

    begin_image(&builder, 2);
    uint32_t a = constants & 1 ? add_image_constant(&builder, operands[0]) : 0;
    uint32_t b = constants & 2 ? add_image_constant(&builder, operands[1]) : 1;
    add_image_output(&builder,
                     add_image_step(&builder, opcode, a, dx_steps[opcode].arity == 2 ? b : 0, 0));
    dx_program *program = finish_image(&builder);
    dx_status status = dx_run(program, NULL, 0, operands, 2, work, COUNT(work), NULL);
    *value = status == DX_OK ? dx_output_value(program, work, 0) : 0;
    dx_program_free(program);
    return status;
}

START_TEST(an_operator_agrees_with_the_reference_on_the_edges)
{
    const dx_operator *row = &dx_operators[kinds[_i]];
    dx_context *cx = dx_context_new(NULL);

    for (int pair = 0; pair < COUNT(edges) * COUNT(edges); pair++) {
        int64_t operands[] = {edges[pair / COUNT(edges)], edges[pair % COUNT(edges)]}, expected,
                value;
        dx_id nodes[] = {dx_make_constant(cx, operands[0]), dx_make_constant(cx, operands[1])};
        dx_expr e = dx_wrap(cx, dx_make(cx, kinds[_i], nodes, row->arity));
        reference_outcome outcome = reference_evaluate(cx, e, (reference_point){0}, &expected);
        /* The reference divides by way of a fraction, whose sign may overflow. */
        bool is_doubtful = outcome == REFERENCE_OVERFLOW && dx_divides(row) && operands[1] != -1;
        for (unsigned constants = 0; constants < 4 && !is_doubtful; constants++) {
            dx_status status = run_one_step(row->opcode, operands, constants, &value);
            if (value != expected || (status == DX_OK) != (outcome == REFERENCE_VALUE) ||
                (status == DX_ERROR_OVERFLOW) != (outcome == REFERENCE_OVERFLOW))
                ck_abort_msg("%" PRId64 " and %" PRId64 " give %" PRId64 " with status %d",
                             operands[0], operands[1], value, status);
        }
    }
    dx_context_free(cx);
}
END_TEST

/* A reciprocal errs most for the largest dividends, just below a multiple of the divisor. */
START_TEST(dividing_by_a_constant_is_exact)
{
    uint64_t state = 1;

    for (int i = 0; i < 20000; i++) {
        int64_t most = INT64_C(1) << (1 + i % 32), divisor = random_between(&state, 1, most), value;
        int64_t dividend = INT32_MAX / divisor * divisor - random_between(&state, 0, 1);
        int64_t operands[] = {dividend < 0 ? INT32_MAX : dividend, divisor};
        run_one_step(i % 3 ? DX_OP_FLOORDIV : DX_OP_MOD, operands, 2, &value);
        if (value != (i % 3 ? operands[0] / divisor : operands[0] % divisor))
            ck_abort_msg("%" PRId64 " by %" PRId64 " gave %" PRId64, operands[0], divisor, value);
    }
}
END_TEST

/* The steps are in postfix. 0, 1 and 2 are constants, M is INT64_MAX, and E divides by zero. */
static const struct {
    const char *steps;
    dx_status status;
    int64_t value;
} failures[] = {
    {"E1=0&", DX_OK, 0},
    {"0E1=&", DX_OK, 0},
    {"E1=1&", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"1E1=&", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"E1=1|", DX_OK, 1},
    {"1E1=|", DX_OK, 1},
    {"E1=0|", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"0E1=|", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"E1=!", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"12E?", DX_OK, 2},
    {"0E2?", DX_OK, 2},
    {"1E2?", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"E1=22?", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"MM+E+", DX_ERROR_OVERFLOW, 0}, /* the first operand's error */
    {"EMM++", DX_ERROR_DIVISION_BY_ZERO, 0},

    {"MM*0*", DX_OK, 0},
    {"0MM**", DX_OK, 0},
    {"MM*2*MM**0*", DX_OK, 0},
    {"M2^0*", DX_OK, 0},
    {"1MM*2?0*", DX_OK, 0},
    {"MM*1*", DX_ERROR_OVERFLOW, 0},
    {"MM+0*", DX_ERROR_OVERFLOW, 0}, /* not a product */
    {"MM*1+0*", DX_ERROR_OVERFLOW, 0},
    {"E0*", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"MM*E*0*", DX_ERROR_OVERFLOW, 0},
    {"EMM**0*", DX_ERROR_DIVISION_BY_ZERO, 0},
};

static dx_program *program_of_postfix(const char *steps)
{
    static const uint8_t opcodes[128] = {
        ['+'] = DX_OP_ADD, ['*'] = DX_OP_MUL, ['^'] = DX_OP_POW, ['='] = DX_OP_EQ,
        ['&'] = DX_OP_AND, ['|'] = DX_OP_OR,  ['!'] = DX_OP_NOT, ['?'] = DX_OP_SELECT};
    image_builder builder;
    uint32_t stack[8] = {0}, depth = 0;

    begin_image(&builder, 0);
    uint32_t zero = add_image_constant(&builder, 0);
    for (const char *c = steps; *c; c++) {
        dx_image_step step = {opcodes[(int)*c], {0}};
        for (uint32_t i = dx_step_arity(&step); i > 0 && depth > 0; i--)
            step.operands[i - 1] = stack[--depth];
        if (*c == 'E')
            step = (dx_image_step){DX_OP_FLOORDIV, {zero, zero}};
        stack[depth++] = step.opcode
                             ? add_image_step(&builder, step.opcode, step.operands[0],
                                              step.operands[1], step.operands[2])
                             : add_image_constant(&builder, *c == 'M' ? INT64_MAX : *c - '0');
    }
    add_image_output(&builder, stack[0]);
    return finish_image(&builder);
}

START_TEST(a_failed_step_matters_only_if_it_is_needed)
{
    dx_program *program = program_of_postfix(failures[_i].steps);
    program_run run = run_program_on(program, &(program_arguments){0});

    ck_assert_int_eq(run.status, failures[_i].status);
    if (run.status == DX_OK)
        ck_assert_int_eq(dx_output_value(program, run.work, 0), failures[_i].value);
    free(run.work);
    dx_program_free(program);
}
END_TEST

static long instruction_count(const dx_program *program)
{
    return (const dx_instruction *)(const void *)program->acceptor - program->instructions;
}

/* Says whether the run succeeded. */
static bool compare_with_plain_steps(const dx_program *program, const program_arguments *arguments)
{
    program_run fast = run_program_on(program, arguments);
    program_run plain = {.work = calloc(dx_work_count(program), sizeof(int64_t))};
    dx_dims inputs[MOST_ARGUMENTS];

    view_inputs(arguments, inputs);
    plain.status =
        dx_run_carefully(program, inputs, arguments->parameters, plain.work, &plain.error);
    expect_same_runs(program, &fast, &plain);

    dx_status silent = dx_run(program, inputs, arguments->input_count, arguments->parameters,
                              arguments->parameter_count, fast.work, dx_work_count(program), NULL);
    dx_status accepted =
        dx_run_carefully(program->acceptor, inputs, arguments->parameters, plain.work, NULL);
    if (silent != plain.status || accepted != accepts_arguments(program, arguments))
        ck_abort_msg("without an error the status is not that of \"%s\"", plain.error.message);
    free(fast.work);
    free(plain.work);
    return plain.status == DX_OK;
}

START_TEST(instructions_agree_with_the_plain_steps)
{
    bool has_succeeded[DX_HANDLER_COUNT] = {0};
    uint64_t state = 2;

    for (int i = 0; i < 30000; i++) {
        dx_program *program = random_program(&state);
        for (int k = 0; k < 6; k++) {
            program_arguments arguments = random_arguments(program, &state);
            if (!compare_with_plain_steps(program, &arguments))
                continue;
            for (long n = 0; n < instruction_count(program); n++)
                has_succeeded[program->instructions[n].handler] = true;
        }
        dx_program_free(program);
    }
    for (int handler = 0; handler < COUNT(has_succeeded); handler++)
        ck_assert_msg(has_succeeded[handler], "handler %d was never tried", handler);
}
END_TEST

static const struct {
    const char *text;
    long instructions; /* between those that take the arguments and the last */
} fusions[] = {
    {"align(n * 12, 64)", 1},  {"in0.d0 * in0.d1 // 2", 1},
    {"(3 * n + 5) // 7", 1},   {"max(a - b, 1)", 2},
    {"n given n % 8 == 0", 2}, {"n given n >= 4", 1}, /* nothing is computed for the message */
    {"[a * b, a * b]", 1},     {"[a * b, a * b // 2]", 2},
};

START_TEST(steps_are_fused)
{
    dx_program *program = compiled_from(fusions[_i].text);

    ck_assert_int_eq(instruction_count(program) - 2, fusions[_i].instructions);
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_operator_agrees_with_the_reference_on_the_edges, 0, COUNT(kinds));
    tcase_add_test(tests, dividing_by_a_constant_is_exact);
    tcase_add_loop_test(tests, a_failed_step_matters_only_if_it_is_needed, 0, COUNT(failures));
    tcase_add_test(tests, instructions_agree_with_the_plain_steps);
    tcase_add_loop_test(tests, steps_are_fused, 0, COUNT(fusions));
}
