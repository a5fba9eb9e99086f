/*
 * Branch and prune. Each missing parameter has a range, and the search runs the checks at the
 * values nearest to 0. If one fails, it shaves off those ends of the ranges where interval
 * arithmetic shows that some check must fail. If that leaves the same values, it guesses one, and
 * may come back to try the rest.
 *
 * The registers that wait for data fall into *groups*, of which none reads another's. Each is
 * searched alone, so that the layers of a model cost their sum.
 */
#include "runtime/data_search.h"

#include "runtime/step_bounds.h"

enum {
    PASSES_FOR_A_PARAMETER = 4096, /* over the steps of its group */
    MOST_SEARCHED_STEPS = 1 << 25, /* in all the passes */
    TRAIL_FOR_A_PARAMETER = 6,
    GALLOP = 16
};

/* A register's place in its group, which starts with its parameters. */
typedef struct group_link {
    uint32_t leader : 31; /* the first register, or one on the way to it */
    uint32_t is_checked : 1;
    uint32_t next; /* DX_NO_INDEX after the last */
} group_link;

/* A range to go back to: an earlier one, or what a guess left untried. */
typedef struct trail_entry {
    dx_interval range;
    uint32_t parameter, is_guess;
} trail_entry;

typedef struct data_search {
    const dx_careful_run *run;
    uint32_t parameter_count;
    dx_interval *bounds; /* these two are by register */
    group_link *links;
    trail_entry *trail;
    size_t trail_count, trail_capacity;
    uint32_t group; /* the leader of the one being searched */
    int64_t passes_left, steps_left;
} data_search;

static size_t trail_capacity_of(const dx_image *image)
{
    size_t capacity = 0;

    for (uint32_t i = 0; i < image->parameters.count; i++)
        capacity += dx_parameter_is(image, i, DX_PARAMETER_DATA) ? TRAIL_FOR_A_PARAMETER : 0;
    return capacity;
}

static uint32_t end_of_checked_registers(const dx_image *image, uint32_t check_count)
{
    uint32_t end = image->first_step;

    for (uint32_t i = 0; i < check_count; i++)
        end = (uint32_t)dx_greater(end, image->checks.items[i].condition + 1);
    return end;
}

size_t dx_search_words(const dx_image *image)
{
    size_t entries = image->checks.count > 0 ? trail_capacity_of(image) : 0;
    size_t registers = entries > 0 ? end_of_checked_registers(image, image->checks.count) : 0;

    return registers * ((sizeof(dx_interval) + sizeof(group_link)) / sizeof(int64_t)) +
           entries * (sizeof(trail_entry) / sizeof(int64_t));
}

static bool waits_for_data(const dx_careful_run *run, uint32_t reg)
{
    return dx_fault_of(run, reg).code == DX_ERROR_UNDECIDED;
}

static uint32_t leader_of(group_link *links, uint32_t reg)
{
    while (links[reg].leader != reg) {
        links[reg].leader = links[links[reg].leader].leader;
        reg = links[reg].leader;
    }
    return reg;
}

static void join_groups(group_link *links, uint32_t a, uint32_t b)
{
    a = leader_of(links, a);
    b = leader_of(links, b);
    links[a < b ? b : a].leader = (a < b ? a : b) & INT32_MAX;
}

static void find_groups(const data_search *search, uint32_t end)
{
    const dx_careful_run *run = search->run;
    group_link *links = search->links;

    for (uint32_t reg = 0; reg < end; reg++) {
        const dx_image_step *step = dx_step_of(run->image, reg);
        links[reg] = (group_link){reg & INT32_MAX, false, DX_NO_INDEX};
        for (uint32_t i = 0; step && waits_for_data(run, reg) && i < dx_step_arity(step); i++)
            if (waits_for_data(run, step->operands[i]))
                join_groups(links, reg, step->operands[i]);
    }
    for (uint32_t reg = end; reg-- > 0;) {
        uint32_t leader = leader_of(links, reg);
        if (leader != reg) {
            links[reg].next = links[leader].next;
            links[leader].next = reg;
        }
    }
}

static bool is_open(const data_search *search, uint32_t reg)
{
    return search->bounds[reg].low < search->bounds[reg].high;
}

