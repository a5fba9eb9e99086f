/* dx_complete_inputs, and fixing a scope's sizes before it is compiled. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"
#include "support/programs.h"
#include "support/random.h"

enum { WORDS = 4096, NAMES = 4, INPUTS = 4, RANK = 3, TEXT = 1024 };

static const char *const names[NAMES] = {"a", "b", "c", "k"};

/* Signatures over three axis names and the parameter `k`, with values and shapes that fit them. */
typedef struct random_graph {
    char source[TEXT];
    dx_named_value values[NAMES];
    int64_t sizes[INPUTS][RANK];
} random_graph;

static void append_source(random_graph *graph, const char *text)
{
    strncat(graph->source, text, TEXT - 1 - strlen(graph->source));
}

/* The first input introduces a name on each axis. */
static void add_axis(random_graph *graph, int input, int axis, uint64_t *state)
{
    uint64_t pick = random_bits(state);
    int name = input == 0 ? axis : (int)(pick % NAMES), other = (int)(pick / 4 % NAMES);
    int factor = 1 + (int)(pick / 16 % 2), offset = (int)(pick / 32 % 2);
    char text[64];

    other = input == 0 && other >= axis ? NAMES - 1 : other;
    graph->sizes[input][axis] = graph->values[name].value;
    if (pick / 64 % 2 == 0) {
        append_source(graph, names[name]);
    } else {
        (void)snprintf(text, sizeof text, "%d * %s + %s + %d", factor, names[name], names[other],
                       offset);
        append_source(graph, text);
        graph->sizes[input][axis] =
            factor * graph->values[name].value + graph->values[other].value + offset;
    }
    append_source(graph, axis + 1 < RANK ? ", " : "]\n");
}

static random_graph graph_from(uint64_t *state)
{
    random_graph graph = {.source = "param k\n"};

    for (int i = 0; i < NAMES; i++)
        graph.values[i] = (dx_named_value){dx_string(names[i]), (int64_t)(random_bits(state) % 9)};
    for (int input = 0; input < INPUTS; input++) {
        append_source(&graph,
                      (char[]){'i', 'n', 'p', 'u', 't', ' ', (char)('w' + input), ':', '[', '\0'});
        for (int axis = 0; axis < RANK; axis++)
            add_axis(&graph, input, axis, state);
    }
    append_source(&graph, "output o = a + 10 * b + 100 * c + 1000 * k\n");
    return graph;
}

static int64_t output_of(const random_graph *graph)
{
    const dx_named_value *values = graph->values;

    return values[0].value + 10 * values[1].value + 100 * values[2].value + 1000 * values[3].value;
}

/* Whatever is left out, the result is the true shapes or a refusal. The first input, or all the
 * names, are enough. */
START_TEST(completes_rightly_or_refuses)
{
    static int64_t sizes[WORDS];
    uint64_t state = 1 + (uint64_t)_i;
    random_graph graph = graph_from(&state);
    dx_program *compiled = compiled_from(graph.source);
    dx_program *program = reloaded(compiled, _i % 2 ? DX_SAVE_STRIPPED : 0);

    for (unsigned given = 0; given < 1U << (INPUTS + NAMES - 1); given++) {
        dx_named_value values[NAMES] = {graph.values[NAMES - 1]};
        dx_dims inputs[INPUTS];
        size_t count = 1;

        for (int i = 0; i < INPUTS; i++)
            inputs[i] =
                given >> i & 1 ? (dx_dims){graph.sizes[i], RANK} : (dx_dims){NULL, DX_LEFT_OUT};
        for (int i = 0; i < NAMES - 1; i++)
            if (given >> (INPUTS + i) & 1)
                values[count++] = graph.values[i];
        dx_status status =
            dx_complete_inputs(program, inputs, INPUTS, values, count, sizes, WORDS, NULL);
        ck_assert_msg(status == DX_OK ||
                          (status == DX_ERROR_ARGUMENT && !(given & 1) && count < NAMES),
                      "%u: %s", given, graph.source);
        for (int i = 0; i < INPUTS && status == DX_OK; i++)
            ck_assert(dx_dims_equal(inputs[i], (dx_dims){graph.sizes[i], RANK}));
    }
    dx_program_free(compiled);
    dx_program_free(program);
}
END_TEST

