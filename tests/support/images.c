#include "support/images.h"

#include <check.h>

#include "runtime/program.h"
#include "support/random.h"

#define ADD_RECORD(builder, table, ...) \
    (void)DX_PUSH(&(builder)->arena, &(builder)->image.table, __VA_ARGS__)

void begin_image(image_builder *builder, uint32_t parameter_count)
{
    *builder = (image_builder){.image.first_step = parameter_count};
    builder->memory = dx_memory_on(NULL, &builder->error);
    builder->arena = dx_arena_on(&builder->memory);
    for (uint32_t i = 0; i < parameter_count; i++)
        ADD_RECORD(builder, parameters,
                   (dx_image_parameter){.flags = DX_PARAMETER_SIGNED, .is_read = true});
}

uint32_t add_image_step(image_builder *builder, uint32_t opcode, uint32_t a, uint32_t b, uint32_t c)
{
    ADD_RECORD(builder, steps, (dx_image_step){opcode, {a, b, c}});
    return dx_register_count(&builder->image) - 1;
}

uint32_t add_image_constant(image_builder *builder, int64_t value)
{
    return add_image_step(builder, DX_OP_CONSTANT, (uint32_t)value,
                          (uint32_t)((uint64_t)value >> 32), 0);
}

void add_image_output(image_builder *builder, uint32_t reg)
{
    ADD_RECORD(builder, outputs,
               (dx_image_output){.type = DX_TYPE_INTEGER, .offset = builder->image.results.count});
    ADD_RECORD(builder, results, reg);
}

dx_program *finish_image(image_builder *builder)
{
    if (!dx_verify(&builder->image, DX_FORMAT_VERSION, &builder->arena, &builder->error))
        ck_abort_msg("%s", builder->error.message);
    dx_program *program = dx_make_program(&builder->image, &builder->arena);
    dx_arena_free(&builder->arena);
    return program;
}

int64_t random_operand(uint64_t *state)
{
    static const int64_t edges[] = {1000,       INT64_C(1) << 31, INT64_C(1) << 32,
                                    3037000500, INT64_C(1) << 62, INT64_MAX - 1};

    if (random_between(state, 0, 5) > 0)
        return random_between(state, -3, 12);
    int64_t value = edges[random_between(state, 0, DX_COUNT(edges) - 1)];
    value += random_between(state, -1, 1);
    return random_between(state, 0, 2) > 0 ? value : -value - random_between(state, 0, 1);
}

typedef struct random_image {
    image_builder builder;
    uint64_t *state;
} random_image;

static uint32_t below(random_image *r, uint32_t limit)
{
    return (uint32_t)random_between(r->state, 0, limit - 1);
}

static uint32_t random_number(random_image *r, int depth);

/* Such as `(a - b) * 3 + 1`, which one instruction computes. */
static uint32_t random_fusible(random_image *r, int depth)
{
    uint32_t a = random_number(r, depth - 1), b = random_number(r, depth - 2);
    uint32_t reg = add_image_step(&r->builder, DX_OP_ADD + below(r, 3), a, b, 0);

    for (uint32_t opcode = DX_OP_MUL; opcode >= DX_OP_ADD; opcode--) {
        if (below(r, 3) > 0)
            continue;
        b = add_image_constant(&r->builder, random_operand(r->state));
        reg = add_image_step(&r->builder, opcode, reg, b, 0);
    }
    return reg;
}

static uint32_t random_truth(random_image *r, int depth)
{
    uint32_t opcode = DX_OP_EQ + below(r, depth > 0 ? 9 : 6);

    if (below(r, 30) == 0)
        return add_image_constant(&r->builder, below(r, 2));
    uint32_t (*operand)(random_image *, int) = opcode >= DX_OP_AND ? random_truth : random_number;
    uint32_t a = operand(r, depth - 1), b = opcode == DX_OP_NOT ? 0 : operand(r, depth - 1);
    return add_image_step(&r->builder, opcode, a, b, 0);
}

/* Of input 0. */
static uint32_t random_run(random_image *r)
{
    dx_image_run run = {0, 0, 0, 0};

    run.start = (int32_t)random_between(r->state, -5, 5);
    run.stop =
        below(r, 3) ? (int32_t)random_between(r->state, -5, 5) : 65 - 130 * (int32_t)below(r, 2);
    run.step = (int32_t)(1 + below(r, 4) / 3);
    run.step *= below(r, 3) ? 1 : -1;
    ADD_RECORD(&r->builder, runs, run);
    return r->builder.image.runs.count - 1;
}

static uint32_t random_run_reader(random_image *r)
{
    static const uint8_t opcodes[] = {DX_OP_LIST_EQ, DX_OP_LIST_PRODUCT, DX_OP_LIST_SUM,
                                      DX_OP_LIST_MAX, DX_OP_LIST_MIN};
    uint32_t opcode = opcodes[below(r, DX_COUNT(opcodes))], run = random_run(r);

    return add_image_step(&r->builder, opcode, run, opcode == DX_OP_LIST_EQ ? random_run(r) : 0, 0);
}

