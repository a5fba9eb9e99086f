/*
 * Every allocation of a story fails in turn. The call that meets the failure must report it and
 * work when it is made again, so that the story ends as it does with no failure, and with no leak.
 * With DX_EXACT_ARENAS there is an allocation for each object, and not only for each block.
 */
#include <stdlib.h>

#include "base/writer.h"
#include "support/suite.h"
#include <dimexpr/dimexpr.h>

/* The work is the square of a story's allocations, so a long one fails at evenly spread ones. */
enum { TEXT = 8192, DRY_STEP = 7, LONG_STORY = 10000, SAMPLES = 100 };

typedef struct host {
    dx_allocator allocator;
    size_t allocations, failing, bytes_held;
    bool has_failed; /* in the call under way */
    bool is_dry;     /* after a failure, the rest of that call's allocations fail too */
    dx_context *cx;
    dx_scope *scope;
    dx_error error;    /* of a call that has no context */
    dx_status refusal; /* that the call must give when it is made again */
    dx_writer log;
    char text[TEXT];
} host;

/* Each block starts with its size, to check what the library says of it. */
static void *reallocate(void *state, void *block, size_t old_size, size_t new_size)
{
    host *self = state;
    uint64_t *start = block ? (uint64_t *)block - 2 : NULL;

    if ((start ? *start : 0) != old_size)
        abort();
    if (new_size == 0) {
        self->bytes_held -= old_size;
        free(start);
        return NULL;
    }
    if (++self->allocations == self->failing || (self->has_failed && self->is_dry)) {
        self->has_failed = true;
        return NULL;
    }
    start = realloc(start, 2 * sizeof *start + new_size);
    if (!start)
        abort();
    *start = new_size;
    self->bytes_held += new_size - old_size;
    return start + 2;
}

/* Only a call that is refused anyway may report that, when memory runs out as it explains why. */
static bool is_right_code(host *self, bool has_failed, dx_status code)
{
    dx_status promised = self->refusal;

    self->refusal = has_failed && code != DX_ERROR_MEMORY ? code : DX_OK;
    if (has_failed)
        return code != DX_OK;
    return code != DX_ERROR_MEMORY && (promised == DX_OK || code == promised);
}

/* A refusal that is part of the story goes into the log. */
static bool must_retry(host *self, bool has_succeeded, const char *call)
{
    dx_error error = self->error;
    bool has_failed = self->has_failed;

    if (self->cx && error.code == DX_OK)
        dx_take_error(self->cx, &error);
    self->has_failed = false;
    self->error.code = DX_OK;
    if (has_succeeded != (error.code == DX_OK) || !is_right_code(self, has_failed, error.code))
        ck_abort_msg("%s %s with code %d, %s allocation %zu failed", call,
                     has_succeeded ? "succeeded" : "failed", (int)error.code,
                     has_failed ? "where" : "but not where", self->failing);
    if (!has_succeeded && !has_failed)
        dx_write_format(&self->log, "error: %s\n", error.message);
    return has_failed;
}

/* Each takes a call, by how it tells of success. */
#define UNTIL(has_succeeded) while (must_retry(self, has_succeeded, #has_succeeded))
#define DO(call) UNTIL((call) == DX_OK)
#define SET(e, call) UNTIL(dx_is_valid((e) = (call)))
#define LOG(call)                                        \
    do {                                                 \
        UNTIL((call) > 0);                               \
        dx_write_format(&self->log, "%s\n", self->text); \
    } while (0)

static void log_expression(host *self, dx_expr e)
{
    LOG(dx_print(self->cx, e, self->text, TEXT));
    LOG(dx_print_shared(self->cx, e, self->text, TEXT));
}

static void log_program(host *self, dx_program *program)
{
    char bytes[TEXT];
    dx_program *loaded;

    if (!program)
        return;
    size_t size = dx_program_save(program, 0, bytes, sizeof bytes);
    ck_assert_uint_le(size, sizeof bytes);
    dx_program_free(program);
    UNTIL((loaded = dx_program_load(bytes, size, &self->allocator, &self->error)) != NULL);
    LOG(dx_emit_c(loaded, dx_string("shapes"), self->text, TEXT, &self->error));
    dx_program_free(loaded);
}