/* With some inputs fixed, the program and its source take the true shapes, and no other there. */
START_TEST(a_fixed_input_is_still_checked)
{
    static int64_t work[WORDS];
    uint64_t state = 1 + (uint64_t)_i;
    random_graph graph = graph_from(&state);
    size_t fixed = random_bits(&state) % INPUTS;
    dx_dims inputs[INPUTS];

    for (int i = 0; i < INPUTS; i++)
        inputs[i] = (dx_dims){graph.sizes[i], RANK};
    dx_parse_statements(scope, dx_string(graph.source));
    dx_bind_symbol(scope, expr_of("k"), graph.values[NAMES - 1].value);
    dx_fix_input(scope, fixed, inputs[fixed]);
    dx_program *programs[] = {compiled_from(source_of(scope)), dx_compile(scope)};
    for (int i = 0; i < COUNT(programs); i++) {
        ck_assert_int_eq(dx_run(programs[i], inputs, INPUTS, NULL, 0, work, WORDS, NULL), DX_OK);
        ck_assert_int_eq(dx_output_value(programs[i], work, 0), output_of(&graph));
        for (int axis = 0; axis < RANK; axis++) {
            graph.sizes[fixed][axis] += 2;
            ck_assert_int_ne(dx_run(programs[i], inputs, INPUTS, NULL, 0, work, WORDS, NULL),
                             DX_OK);
            graph.sizes[fixed][axis] -= 2;
        }
        ck_assert(fixed > 0 || dx_axis_name(programs[i], 0).length == 0);
        dx_program_free(programs[i]);
    }
}
END_TEST

START_TEST(a_graph_with_a_bound_name_is_inlined_with_its_check)
{
    dx_scope *callee = dx_scope_new(cx);
    dx_expr shape = expr_of("[p, q]"), result;

    dx_parse_statements(callee, dx_string("input x: [n, m]\noutput y = [n + m]"));
    dx_bind_symbol(callee, dx_symbol(cx, dx_string("n")), 3);
    dx_inline(scope, callee, &shape, 1, &result, 1);
    dx_scope_free(callee);
    ck_assert_str_eq(printed(dx_simplify(scope, result)), "[3 + q]");
    ck_assert_str_eq(printed(dx_simplify(scope, expr_of("p"))), "3");
}
END_TEST

START_TEST(counts_are_checked)
{
    dx_program *program = compiled_from("input x: [n]\noutput y = n");
    dx_dims input = {NULL, DX_LEFT_OUT};
    int64_t sizes[WORDS];

    ck_assert_int_eq(dx_complete_inputs(program, &input, 0, NULL, 0, sizes, WORDS, NULL),
                     DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_complete_inputs(program, &input, 1, NULL, 0, sizes, 0, NULL),
                     DX_ERROR_ARGUMENT);
    ck_assert_int_ne(dx_complete_inputs(NULL, &input, 1, NULL, 0, sizes, WORDS, NULL), DX_OK);
    ck_assert_str_eq(dx_axis_name(program, 0).data, "n");
    ck_assert_uint_eq(dx_axis_name(program, 1).length + dx_axis_name(NULL, 0).length, 0);
    dx_program_free(program);
}
END_TEST

START_TEST(each_of_many_names_is_found)
{
    enum { COUNT = 300, LINE = 96 };
    static char source[COUNT * LINE];
    char name[LINE];
    size_t length = 0, index;

    for (int i = 0; i < COUNT; i++)
        length += (size_t)snprintf(source + length, LINE,
                                   "param p%d\ninput x%d: [n%d]\noutput y%d = n%d + p%d\n", i, i, i,
                                   i, i, i);
    dx_program *program = compiled_from(source);
    for (size_t i = 0; i < COUNT; i++) {
        (void)snprintf(name, sizeof name, "x%zu", i);
        ck_assert(dx_find_input(program, dx_string(name), &index) && index == i);
        ck_assert(!dx_find_output(program, dx_string(name), &index));
        name[0] = 'p';
        ck_assert(dx_find_parameter(program, dx_string(name), &index) && index == i);
        name[0] = 'y';
        ck_assert(dx_find_output(program, dx_string(name), &index) && index == i);
        name[0] = 'n';
        ck_assert_str_eq(dx_axis_name(program, i).data, name);
        ck_assert(!dx_find_parameter(program, dx_string(name), &index));
    }
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, completes_rightly_or_refuses, 0, 100);
    tcase_add_loop_test(tests, a_fixed_input_is_still_checked, 0, 100);
    tcase_add_test(tests, a_graph_with_a_bound_name_is_inlined_with_its_check);
    tcase_add_test(tests, counts_are_checked);
    tcase_add_test(tests, each_of_many_names_is_found);
}