static bool has_work_left(const data_search *search)
{
    return search->passes_left > 0 && search->steps_left > 0;
}

/* Returns the first condition that fails at the values nearest to 0, or DX_NO_INDEX. */
static uint32_t try_nearest_values(data_search *search)
{
    search->passes_left--;
    for (uint32_t reg = search->group; reg != DX_NO_INDEX; reg = search->links[reg].next) {
        search->steps_left--;
        if (reg < search->parameter_count)
            dx_set_value(search->run, reg, dx_interval_nearest(search->bounds[reg], 0));
        else
            dx_take_step(search->run, reg);
        if (search->links[reg].is_checked && !dx_register_is(search->run, reg, 1))
            return reg;
    }
    return DX_NO_INDEX;
}

static bool has_new_values(const data_search *search)
{
    for (uint32_t i = search->group; i < search->parameter_count; i = search->links[i].next)
        if (!dx_register_is(search->run, i, dx_interval_nearest(search->bounds[i], 0)))
            return true;
    return false;
}

/* Bounds each step. Says whether each check may hold somewhere in the ranges. */
static bool may_pass(data_search *search)
{
    search->passes_left--;
    for (uint32_t reg = search->group; reg != DX_NO_INDEX; reg = search->links[reg].next) {
        search->steps_left--;
        if (reg >= search->parameter_count)
            search->bounds[reg] =
                dx_bound_step(dx_step_of(search->run->image, reg), search->bounds);
        if (search->links[reg].is_checked && search->bounds[reg].high < 1)
            return false;
    }
    return true;
}

static void push_on_trail(data_search *search, trail_entry entry)
{
    if (search->trail_count < search->trail_capacity)
        search->trail[search->trail_count++] = entry;
    else
        search->passes_left = 0;
}

/* Saves the range that a parameter had at the latest guess, if there is one. */
static void narrow_parameter(data_search *search, uint32_t parameter, dx_interval range)
{
    size_t at = search->trail_count;

    while (at > 0 && !search->trail[at - 1].is_guess &&
           search->trail[at - 1].parameter != parameter)
        at--;
    if (at > 0 && search->trail[at - 1].is_guess)
        push_on_trail(search, (trail_entry){search->bounds[parameter], parameter, false});
    search->bounds[parameter] = range;
}

/* Takes up what the latest guess left untried. Says whether there was one. */
static bool backtrack(data_search *search)
{
    while (search->trail_count > 0) {
        trail_entry entry = search->trail[--search->trail_count];
        search->bounds[entry.parameter] = entry.range;
        if (entry.is_guess)
            return true;
    }
    return false;
}

typedef struct range_parts {
    dx_interval cut, rest;
} range_parts;

/* Cuts `width` values off one end, but leaves the range one. */
static range_parts cut_range(dx_interval range, bool is_high_end, int64_t width)
{
    DX_ASSERT(range.low < range.high && width > 0);
    if (is_high_end) {
        int64_t last = dx_greater(dx_saturated_sum(range.high, -width), range.low);
        return (range_parts){{last + 1, range.high}, {range.low, last}};
    }
    int64_t first = dx_lesser(dx_saturated_sum(range.low, width), range.high);
    return (range_parts){{range.low, first - 1}, {first, range.high}};
}

/* Says whether no value in the cut can pass, and then leaves the parameter the rest. */
static bool rule_out(data_search *search, uint32_t parameter, bool is_high_end, int64_t width)
{
    dx_interval whole = search->bounds[parameter];

    if (!is_open(search, parameter) || !has_work_left(search))
        return false;
    range_parts parts = cut_range(whole, is_high_end, width);
    search->bounds[parameter] = parts.cut;
    bool is_ruled_out = !may_pass(search);
    search->bounds[parameter] = whole;
    if (is_ruled_out)
        narrow_parameter(search, parameter, parts.rest);
    return is_ruled_out;
}

/* At one end of each range: gallops, and then bisects, past the values that cannot pass. */
static void shave_ends(data_search *search, bool are_high_ends)
{
    for (uint32_t i = search->group; i < search->parameter_count; i = search->links[i].next) {
        int64_t width = 1;
        while (rule_out(search, i, are_high_ends, width))
            width = dx_saturated_product(width, GALLOP);
        while ((width /= 2) > 0)
            rule_out(search, i, are_high_ends, width);
    }
}