static void log_scope(host *self)
{
    dx_program *program;

    LOG(dx_print_scope(self->scope, self->text, TEXT));
    LOG(dx_print_size_rules(self->scope, self->text, TEXT));
    UNTIL((program = dx_compile(self->scope)) != NULL);
    log_program(self, program);
}

static dx_expr parsed(host *self, const char *text)
{
    dx_expr e;

    SET(e, dx_parse(self->scope, dx_string(text)));
    return e;
}

static void parsing(host *self, const char *text)
{
    dx_expr e = parsed(self, text);

    if (dx_is_valid(e))
        log_expression(self, e);
    dx_write_format(&self->log, "%zu guards\n", dx_guard_count(self->scope));
}

static void simplifying(host *self, const char *text)
{
    dx_expr e = parsed(self, text), result;

    SET(result, dx_simplify(self->scope, e));
    log_expression(self, result);
    SET(result, dx_lower(self->scope, e));
    log_expression(self, result);
    SET(result, dx_lower_extended(self->scope, e));
    log_expression(self, result);
}

static void evaluating(host *self, const char *text)
{
    dx_expr e = parsed(self, text), value;

    SET(value, dx_evaluate(self->scope, e));
    if (dx_is_valid(value))
        log_expression(self, value);
}

static void evaluating_at(host *self, const char *text)
{
    dx_expr e = parsed(self, text), result;
    dx_expr variables[] = {parsed(self, "n"), parsed(self, "in0")};
    dx_expr values[] = {parsed(self, "5"), parsed(self, "[3, 4]")};

    SET(result, dx_evaluate_at(self->scope, e, variables, values, 2));
    if (dx_is_valid(result))
        log_expression(self, result);
}

static void fixing(host *self, const char *text)
{
    dx_expr input, signature = parsed(self, "[a, ?]");

    SET(input, dx_symbol(self->cx, dx_string("x")));
    DO(dx_parse_redeclaring(self->scope, dx_string(text), &input, &signature, 1));
    DO(dx_fix_input(self->scope, 1, (dx_dims){(int64_t[]){6, 4, 2}, 3}));
    LOG(dx_print_scope(self->scope, self->text, TEXT));
}

static void adopting(host *self, const char *text)
{
    dx_context *other = dx_context_new(NULL);
    dx_scope *source = dx_scope_new(other);
    dx_expr e = dx_parse(source, dx_string(text)), result;
    dx_range range;

    parsed(self, "y.d0");
    SET(result, dx_adopt(self->scope, source, e, DX_ADOPT_GUARDS));
    log_expression(self, result);
    for (int i = 0; i < 6; i++) {
        e = result;
        SET(result, dx_add(self->cx, e, e));
    }
    DO(dx_bounds(self->scope, result, &range));
    log_scope(self);
    dx_scope_free(source);
    dx_context_free(other);
}

static void bounding(host *self, const char *text)
{
    dx_expr e = parsed(self, text), shape;
    dx_range range;
    int64_t bytes;

    DO(dx_bounds(self->scope, e, &range));
    SET(shape, dx_list(self->cx, (dx_expr[]){e, e}, 2));
    DO(dx_most_bytes(self->scope, shape, 4, &bytes));
    dx_write_dims(&self->log, (dx_dims){(int64_t[]){range.low, range.high, bytes}, 3});
}

static void proving(host *self, const char *text)
{
    dx_expr e = parsed(self, text);
    dx_proof proof;
    bool is_proved;

    DO(dx_prove_true(self->scope, e, &is_proved));
    DO(dx_prove(self->scope, e, &proof));
    dx_write_format(&self->log, "%d %d\n", is_proved, (int)proof.truth);
    for (size_t i = 0; proof.truth == DX_DEPENDS && i < proof.count; i++) {
        log_expression(self, proof.true_at[i]);
        log_expression(self, proof.false_at[i]);
    }
}

static void compiling(host *self, const char *text)
{
    DO(dx_parse_statements(self->scope, dx_string(text)));
    log_scope(self);
}

static void compiling_at_once(host *self, const char *text)
{
    dx_program *program;

    UNTIL((program = dx_compile_text(dx_string(text), &self->allocator, &self->error)) != NULL);
    log_program(self, program);
}

