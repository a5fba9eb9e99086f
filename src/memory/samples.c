/*
 * Each variable is drawn evenly in its logarithm, in a Latin hypercube, so that the samples are
 * small, large and lopsided. A point that breaks guards is then mended.
 */
#include "memory/samples.h"

#include "expr/walk.h"
#include "memory/mending.h"
#include "policy/before_data.h"
#include "scope/lower.h"

enum {
    USUAL_LARGEST_SIZE = 4096, /* that is drawn of a variable, unless its least is near that */
    LEAST_SPREAD = 64,         /* then the greatest over the least */
    LOG_FRACTION_BITS = 8,
    MOST_DRAWS = 8,         /* for one sample */
    SAMPLE_STEPS = 1 << 16, /* of the tape, for one sample */
    LEAST_SAMPLE_RUNS = 64, /* of the tape, however long it is */
    SAMPLE_BITS = 42        /* DX_MAX_BUFFERS sizes of so many bits can be added */
};

/* Positions in a variable's range. Those between the last two are even in the logarithm. */
enum { AT_LEAST, AT_LEAST_POSITIVE, AT_GREATEST = 1024 };

typedef struct sampled_variable {
    dx_interval allowed, drawn;
    bool is_told, has_example;
    int64_t example;
    uint16_t positions[DX_PLAN_SAMPLES];
} sampled_variable;

typedef struct sampler {
    dx_planning *planning;
    dx_scope *scope;
    dx_map replaced; /* see add_without_replaced */
    dx_tape tape;    /* the checks, and then the sizes */
    dx_mender mender;
    uint32_t *size_steps;
    sampled_variable *variables;
    uint64_t seed;
} sampler;

/* A variable that an equality was solved for is computed, and not drawn: chance would never make
 * `total == past + seq` hold. */
static uint32_t add_without_replaced(sampler *s, dx_id written)
{
    dx_context *cx = s->scope->cx;
    dx_id root = dx_lower_node(s->scope, written);
    dx_walk walk = dx_walk_on(cx, s->tape.arena, &s->replaced);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        const dx_record *record = dx_is_variable(cx, id) ? dx_find_record(s->scope, id) : NULL;
        dx_id solved = record ? record->replacement : 0;

        if (solved && !dx_map_get(&s->replaced, solved))
            dx_walk_defer(&walk, id, solved);
        else
            dx_map_set(s->tape.arena, &s->replaced, id,
                       solved ? dx_map_get(&s->replaced, solved)
                              : dx_rebuild(cx, id, &s->replaced));
    }
    return dx_add_to_tape(&s->tape, dx_map_get(&s->replaced, root));
}

static void add_sample_check(sampler *s, dx_id condition)
{
    uint32_t step = add_without_replaced(s, condition);

    (void)DX_PUSH(s->tape.arena, &s->mender.checks, step);
}

static void lay_out_sampler(sampler *s, const dx_typical_size *typical, size_t typical_count)
{
    dx_scope *scope = s->scope;
    dx_context *cx = scope->cx;
    dx_arena *arena = s->tape.arena;
    dx_map uses_data = {0};

    for (uint32_t i = 0; i < scope->guards.count && !dx_failed(cx); i++) {
        dx_id condition = scope->guards.items[i].condition;
        if (!dx_uses_data(scope, arena, &uses_data, dx_lower_node(scope, condition)))
            add_sample_check(s, condition);
    }
    s->mender.guard_count = s->mender.checks.count;
    for (size_t i = 0; i < typical_count && !dx_failed(cx); i++) {
        dx_id size = dx_unwrap(cx, typical[i].size);
        dx_id low = dx_make_constant(cx, typical[i].low);
        add_sample_check(s, dx_make_binary(cx, DX_KIND_GE, size, low));
        dx_id high = dx_make_constant(cx, typical[i].high);
        add_sample_check(s, dx_make_binary(cx, DX_KIND_LE, size, high));
    }
    s->mender.check_steps = s->tape.steps.count;
    s->size_steps = DX_NEW(arena, uint32_t, s->planning->sizes.count);
    for (uint32_t i = 0; i < s->planning->sizes.count && !dx_failed(cx); i++)
        s->size_steps[i] = add_without_replaced(s, s->planning->sizes.items[i].bytes);
    s->mender.is_suspect = DX_NEW(arena, bool, s->tape.steps.count);
    s->mender.tape = &s->tape;
    s->mender.ranges = DX_NEW(arena, dx_interval, s->tape.variables.count);
    s->variables = DX_NEW(arena, sampled_variable, s->tape.variables.count);
}

