/*
 * From plain steps to instructions. Steps that no check or result needs are left out, constants
 * become immediates, and a step joins the instruction before it if nothing else reads that.
 */
#include "base/arithmetic.h"
#include "runtime/program.h"

/* How much of `ending(source * factor + addend)` an instruction has taken up. */
typedef enum fusion_stage { STAGE_SOURCE, STAGE_FACTOR, STAGE_ADDEND, STAGE_ENDING } fusion_stage;

#define NO_REGISTER UINT32_MAX

typedef struct translator {
    const dx_image *image;
    dx_translation *out;
    dx_arena *arena;
    uint32_t *uses;     /* of each register; a constant's drops to 0 once it is in memory */
    uint32_t *homes;    /* the word of working memory of each register */
    uint32_t next_step; /* the first register that is not translated yet */
    bool has_failed;

    /* The latest instruction. If it is fused, `holds` is the register that it computes. */
    dx_instruction *last;
    uint32_t holds;
    fusion_stage stage;
    dx_source source;
    dx_ending ending;
    bool is_scaled;

    dx_instruction discarded; /* stands in for `last` at first, and when memory runs out */
} translator;

static dx_instruction *add_instruction(translator *t, dx_handler handler, uint32_t to, uint32_t a,
                                       uint32_t b)
{
    dx_translation *out = t->out;

    t->has_failed =
        t->has_failed ||
        !DX_PUSH(t->arena, &out->instructions,
                 (dx_instruction){.handler = (uint16_t)handler, .to = to, .a = a, .b = b});
    t->last = t->has_failed ? &t->discarded : &out->instructions.items[out->instructions.count - 1];
    t->holds = NO_REGISTER;
    return t->last;
}

static bool is_constant_register(const translator *t, uint32_t reg, int64_t *value)
{
    const dx_image_step *step = dx_step_of(t->image, reg);

    if (!step || step->opcode != DX_OP_CONSTANT)
        return false;
    *value = dx_step_constant(step);
    return true;
}

/* SET stores three constants; unused slots repeat the first. */
static void set_constant(translator *t, uint32_t word, int64_t value)
{
    dx_instruction *set = t->last;

    if (set->handler != DX_DO_SET || set->b != set->to) {
        set = add_instruction(t, DX_DO_SET, word, word, word);
        set->addend = set->first = set->second = value;
    } else if (set->a == set->to) {
        set->a = word;
        set->first = value;
    } else {
        set->b = word;
        set->second = value;
    }
}

/* The word to read a register from. A constant gets there when it is first wanted. */
static uint32_t word_of(translator *t, uint32_t reg)
{
    int64_t value;

    if (t->uses[reg] > 0 && is_constant_register(t, reg, &value)) {
        set_constant(t, t->homes[reg], value);
        t->uses[reg] = 0;
    }
    return t->homes[reg];
}

/* Building a fused instruction: start or resume one, add stages in order, and finish it. */

static void start_fused(translator *t, dx_source source, uint32_t a, uint32_t b)
{
    uint32_t a_word = word_of(t, a), b_word = word_of(t, b);

    add_instruction(t, DX_DO_DONE, 0, a_word, b_word)->factor = 1;
    t->stage = STAGE_SOURCE;
    t->source = source;
    t->ending = DX_ENDING_KEEP;
    t->is_scaled = false;
}

static bool is_only_in_last(const translator *t, uint32_t reg)
{
    return t->holds == reg && t->uses[reg] == 1;
}

/* Leaves an instruction that has the value of `reg` and has not reached `stage`. */
static void resume_fused(translator *t, uint32_t reg, fusion_stage stage)
{
    if (!is_only_in_last(t, reg) || t->stage >= stage)
        start_fused(t, DX_SOURCE_WORD, reg, reg);
}

static void fuse_factor(translator *t, int64_t factor)
{
    t->last->factor = factor;
    t->stage = STAGE_FACTOR;
    t->is_scaled = true;
}

static void fuse_addend(translator *t, int64_t addend)
{
    t->last->addend = addend;
    t->stage = STAGE_ADDEND;
    t->is_scaled = true;
}

static void fuse_ending(translator *t, dx_ending ending, int64_t first, int64_t second)
{
    t->last->first = first;
    t->last->second = second;
    t->stage = STAGE_ENDING;
    t->ending = ending;
}