static void rewriting(host *self, const char *text)
{
    dx_expr e = parsed(self, text), from = parsed(self, "a"), to = parsed(self, "in0.d1 + 1");
    dx_context *source = dx_context_new(NULL);
    dx_expr size = dx_dim(source, dx_tensor(source, 7), 0), result;

    SET(result, dx_substitute(self->cx, e, &from, &to, 1));
    log_expression(self, result);
    UNTIL(dx_find(self->cx, e, DX_KIND_SYMBOL, &result, 1) > 0);
    log_expression(self, result);
    SET(result, dx_copy(self->cx, source, dx_mul(source, size, dx_symbol(source, dx_string("z")))));
    log_expression(self, result);
    dx_context_free(source);
}

static void branching(host *self, const char *text)
{
    dx_expr condition = parsed(self, text), k, x;
    dx_expr signature = parsed(self, "[2*half + 1, 3]"), sign = parsed(self, "n > 0");

    SET(k, dx_add_parameter(self->scope, dx_string("k"), true));
    SET(x, dx_add_input(self->scope, dx_string("x"), signature));
    DO(dx_push(self->scope));
    DO(dx_assume(self->scope, condition));
    DO(dx_bind_symbol(self->scope, k, -2));
    DO(dx_bind_input(self->scope, 1, (dx_dims){(int64_t[]){DX_DYNAMIC, 4}, 2}));
    simplifying(self, "n % 4 + k * in1.d1");
    DO(dx_pop(self->scope));
    DO(dx_require(self->scope, condition, dx_string("blocks")));
    DO(dx_add_decision(self->scope, sign, dx_string("model.py:3")));
    DO(dx_add_output(self->scope, dx_string("y"), x));
    log_scope(self);
}

static void tracing(host *self, const char *text)
{
    static const uint64_t id = 7;
    dx_expr condition = parsed(self, text), rows = parsed(self, "tensor(7).d0");
    dx_expr width = parsed(self, "tensor(7).d1"), zero = parsed(self, "0"), n = parsed(self, "n");
    dx_expr x, count, bound;
    int64_t value;
    bool outcome;

    SET(x, dx_trace_tensor(self->scope, id, (dx_dims){(int64_t[]){2000, 12}, 2}));
    DO(dx_set_example(self->scope, n, 3));
    DO(dx_decide(self->scope, condition, dx_string("model.py:3"), &outcome));
    DO(dx_specialize(self->scope, width, dx_string("model.py:4"), &value));
    dx_write_dims(&self->log, (dx_dims){(int64_t[]){outcome, value}, 2});
    SET(count, dx_add_data_size(self->scope, dx_string("count"), zero, rows));
    condition = parsed(self, "count > 0");
    DO(dx_decide(self->scope, condition, dx_string("model.py:5"), &outcome));
    DO(dx_decide_or(self->scope, condition, true, dx_string("model.py:6"), &outcome));
    DO(dx_prove_or_refute(self->scope, condition, &(dx_truth){DX_UNKNOWN}));
    DO(dx_get_example(self->scope, rows, &value));
    UNTIL(dx_key(self->scope, condition) != 0);
    SET(bound, dx_upper_bound(self->scope, count));
    DO(dx_add_output(self->scope, dx_string("x"), x));
    DO(dx_map_inputs(self->scope, &id, 1));
    SET(rows, dx_mapped(self->scope, bound));
    log_expression(self, rows);
    log_scope(self);
}

/* What the scope keeps from one call to the next: summaries of bounds, and size rules. */
static void keeping(host *self, const char *text)
{
    dx_expr n = parsed(self, "n"), zero = parsed(self, "0"), condition = parsed(self, text);
    dx_expr size = n, next;
    dx_size_rule rule;
    int64_t nearest;

    DO(dx_require(self->scope, condition, dx_string("")));
    DO(dx_size_rule_for(self->scope, n, &rule));
    DO(dx_nearest_size(self->scope, n, rule.condition, 5000, DX_UP, &nearest, &(bool){false}));
    dx_write_integer(&self->log, nearest);
    for (size_t length = 1; length <= 36; length++, size = next) {
        dx_text name = {"uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu", length};
        SET(next, dx_add_data_size(self->scope, name, zero, size));
    }
    SET(next, dx_upper_bound(self->scope, size));
    log_expression(self, next);
}