/* An open parameter, if possible one that keeps this register open. Otherwise no parameter. */
static uint32_t choose_parameter(const data_search *search, uint32_t reg)
{
    const dx_image *image = search->run->image;

    for (uint32_t i = 0; reg >= image->first_step && i < dx_step_arity(dx_step_of(image, reg));) {
        uint32_t operand = dx_step_of(image, reg)->operands[i++];
        if (is_open(search, operand)) {
            reg = operand;
            i = 0;
        }
    }
    if (reg < search->parameter_count)
        return reg;
    for (reg = search->group; reg < search->parameter_count && !is_open(search, reg);)
        reg = search->links[reg].next;
    return reg;
}

/* Guesses a sign, or else the value nearest to 0. Says whether there was anything left to guess. */
static bool guess_for_condition(data_search *search, uint32_t condition)
{
    uint32_t parameter = may_pass(search) ? choose_parameter(search, condition) : DX_NO_INDEX;

    if (parameter >= search->parameter_count)
        return false;
    dx_interval range = search->bounds[parameter];
    range_parts parts = range.low < 0 && range.high > 0
                            ? (range_parts){{0, range.high}, {range.low, -1}}
                            : cut_range(range, range.low < 0, 1);
    narrow_parameter(search, parameter, parts.cut);
    push_on_trail(search, (trail_entry){parts.rest, parameter, true});
    return true;
}

static dx_search_result search_group(data_search *search, uint32_t leader)
{
    search->group = leader;
    search->trail_count = 0;
    search->passes_left = 0;
    for (uint32_t i = leader; i < search->parameter_count; i = search->links[i].next)
        search->passes_left += PASSES_FOR_A_PARAMETER;

    for (bool is_first = true;; is_first = false) {
        uint32_t broken = try_nearest_values(search);
        if (broken == DX_NO_INDEX)
            return DX_SOME_DATA_PASSES;
        if (!has_work_left(search))
            return DX_SEARCH_GAVE_UP;
        if (may_pass(search)) {
            if (!is_first) /* these are far off, and most searches can do without them */
                shave_ends(search, true);
            shave_ends(search, false);
            if (is_first || !has_work_left(search) || has_new_values(search) ||
                guess_for_condition(search, broken))
                continue;
        }
        if (!backtrack(search))
            return DX_NO_DATA_PASSES;
    }
}

static dx_interval first_bounds_of(const dx_careful_run *run, uint32_t reg)
{
    if (!dx_is_faulty(run, reg))
        return dx_interval_of(run->registers[reg]);
    if (reg >= run->image->parameters.count)
        return DX_NO_VALUES;
    return dx_parameter_is(run->image, reg, DX_PARAMETER_SIGNED) ? DX_ANY_INTEGER : DX_ANY_SIZE;
}

dx_search_result dx_search_for_data(const dx_careful_run *run, uint32_t check_count,
                                    int64_t *memory)
{
    const dx_image *image = run->image;
    uint32_t end = end_of_checked_registers(image, check_count);
    dx_search_result result = DX_SOME_DATA_PASSES;
    data_search search = {.run = run,
                          .parameter_count = image->parameters.count,
                          .bounds = (dx_interval *)(void *)memory,
                          .trail_capacity = trail_capacity_of(image),
                          .steps_left = MOST_SEARCHED_STEPS};

    search.links = (group_link *)(void *)(search.bounds + end);
    search.trail = (trail_entry *)(void *)(search.links + end);
    for (uint32_t reg = 0; reg < end; reg++)
        search.bounds[reg] = first_bounds_of(run, reg);
    find_groups(&search, end);
    for (uint32_t i = 0; i < check_count; i++)
        search.links[image->checks.items[i].condition].is_checked = true;

    /* Searching a group gives all its parameters values, so each that still waits leads one. */
    for (uint32_t i = 0; i < image->parameters.count && result != DX_NO_DATA_PASSES; i++) {
        dx_search_result found =
            waits_for_data(run, i) ? search_group(&search, i) : DX_SOME_DATA_PASSES;
        result = found == DX_SOME_DATA_PASSES ? result : found;
    }
    return result;
}