static dx_interval usual_range(dx_interval allowed)
{
    int64_t low = dx_interval_nearest(allowed, 1);
    int64_t high = dx_greater(USUAL_LARGEST_SIZE, dx_saturated_product(low, LEAST_SPREAD));

    return (dx_interval){low, dx_interval_nearest(allowed, high)};
}

/* In the first samples all variables are at the same end. In a quarter of the others each is least,
 * as a batch or a decoder's step so often is, and the rest share out its range. */
static void deal_positions(sampler *s, uint16_t *positions)
{
    enum { ENDS = 3, DEALT = DX_PLAN_SAMPLES - ENDS, LEAST = DEALT / 4 };
    uint16_t *dealt = positions + ENDS;

    positions[0] = AT_LEAST;
    positions[1] = AT_LEAST_POSITIVE;
    positions[2] = AT_GREATEST;
    for (uint32_t i = 0; i < DEALT; i++) {
        uint32_t other = dx_draw_below(&s->seed, i + 1);
        uint32_t position = i % 2 ? AT_LEAST : AT_LEAST_POSITIVE;

        if (i >= LEAST)
            position = ((i - LEAST) * AT_GREATEST + dx_draw_below(&s->seed, AT_GREATEST)) /
                       (DEALT - LEAST);
        dealt[i] = dealt[other];
        dealt[other] = (uint16_t)position;
    }
}

static void describe_variables(sampler *s, const dx_typical_size *typical, size_t typical_count)
{
    dx_context *cx = s->scope->cx;
    dx_map typical_of = {0};

    for (uint32_t i = 0; i < typical_count && !dx_failed(cx); i++) {
        uint32_t step = add_without_replaced(s, dx_unwrap(cx, typical[i].size));
        dx_map_set_index(s->tape.arena, &typical_of, dx_key_of_index(step), i);
    }
    for (uint32_t i = 0; i < s->tape.variables.count && !dx_failed(cx); i++) {
        sampled_variable *variable = &s->variables[i];
        uint32_t step = s->tape.variables.items[i];
        uint32_t told = dx_map_get_index(&typical_of, dx_key_of_index(step));
        const dx_record *record = dx_find_record(s->scope, s->tape.steps.items[step].node);

        *variable = (sampled_variable){.allowed = record ? record->range : DX_ANY_SIZE,
                                       .has_example = record && record->has_example,
                                       .example = record ? record->example : 0};
        variable->drawn = usual_range(variable->allowed);
        variable->is_told = told < typical_count;
        if (variable->is_told)
            variable->drawn =
                (dx_interval){dx_interval_nearest(variable->allowed, typical[told].low),
                              dx_interval_nearest(variable->allowed, typical[told].high)};
        s->mender.ranges[i] = (dx_interval){variable->drawn.low, variable->allowed.high};
        deal_positions(s, variable->positions);
    }
}

/* The base-2 logarithm in fixed point, linear between powers of two, and its inverse. */

static int64_t rough_logarithm(int64_t value)
{
    int whole = dx_bit_length((uint64_t)value) - 1;
    uint64_t fraction = (uint64_t)value << (63 - whole) << 1 >> (64 - LOG_FRACTION_BITS);

    return (int64_t)whole << LOG_FRACTION_BITS | (int64_t)fraction;
}

static int64_t rough_power(int64_t logarithm)
{
    uint64_t mantissa = UINT64_C(1) << 63 | (uint64_t)logarithm << (64 - LOG_FRACTION_BITS) >> 1;

    return (int64_t)(mantissa >> (63 - (logarithm >> LOG_FRACTION_BITS)));
}

static int64_t value_at_position(dx_interval range, int64_t position)
{
    if (position == AT_LEAST || position == AT_GREATEST)
        return position == AT_LEAST ? range.low : range.high;
    int64_t from = rough_logarithm(dx_greater(range.low, 1));
    int64_t to = rough_logarithm(dx_saturated_sum(dx_greater(range.high, 1), 1));
    return dx_interval_nearest(range,
                               rough_power(from + (to - from) * (position - 1) / AT_GREATEST));
}

static int64_t runs_within_budget(uint32_t steps)
{
    return LEAST_SAMPLE_RUNS + SAMPLE_STEPS / (steps + 1);
}

/* A cache that is empty and a flag that is off are usual, and an empty batch is not. So a variable
 * is drawn as 0 if most sizes are then not 0. */