/* A combination that has no handler is split after its source. */
static void finish_fused(translator *t, uint32_t reg)
{
#define FUSION(source, is_scaled, ending) \
    [DX_SOURCE_##source][is_scaled][DX_ENDING_##ending] = DX_DO_##source##is_scaled##ending,
    static const uint8_t handlers[DX_SOURCE_COUNT][2][DX_ENDING_COUNT] = {
        DX_FUSED_HANDLERS(FUSION)};
#undef FUSION

    t->last->to = t->homes[reg];
    if (!handlers[t->source][t->is_scaled][t->ending]) {
        dx_instruction rest = *t->last;
        t->last->handler = handlers[t->source][false][DX_ENDING_KEEP];
        t->source = DX_SOURCE_WORD;
        rest.a = rest.to;
        *add_instruction(t, DX_DO_DONE, 0, 0, 0) = rest;
    }
    t->last->handler = handlers[t->source][t->is_scaled][t->ending];
    t->holds = reg;
}

/* With 2**(n-1) < d < 2**n and m = 2**(31+n) // d + 1, the error m*d - 2**(31+n) is at most d.
 * Times an x below 2**31 it stays below 2**(31+n), so x * m >> (31+n) is x // d. */
static void fuse_division(translator *t, int64_t divisor)
{
    unsigned bits = 0;

    while (INT64_C(1) << bits < divisor)
        bits++;
    if (INT64_C(1) << bits == divisor) {
        fuse_ending(t, DX_ENDING_SHIFT, 0, 0);
    } else {
        bits += DX_SMALL_BITS;
        fuse_ending(t, DX_ENDING_DIVIDE, divisor, (INT64_C(1) << bits) / divisor + 1);
    }
    t->last->shift = (uint8_t)bits;
}

/* Ends with `x OP bound`, for a bound between the ends of int64_t. Each comparison holds on one
 * range that may wrap around; a width of -1 - n stands for 2**64 - 1 - n. */
static void fuse_comparison(translator *t, uint32_t opcode, int64_t bound)
{
    int64_t edge = bound + (opcode == DX_OP_GT) - (opcode == DX_OP_LT);

    if (opcode == DX_OP_EQ)
        fuse_ending(t, DX_ENDING_TEST, bound, 0);
    else if (opcode == DX_OP_NE)
        fuse_ending(t, DX_ENDING_TEST, bound + 1, -2);
    else if (opcode == DX_OP_LT || opcode == DX_OP_LE)
        fuse_ending(t, DX_ENDING_TEST, INT64_MIN, edge ^ INT64_MIN);
    else
        fuse_ending(t, DX_ENDING_TEST, edge, edge ^ INT64_MAX);
}

/* Fuses `x OP constant`, if there is a rule for it. */
static bool fuse_with_constant(translator *t, uint32_t opcode, uint32_t x, int64_t constant)
{
    bool is_inside = constant > INT64_MIN && constant < INT64_MAX;
    bool is_divisor = constant > 0 && constant <= INT64_C(1) << DX_SMALL_BITS;
    bool is_power_of_2 = constant > 0 && (constant & (constant - 1)) == 0;

    if (opcode == DX_OP_ADD || (opcode == DX_OP_SUB && is_inside)) {
        resume_fused(t, x, STAGE_ADDEND);
        fuse_addend(t, opcode == DX_OP_ADD ? constant : -constant);
    } else if (opcode == DX_OP_MUL) {
        resume_fused(t, x, STAGE_FACTOR);
        fuse_factor(t, constant);
    } else if (opcode == DX_OP_FLOORDIV && is_divisor) {
        resume_fused(t, x, STAGE_ENDING);
        fuse_division(t, constant);
    } else if (opcode == DX_OP_MOD && is_power_of_2) {
        resume_fused(t, x, STAGE_ENDING);
        fuse_ending(t, DX_ENDING_MASK, constant - 1, 0);
    } else if (opcode == DX_OP_ALIGN && is_power_of_2) {
        resume_fused(t, x, STAGE_ADDEND);
        fuse_addend(t, constant - 1);
        fuse_ending(t, DX_ENDING_MASK, -constant, 0);
    } else if (opcode == DX_OP_CEILDIV && is_divisor) {
        resume_fused(t, x, STAGE_ADDEND);
        fuse_addend(t, constant - 1);
        fuse_division(t, constant);
    } else if (opcode == DX_OP_MIN || opcode == DX_OP_MAX) {
        resume_fused(t, x, STAGE_ENDING);
        fuse_ending(t, DX_ENDING_CLAMP, opcode == DX_OP_MAX ? constant : INT64_MIN,
                    opcode == DX_OP_MIN ? constant : INT64_MAX);
    } else if (dx_opcode_has(opcode, DX_COMPARES) && is_inside) {
        resume_fused(t, x, STAGE_ENDING);
        fuse_comparison(t, opcode, constant);
    } else if (opcode == DX_OP_POW && constant == 2) {
        start_fused(t, DX_SOURCE_PRODUCT, x, x);
    } else {
        return false;
    }
    return true;
}

/* The same for `constant OP x`. */
static bool fuse_after_constant(translator *t, uint32_t opcode, int64_t constant, uint32_t x)
{
    switch (opcode) {
    case DX_OP_SUB:
        resume_fused(t, x, STAGE_FACTOR);
        fuse_factor(t, -1);
        fuse_addend(t, constant);
        return true;
    case DX_OP_LT:
    case DX_OP_GT:
        return fuse_with_constant(t, opcode == DX_OP_LT ? DX_OP_GT : DX_OP_LT, x, constant);
    case DX_OP_LE:
    case DX_OP_GE:
        return fuse_with_constant(t, opcode == DX_OP_LE ? DX_OP_GE : DX_OP_LE, x, constant);
    default:
        return dx_opcode_has(opcode, DX_COMMUTES) && fuse_with_constant(t, opcode, x, constant);
    }
}

static bool fuse_step(translator *t, const dx_image_step *step)
{
    uint32_t opcode = step->opcode, a = step->operands[0], b = step->operands[1];
    int64_t constant;

    if (dx_step_arity(step) == 2 &&
        ((is_constant_register(t, b, &constant) && fuse_with_constant(t, opcode, a, constant)) ||
         (is_constant_register(t, a, &constant) && fuse_after_constant(t, opcode, constant, b))))
        return true;
    if (opcode == DX_OP_NEG)
        return fuse_with_constant(t, DX_OP_MUL, a, -1);
    if (opcode == DX_OP_NOT)
        return fuse_with_constant(t, DX_OP_EQ, a, 0);

    if (opcode == DX_OP_SIZE) {
        resume_fused(t, a, STAGE_ENDING);
        fuse_ending(t, DX_ENDING_REQUIRE, 0, INT64_MAX);
    } else if (opcode == DX_OP_ADD) {
        start_fused(t, DX_SOURCE_SUM, a, b);
    } else if (opcode == DX_OP_SUB) {
        start_fused(t, DX_SOURCE_DIFFERENCE, a, b);
    } else if (opcode == DX_OP_MUL || opcode == DX_OP_AND) {
        start_fused(t, DX_SOURCE_PRODUCT, a, b);
    } else if (opcode == DX_OP_OR) {
        start_fused(t, DX_SOURCE_SUM, a, b);
        fuse_comparison(t, DX_OP_NE, 0);
    } else if (dx_opcode_has(opcode, DX_COMPARES)) {
        start_fused(t, DX_SOURCE_DIFFERENCE, a, b);
        fuse_comparison(t, opcode, 0);
    } else {
        return false;
    }
    return true;
}

static void translate_simple_step(translator *t, const dx_image_step *step, uint32_t to)
{
    static const uint8_t handlers[DX_OPCODE_LIMIT] = {
        [DX_OP_LAST_AXIS] = DX_DO_LAST_AXIS,
        [DX_OP_RANK] = DX_DO_RANK,
        [DX_OP_NUMEL] = DX_DO_NUMEL,
        [DX_OP_FLOORDIV] = DX_DO_FLOORDIV,
        [DX_OP_MOD] = DX_DO_MOD,
        [DX_OP_CEILDIV] = DX_DO_CEILDIV,
        [DX_OP_ALIGN] = DX_DO_ALIGN,
        [DX_OP_MIN] = DX_DO_MIN,
        [DX_OP_MAX] = DX_DO_MAX,
    };
    dx_image_step words = *step;

    for (uint32_t i = 0; i < dx_step_arity(step); i++)
        words.operands[i] = word_of(t, step->operands[i]);
    if (step->opcode == DX_OP_SELECT)
        add_instruction(t, DX_DO_SELECT, to, words.operands[1], words.operands[2])->first =
            words.operands[0];
    else if (dx_steps[step->opcode].takes == DX_TAKES_LISTS)
        add_instruction(t, DX_DO_ON_RUNS, to, (uint32_t)(step - t->image->steps.items), 0);
    else if (handlers[step->opcode])
        add_instruction(t, (dx_handler)handlers[step->opcode], to, words.operands[0],
                        words.operands[1]);
    else
        add_instruction(t, DX_DO_COMPUTE, to, words.operands[0],
                        words.operands[dx_step_arity(step) - 1])
            ->first = step->opcode;
}

static void translate_steps_before(translator *t, uint32_t end)
{
    for (; t->next_step < end; t->next_step++) {
        const dx_image_step *step = dx_step_of(t->image, t->next_step);
        if (t->uses[t->next_step] == 0 || step->opcode == DX_OP_CONSTANT)
            continue;
        if (fuse_step(t, step))
            finish_fused(t, t->next_step);
        else
            translate_simple_step(t, step, t->homes[t->next_step]);
    }
}

static void translate_check(translator *t, const dx_image_check *check)
{
    uint32_t condition = check->condition;

    translate_steps_before(t, condition + 1);
    if (!is_only_in_last(t, condition) || t->ending != DX_ENDING_TEST) {
        resume_fused(t, condition, STAGE_ENDING);
        fuse_comparison(t, DX_OP_EQ, 1);
    }
    t->ending = DX_ENDING_REQUIRE;
    t->last->refusal = (uint8_t)check->code;
    finish_fused(t, condition);
}

static void translate_arguments(translator *t)
{
    const dx_image *image = t->image;
    uint32_t to = dx_output_words(image);

    for (uint32_t i = 0; i < image->parameters.count; i++, to++) {
        if (dx_parameter_is(image, i, DX_PARAMETER_SIGNED))
            add_instruction(t, DX_DO_SIGNED, to, i, 0);
        else if (t->last->handler >= DX_DO_PARAMETERS_1 && t->last->handler < DX_DO_PARAMETERS_4)
            t->last->handler++;
        else
            add_instruction(t, DX_DO_PARAMETERS_1, to, i, 0);
    }
    for (uint32_t i = 0; i < image->inputs.count; i++) {
        uint32_t rule = image->inputs.items[i].rule, rank = image->inputs.items[i].rank;
        uint32_t handler = DX_DO_INPUT + (rank <= DX_DO_INPUT_4 - DX_DO_INPUT ? rank : 0);
        if (rule == DX_INPUT_IGNORED)
            continue;
        add_instruction(t, (dx_handler)handler, to, 0, rank)->first =
            (int64_t)(i * sizeof(dx_dims));
        t->last->second = rule == DX_INPUT_EXACT_RANK ? 0 : DX_MAX_RANK - rank;
        to += rank;
    }
}

static void translate_outputs(translator *t)
{
    const dx_image *image = t->image;
    bool is_in_place = true;

    translate_steps_before(t, dx_register_count(image));
    for (uint32_t i = 0; i < image->copies.count; i++)
        add_instruction(t, DX_DO_COPY, image->results.count + i * DX_COPY_WORDS,
                        image->copies.items[i], 0);
    for (uint32_t i = 0; i < image->results.count; i++) {
        t->out->sources[i] = word_of(t, image->results.items[i]);
        is_in_place = is_in_place && t->out->sources[i] == i;
    }
    dx_handler last = is_in_place ? DX_DO_DONE : DX_DO_GATHER;
    add_instruction(t, image->pieces.count > 0 ? DX_DO_ASSEMBLE : last, 0, image->results.count, 0);
}

/* A step that is a result is computed straight into that result's word. */
static void choose_homes(const dx_image *image, uint32_t *homes)
{
    for (uint32_t reg = 0; reg < dx_register_count(image); reg++)
        homes[reg] = dx_output_words(image) + reg;
    for (uint32_t i = 0; i < image->results.count; i++)
        if (image->results.items[i] >= image->first_step)
            homes[image->results.items[i]] = i;
}

bool dx_translate(const dx_image *image, dx_arena *arena, dx_translation *translation)
{
    translator t = {.image = image, .out = translation, .arena = arena, .holds = NO_REGISTER};

    *translation = (dx_translation){.sources = DX_NEW(arena, uint32_t, image->results.count)};
    t.homes = DX_NEW(arena, uint32_t, dx_register_count(image));
    t.uses = dx_count_readers(image, arena);
    t.next_step = image->first_step;
    t.last = &t.discarded;
    if (!translation->sources || !t.homes || !t.uses)
        return false;

    choose_homes(image, t.homes);
    translate_arguments(&t);
    for (uint32_t i = 0; i < image->checks.count; i++)
        translate_check(&t, &image->checks.items[i]);
    translation->checking_count = translation->instructions.count;
    translate_outputs(&t);
    return !t.has_failed;
}
