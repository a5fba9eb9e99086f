/*
 * Three ways agree, in results and in refusals: a function on symbols, compiled
 * and then run; the same on constants; and the concrete function, or plain code.
 */
#include <dimexpr/dimexpr.h>

#include "base/writer.h"
#include "shape/references.h"
#include "support/query.h"

enum { CASES = 120, RUNS = 10, TEXT = 1024, WORK = 4096 };

static const struct function {
    const char *text;
    void (*generate)(uint64_t *seed, problem *p);
    bool (*reference)(const problem *p, dx_dims_buffer *result);
} functions[] = {
    {"broadcast($0, $1, $2)", like_shapes, broadcast},
    {"reshape($0, $2)", shape_and_target, reshape},
    {"permute($0, &)", shape_and_axes, permute},
    {"transpose($0, @0, @1)", any_shape, transpose},
    {"squeeze($0, @0)", any_shape, squeeze},
    {"unsqueeze($0, @0)", any_shape, unsqueeze},
    {"flatten($0, @0, @1)", any_shape, flatten},
    {"concat(@0, $0, $1, $2)", like_shapes, concat},
    {"slice($0, 0, #1)", shape_and_slice, slice},
    {"reduce($0, &)", shape_and_axes, reduce},
    {"matmul($0, $1)", two_matrices, matmul},
    {"einsum(\"...ij,...jk->...ikj\", $0, $1)", two_matrices, einsum},
    {"rearrange($0, \"(h d) ... -> (d ...) h\", h=#1)", shape_and_index, rearrange},
    {"[window(#0)]", any_window, window},
    {"[window_ceil(#0)]", any_window, window_ceil},
    {"strides($0)", any_shape, strides},
    {"[1 if is_contiguous($0, $1) else 0]", nearly_dense_layout, is_contiguous},
    {"[1 if is_fortran_contiguous($0, $1) else 0]", nearly_dense_layout, is_fortran_contiguous},
    {"[1 if is_pitched($0, $1) else 0]", nearly_dense_layout, is_pitched},
    {"view_strides($0, $1, $2)", nearly_dense_layout, view_strides},
    {"as_strides([offset($1, $0)])", nearly_dense_layout, offset},
    {"coordinates($0, #1)", shape_and_index, coordinates},
};

/* Symbols `a`, `b`, ... in the places of some values. Equal values may share one. */
typedef struct symbols {
    int count;
    int64_t values[LISTS * MOST];
    bool is_signed[LISTS * MOST];
    char at[LISTS][MOST]; /* 0 for a constant */
} symbols;

static void choose_symbols(uint64_t *seed, const problem *p, symbols *s)
{
    for (int list = 0; list < LISTS; list++)
        for (size_t i = 0; i < p->lists[list].rank; i++) {
            int64_t value = p->lists[list].dims[i];
            int k = 0;

            if (one_in(seed, 3) || (list == 2 && value == -1))
                continue;
            while (k < s->count && (s->values[k] != value || one_in(seed, 2)))
                k++;
            s->count += k == s->count;
            s->values[k] = value;
            s->is_signed[k] |= value < 0 || one_in(seed, list == 1 ? 2 : 8);
            s->at[list][i] = (char)('a' + k);
        }
}

static void write_elements(dx_writer *text, const dx_dims_buffer *list, const char *names)
{
    for (size_t i = 0; i < list->rank; i++) {
        dx_write(text, i > 0 ? ", " : "");
        if (names[i])
            dx_write_format(text, "%c", names[i]);
        else
            dx_write_integer(text, list->dims[i]);
    }
}