static void inlining(host *self, const char *text)
{
    dx_context *other = dx_context_new(NULL);
    dx_scope *callee = dx_scope_new(other), *copy;
    dx_expr argument = parsed(self, "[a + 1, b]"), result;

    ck_assert_int_eq(dx_parse_statements(callee, dx_string(text)), DX_OK);
    DO(dx_inline(self->scope, callee, &argument, 1, &result, 1));
    DO(dx_add_output(self->scope, dx_string("y"), result));
    log_scope(self);
    UNTIL((copy = dx_scope_copy(self->cx, callee)) != NULL);
    LOG(dx_print_scope(copy, self->text, TEXT));
    dx_scope_free(copy);
    dx_scope_free(callee);
    dx_context_free(other);
}

/* The lives are short, or else so long that the planner stacks them from both ends. */
static void planning(host *self, const char *text)
{
    enum { FEW = 6, MANY = 240 };
    bool is_crowded = text[0] == '\0';
    uint32_t count = is_crowded ? MANY : FEW;
    dx_buffer buffers[MANY];
    dx_expr sizes[3], offsets[MANY], arena;
    dx_peak peak;

    DO(dx_parse_statements(self->scope, dx_string(text)));
    dx_typical_size typical = {parsed(self, "n"), 1, 100};
    dx_plan_options options = {.typical = &typical, .typical_count = 1};
    dx_expr shape = parsed(self, "[n, 3]");
    SET(sizes[0], dx_shape_bytes(self->cx, shape, 4));
    sizes[1] = is_crowded ? sizes[0] : parsed(self, "found - 1");
    sizes[2] = is_crowded ? sizes[0] : parsed(self, "unbounded");
    for (uint32_t i = 0; i < count; i++)
        buffers[i] = (dx_buffer){sizes[i % 3], i, is_crowded ? i + MANY * 2 / 3 : i + 2};
    SET(arena, dx_plan_memory(self->scope, buffers, count, &options, offsets));
    UNTIL(dx_find_peaks(self->scope, buffers, FEW, &options, &peak, 1) > 0);
    log_expression(self, peak.bytes);
    dx_write_integer(&self->log, (int64_t)(dx_hash(self->cx, arena) >> 1));
}