static void allow_harmless_zeros(sampler *s)
{
    uint32_t count = s->tape.variables.count, size_count = s->planning->sizes.count;

    for (uint32_t i = 0; i < count; i++)
        *dx_value_on_tape(&s->tape, i) = s->variables[i].drawn.low;
    for (uint32_t i = 0; i < count && i < runs_within_budget(s->tape.steps.count); i++) {
        sampled_variable *variable = &s->variables[i];
        uint32_t left = 0;

        if (variable->is_told || !dx_interval_has_zero(variable->allowed))
            continue;
        *dx_value_on_tape(&s->tape, i) = 0;
        dx_run_tape(&s->tape);
        for (uint32_t k = 0; k < size_count; k++) {
            dx_outcome size = s->tape.steps.items[s->size_steps[k]].outcome;
            left += size.fault.code == DX_OK && size.value > 0;
        }
        *dx_value_on_tape(&s->tape, i) = variable->drawn.low;
        if (2 * left > size_count)
            variable->drawn.low = s->mender.ranges[i].low = 0;
    }
}

/* Later draws are smaller, since most refusals are of sizes that are too large. */
static void draw_point(sampler *s, uint32_t sample, uint32_t draw)
{
    for (uint32_t i = 0; i < s->tape.variables.count; i++) {
        const sampled_variable *variable = &s->variables[i];
        uint32_t position =
            draw == 0 ? variable->positions[sample]
                      : dx_draw_below(&s->seed, AT_GREATEST * (MOST_DRAWS - draw) / MOST_DRAWS);
        bool is_example = variable->has_example && sample == DX_PLAN_SAMPLES - 1 && draw == 0;

        *dx_value_on_tape(&s->tape, i) =
            is_example ? variable->example : value_at_position(variable->drawn, position);
    }
}

/* Writes the sizes at the point, scaled down if they are huge. Says whether they all have values.
 */
static bool keep_sample(sampler *s, uint32_t sample)
{
    dx_block_size *sizes = s->planning->sizes.items;
    int64_t largest = 0;
    bool have_values = true;

    dx_run_tape(&s->tape);
    for (uint32_t i = 0; i < s->planning->sizes.count; i++) {
        dx_outcome outcome = s->tape.steps.items[s->size_steps[i]].outcome;
        have_values &= outcome.fault.code == DX_OK;
        sizes[i].at[sample] = outcome.fault.code == DX_OK ? dx_greater(outcome.value, 0) : 0;
        largest = dx_greater(largest, sizes[i].at[sample]);
    }
    int64_t shift = dx_greater(dx_bit_length((uint64_t)largest) - SAMPLE_BITS, 0);
    for (uint32_t i = 0; i < s->planning->sizes.count; i++)
        sizes[i].at[sample] >>= shift;
    return have_values;
}

static bool find_sample(sampler *s, uint32_t sample)
{
    s->mender.runs_left = runs_within_budget(s->mender.check_steps + s->mender.checks.count);
    for (uint32_t draw = 0; draw < MOST_DRAWS; draw++) {
        draw_point(s, sample, draw);
        bool is_accepted =
            dx_mend_point(&s->mender, dx_draw_below(&s->seed, s->tape.variables.count));
        /* The first is kept in any case, for where no point at all is accepted. */
        if ((is_accepted || draw == 0) && keep_sample(s, sample) && is_accepted)
            return true;
    }
    return false;
}

void dx_sample_sizes(dx_planning *planning, const dx_typical_size *typical, size_t typical_count)
{
    dx_scope *scope = planning->scope;
    sampler s = {planning, scope, .tape = {.cx = scope->cx, .arena = &planning->arena}};
    uint32_t found[DX_PLAN_SAMPLES], found_count = 0;
    bool is_found[DX_PLAN_SAMPLES] = {false};

    lay_out_sampler(&s, typical, typical_count);
    describe_variables(&s, typical, typical_count);
    if (!dx_failed(scope->cx))
        allow_harmless_zeros(&s);
    for (uint32_t sample = 0; sample < DX_PLAN_SAMPLES && !dx_must_stop(scope->cx); sample++) {
        is_found[sample] = find_sample(&s, sample);
        if (is_found[sample])
            found[found_count++] = sample;
    }
    for (uint32_t sample = 0; sample < DX_PLAN_SAMPLES && found_count > 0; sample++) {
        uint32_t source = is_found[sample] ? sample : found[sample % found_count];
        for (uint32_t i = 0; i < planning->sizes.count; i++)
            planning->sizes.items[i].at[sample] = planning->sizes.items[i].at[source];
    }
}