/* Input 0 is always read, and has at least one axis. */
static uint32_t random_leaf(random_image *r)
{
    const dx_image *image = &r->builder.image;
    uint32_t luck = below(r, 20);

    if (luck < 8)
        return add_image_constant(&r->builder, random_operand(r->state));
    if (luck == 8)
        return add_image_step(&r->builder, DX_OP_LAST_AXIS, 0,
                              1 + below(r, image->inputs.items[0].rank), 0);
    if (luck == 9)
        return add_image_step(&r->builder, DX_OP_RANK + below(r, 2), 0, 0, 0);
    if (luck == 10)
        return random_run_reader(r);
    return below(r, luck < 13 ? dx_register_count(image) : image->first_step);
}

static uint32_t random_number(random_image *r, int depth)
{
    static const uint8_t opcodes[] = {DX_OP_ADD,        DX_OP_ADD,        DX_OP_ADD,
                                      DX_OP_SUB,        DX_OP_SUB,        DX_OP_MUL,
                                      DX_OP_MUL,        DX_OP_MUL,        DX_OP_FLOORDIV,
                                      DX_OP_FLOORDIV,   DX_OP_MOD,        DX_OP_MOD,
                                      DX_OP_CEILDIV,    DX_OP_EXACTDIV,   DX_OP_ALIGN,
                                      DX_OP_POW,        DX_OP_MIN,        DX_OP_MAX,
                                      DX_OP_NEG,        DX_OP_ABS,        DX_OP_SIZE,
                                      DX_OP_SELECT,     DX_OP_SHIFT_LEFT, DX_OP_SHIFT_RIGHT,
                                      DX_OP_BIT_AND,    DX_OP_BIT_OR,     DX_OP_BIT_XOR,
                                      DX_OP_GCD,        DX_OP_LCM,        DX_OP_ISQRT,
                                      DX_OP_FLOOR_LOG2, DX_OP_CEIL_LOG2,  DX_OP_NEXT_POWER_OF_2};
    dx_image_step step = {opcodes[below(r, DX_COUNT(opcodes))], {0}};

    if (depth <= 0 || below(r, 4) == 0)
        return random_leaf(r);
    if (below(r, 5) == 0)
        return random_fusible(r, depth);
    for (uint32_t i = 0; i < dx_step_arity(&step); i++)
        step.operands[i] = step.opcode == DX_OP_SELECT && i == 0
                               ? random_truth(r, depth - 1)
                               : random_number(r, depth - 1 - (int)i);
    return add_image_step(&r->builder, step.opcode, step.operands[0], step.operands[1],
                          step.operands[2]);
}

static void add_random_ports(random_image *r)
{
    image_builder *builder = &r->builder;

    begin_image(builder, below(r, 7));
    for (uint32_t i = 0; i < builder->image.parameters.count; i++)
        builder->image.parameters.items[i].flags = below(r, 2);
    for (uint32_t i = 0, count = 1 + below(r, 2); i < count; i++) {
        dx_image_input input = {.rule = i == 0 ? 1 + below(r, 2) : below(r, 3)};
        input.rank = input.rule == DX_INPUT_IGNORED ? 0 : (i == 0) + below(r, 5);
        ADD_RECORD(builder, inputs, input);
        builder->image.first_step += input.rank;
    }
}

static void add_random_check(random_image *r, int32_t guard)
{
    image_builder *builder = &r->builder;
    dx_image_check check = {random_truth(r, 3), guard % 2 ? DX_MISS : DX_ERROR_REQUIREMENT, guard,
                            -1, -1};

    ADD_RECORD(
        builder, reasons,
        (dx_image_reason){builder->image.checks.count, check.condition, {0, check.condition}});
    ADD_RECORD(builder, checks, check);
}

static void add_random_pieces(random_image *r)
{
    image_builder *builder = &r->builder;
    dx_image *image = &builder->image;

    do {
        dx_image_piece piece = {0, -1, below(r, 2), 0};

        piece.source = piece.is_run ? random_run(r) : below(r, image->results.count);
        if (below(r, 2)) {
            uint32_t condition = random_truth(r, 1);

            piece.condition = (int32_t)image->results.count;
            ADD_RECORD(builder, results, condition);
        }
        ADD_RECORD(builder, pieces, piece);
    } while (below(r, 3) > 0);
    ADD_RECORD(
        builder, outputs,
        (dx_image_output){{0, 0}, DX_TYPE_LIST, DX_DYNAMIC, dx_pieced_list_offset(image, 0)});
}

dx_program *random_program(uint64_t *state)
{
    random_image r = {.state = state};
    image_builder *builder = &r.builder;
    dx_image *image = &builder->image;

    add_random_ports(&r);
    for (int32_t guard = 0; below(&r, 3) == 0; guard++)
        add_random_check(&r, guard);
    do
        add_image_output(builder, below(&r, 4) ? random_number(&r, 4) : random_truth(&r, 3));
    while (below(&r, 2) == 0 && image->results.count < DX_MAX_RANK);
    ADD_RECORD(builder, outputs,
               (dx_image_output){.type = DX_TYPE_LIST, .rank = (int32_t)image->results.count});
    if (below(&r, 8) == 0) {
        ADD_RECORD(builder, copies, 0);
        ADD_RECORD(builder, outputs,
                   (dx_image_output){{0, 0}, DX_TYPE_LIST, DX_DYNAMIC, image->results.count});
    } else if (below(&r, 6) == 0) {
        add_random_pieces(&r);
    }
    return finish_image(builder);
}