static const struct {
    void (*tell)(host *self, const char *text);
    const char *text;
} stories[] = {
    {parsing, "min(a, `b c`, 3) * (in0.d1 - 0.5) if 1 <= a < 9 else tensor(7).d0 given signed(a)"},
    {parsing,
     "let t = a * b\n((((((((((((((((((((((((((((((((((t + t))))))))))))))))))))))))))))))))))"},
    {parsing, "flor(a + 1)"},
    {parsing, "a + (b < 1)"},
    {parsing, "a given a < 2, a > 5"},
    {parsing, "broadcast([2, 3], [4, n])"},
    {parsing, "reshape(broadcast([b, 1, 12], [s, 1]), [b, -1, 4])"},
    {parsing, "reshape(in0, [2, -1])"},
    {parsing,
     "concat(0, permute([a, b], [1, 0]), unsqueeze(squeeze(transpose([c, d], 0, 1), 0), 0))"},
    {parsing, "slice(flatten([a, b, window_ceil(w, 3, 2, 0, 1)], 0, 1), 0, 1, n, 2)"},
    {parsing, "einsum(\"...ij,jk->...ik\", [b, n, c], matmul([d, 2], [2, e]))"},
    {parsing, "stack(([b, n], [b, m]), axis=1)"},
    {parsing, "pad(tile([b, n], 2), ((1, 2), (k, 0)))"},
    {parsing, "array_split(expand([b, 1], [-1, n]), [k], 1, axis=1)"},
    {parsing, "reduce(squeeze([n + 2, 1]), keepdims=True)"},
    {parsing, "same_padding(window_transposed(n, 3, 2), 3)"},
    {parsing, "rearrange([b, n], \"b (h w) -> b h w\", h=4)"},
    {parsing, "view_strides([a, 4], strides([a, 4]), [a, 2, 2])"},
    {parsing, "is_contiguous([a, b], [s, 1]) or is_pitched([a, b], [s, t])"},
    {parsing, "offset([s, 1], coordinates(reduce([a, 2, b], [1]), i))"},
    {simplifying, "(4*x + y) // 4 + x // 2 // 3 + z % 8 given y < 4, z % 4 == 0"},
    {simplifying, "max(a, a + b) * (a + 1) // (a + 1) if a != b else ceil(a / 2 + b / 3)"},
    {simplifying, "[(a + b) ** 2 - a*a, align(in0.numel, 4)] given a == 2*c, in0 = [?, 4]"},
    {evaluating, "[in0.d0 * in0.d1 // 2, n] given in0 = [3, 4], n = 5"},
    {evaluating, "7 // (n - 5) given n = 5"},
    {evaluating, "n + 1"},
    {evaluating_at, "[in0.numel, m] if n > 2 else in0 given m == 2 * n, k < n"},
    {evaluating_at, "n given n % 2 == 0"},
    {fixing, "input x: [n, m]\ninput y: [2 * h, x.d1, n]\nrequire m > 1\noutput o = [n, m, h]"},
    {adopting, "window(x.d0, 3) * k + n given signed(k), n = 2"},
    {bounding, "n - n % 8 + min(a, n) given a + n <= 100"},
    {proving, "a + c < 2*d given a < b, b <= d, c <= d"},
    {proving, "x // y * y <= x given y > 0"},
    {proving, "3*x + 5*y != 1001 or in0.rank == 2"},
    {rewriting, "max(a + b, (a + b) * in1.d0)"},
    {tracing, "tensor(7).d0 > 512 * n"},
    {keeping, "next_power_of_2(n) == n and n <= 10000"},
    {inlining, "input x: [n, 2*half]\nparam k\nrequire n > k, \"callee\"\noutput y = [n * half]"},
    {planning, "param n\nrequire n % 8 == 0\nparam data found <= n\nparam data unbounded"},
    {planning, ""},
    {branching, "n % 8 == 0"},
    {compiling, "input x: [batch, 2*half]\nparam signed k\nrequire batch > 0\n"
                "guard batch > 4, \"model.py:3\"\nrequire batch >= 2\nlet n = x.numel\n"
                "output y = [n // 3, half]\noutput z = n // k if k != 0 else 0"},
    {compiling, "input x: [n]\noutput y = m"},
    {compiling_at_once, "in0.d0 * in0.d1 // 2"},
    {compiling_at_once, "input x: [n, 3]\noutput y = reshape(x, [-1, 2])"},
};

/* Returns how many allocations it asked for. */
static size_t tell(int story, size_t failing, bool is_dry, char *log)
{
    host state = {.allocator = {reallocate, &state}, .failing = failing, .is_dry = is_dry};
    host *self = &state;

    self->log = dx_writer_on(log, 2 * TEXT);
    while (!(self->cx = dx_context_new(&self->allocator)))
        self->has_failed = false;
    UNTIL((self->scope = dx_scope_new(self->cx)) != NULL);
    stories[story].tell(self, stories[story].text);
    dx_context_free(self->cx);
    dx_scope_free(self->scope);
    ck_assert_msg(self->bytes_held == 0, "a leak where allocation %zu failed", failing);
    ck_assert_uint_lt(self->log.length, self->log.capacity);
    return self->allocations;
}

static void fail_in_turn(int story, bool is_dry)
{
    char expected[2 * TEXT], found[2 * TEXT];
    size_t failing = 1, count = tell(story, 0, false, expected);
    size_t step = count > LONG_STORY ? count / SAMPLES : is_dry ? DRY_STEP : 1;

    while (tell(story, failing, is_dry, found) >= failing) {
        if (strcmp(found, expected) != 0)
            ck_abort_msg("allocation %zu: %.1000s\nis not %.1000s", failing, found, expected);
        failing += step;
    }
    ck_assert_uint_gt(failing, 2);
}

START_TEST(survives_each_failure)
{
    fail_in_turn(_i, false);
}
END_TEST

START_TEST(survives_running_dry)
{
    fail_in_turn(_i, true);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, survives_each_failure, 0, COUNT(stories));
    tcase_add_loop_test(tests, survives_running_dry, 0, COUNT(stories));
}