static void write_call(char *buffer, const char *pattern, const problem *p, const symbols *s)
{
    dx_writer text = dx_writer_on(buffer, TEXT);

    for (const char *c = pattern; *c; c++) {
        if (*c == '&') {
            dx_write_dims(&text, dx_dims_borrow(&p->axes));
        } else if (*c == '@') {
            dx_write_integer(&text, p->axes.dims[*++c - '0']);
        } else if (*c == '$' || *c == '#') {
            bool has_brackets = *c++ == '$';
            dx_write(&text, has_brackets ? "[" : "");
            write_elements(&text, &p->lists[*c - '0'], s->at[*c - '0']);
            dx_write(&text, has_brackets ? "]" : "");
        } else {
            dx_write_format(&text, "%c", *c);
        }
    }
    for (int k = 0, clauses = 0; k < s->count; k++)
        if (s->is_signed[k])
            dx_write_format(&text, "%s signed(%c)", clauses++ ? "," : " given", 'a' + k);
}

/* Gives one symbol another value. A size never becomes -1, which concrete shapes read as `?`. */
static void vary(uint64_t *seed, bool takes_extremes, problem *p, symbols *s)
{
    int k = (int)random_between(seed, 0, s->count - 1);
    int64_t value = takes_extremes ? any_integer(seed) : any_size(seed) - 3 * one_in(seed, 6);

    s->values[k] = value == -1 || (value < 0 && !s->is_signed[k]) ? 1 : value;
    for (int list = 0; list < LISTS; list++)
        for (size_t i = 0; i < p->lists[list].rank; i++)
            if (s->at[list][i] == 'a' + k)
                p->lists[list].dims[i] = s->values[k];
}

static void write_outcome(char *buffer, bool has_result, dx_dims result)
{
    dx_writer text = dx_writer_on(buffer, TEXT);

    if (has_result)
        dx_write_dims(&text, result);
    else
        dx_write(&text, "error");
}

static void run_program(char *outcome, const dx_program *program, const symbols *s)
{
    static int64_t work[WORK];
    int64_t values[LISTS * MOST];
    size_t count = program ? dx_parameter_count(program) : 0;

    for (size_t i = 0; i < count; i++)
        values[i] = s->values[dx_parameter_port(program, i).name.data[0] - 'a'];
    if (program && dx_run(program, NULL, 0, values, count, work, WORK, NULL) == DX_OK)
        write_outcome(outcome, true, dx_output_dims(program, work, 0));
    else
        write_outcome(outcome, false, (dx_dims){NULL, 0});
}

/* Returns how many of the runs had a result. */
static int check_case(const struct function *function, uint64_t seed)
{
    static const symbols none;
    char symbolic[TEXT], constant[TEXT], expected[TEXT], found[TEXT];
    problem p = {0};
    symbols s = {0};
    int accepted = 0;

    function->generate(&seed, &p);
    choose_symbols(&seed, &p, &s);
    write_call(symbolic, function->text, &p, &s);
    dx_program *program = dx_compile_text(dx_string(symbolic), NULL, NULL);

    for (int run = 0; run < RUNS && (run == 0 || s.count > 0); run++) {
        problem varied = p;
        symbols point = s;
        dx_dims_buffer result = {0};

        for (int i = 0; i < (run + 3) / 4; i++)
            vary(&seed, function->reference == slice, &varied, &point);
        bool has_result =
            (function->reference == offset || dx_dims_check(list_of(&varied, 0), NULL) == DX_OK) &&
            function->reference(&varied, &result);
        write_outcome(expected, has_result, dx_dims_borrow(&result));
        accepted += has_result;

        write_call(constant, function->text, &varied, &none);
        const char *answer = evaluated(constant);
        if (strncmp(answer, expected, has_result ? TEXT : strlen(expected)) != 0)
            ck_abort_msg("%s is %s, not %s", constant, answer, expected);
        run_program(found, program, &point);
        if (strcmp(found, expected) != 0)
            ck_abort_msg("%s, run as %s, is %s, not %s", symbolic, constant, found, expected);
    }
    dx_program_free(program);
    return accepted;
}

START_TEST(three_ways_agree)
{
    int accepted = 0;

    for (uint64_t seed = 0; seed < CASES; seed++)
        accepted += check_case(&functions[_i], seed);
    ck_assert_int_gt(accepted, CASES / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, three_ways_agree, 0, COUNT(functions));
}
