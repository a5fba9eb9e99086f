/*
 * A run that lacks sizes that depend on data.
 *
 * Any output may have been simplified under a check that such a run cannot make: `n % 4` is 0 under
 * `n == 4 * count`. But if some values of the missing sizes pass every check, a full run with those
 * is right, and so is each output that does not read them. So the run looks for such values:
 * first with dx_run at the likeliest, and then by a search on the image's own steps.
 */
#include "base/error.h"
#include "runtime/data_search.h"
#include "runtime/pieces.h"
#include "runtime/program.h"

typedef struct partial_run {
    dx_careful_run run;
    const int64_t *parameters;
    const bool *is_given; /* or NULL */
    int64_t *work;
} partial_run;

static bool is_missing(const partial_run *partial, uint32_t parameter)
{
    return partial->is_given ? !partial->is_given[parameter]
                             : dx_parameter_is(partial->run.image, parameter, DX_PARAMETER_DATA);
}

/* Counts of the first parameters, to compare with a dx_data_need. */
typedef struct given_counts {
    uint32_t before_first_missing, through_last_given_data;
} given_counts;

/* Says whether all that are missing depend on data. */
static bool count_given(const partial_run *partial, given_counts *given)
{
    const dx_image *image = partial->run.image;

    *given = (given_counts){image->parameters.count, 0};
    for (uint32_t i = 0; i < image->parameters.count; i++) {
        bool is_data = dx_parameter_is(image, i, DX_PARAMETER_DATA);
        if (!is_missing(partial, i))
            given->through_last_given_data = is_data ? i + 1 : given->through_last_given_data;
        else if (!is_data)
            return false;
        else if (i < given->before_first_missing)
            given->before_first_missing = i;
    }
    return true;
}

static bool is_surely_known(dx_data_need need, given_counts given)
{
    return need.at_most <= given.before_first_missing;
}

static bool is_surely_unknown(dx_data_need need, given_counts given)
{
    return need.at_least > given.through_last_given_data;
}

/* Whether a full run passes with this value for each missing parameter. */
static bool passes_with(const partial_run *partial, const dx_program *program, int64_t guess)
{
    int64_t *tried = partial->work + dx_careful_words(&program->image);

    for (uint32_t i = 0; i < program->parameter_count; i++)
        tried[i] = is_missing(partial, i) ? guess : partial->parameters[i];
    return dx_run(program, partial->run.inputs, program->input_count, tried,
                  program->parameter_count, partial->work, program->work_count, NULL) == DX_OK;
}

/* Says whether it could do without the search. A guess of 1 comes first, since a result may divide
 * by a count, or take 1 from it. */
static bool run_on_guess(const partial_run *partial, const dx_program *program, given_counts given)
{
    const dx_image *image = &program->image;
    const dx_data_need *needs = program->data_needs.items;
    uint32_t count = program->data_needs.count;

    if (!passes_with(partial, program, 1) && !passes_with(partial, program, 0))
        return false;
    dx_clear_faults(&partial->run);
    for (uint32_t i = 0; i < count; i++) {
        if (is_surely_known(needs[i], given))
            continue;
        if (!is_surely_unknown(needs[i], given))
            return false;
        dx_set_unknown(&partial->run, image->results.items[needs[i].result]);
        partial->work[needs[i].result] = DX_DYNAMIC;
    }
    return image->pieces.count == 0 ||
           dx_assemble_lists(image, partial->run.inputs, partial->work, NULL) == DX_OK;
}

/* Runs the steps, and the checks that need nothing missing. */
static dx_status run_without_data(const partial_run *partial, dx_error *error)
{
    const dx_image *image = partial->run.image;
    dx_status status = dx_take_inputs(&partial->run, error);

    for (uint32_t i = 0; i < image->parameters.count && status == DX_OK; i++) {
        if (!is_missing(partial, i))
            status = dx_take_parameter(&partial->run, i, partial->parameters[i], error);
        else if (dx_parameter_is(image, i, DX_PARAMETER_DATA))
            dx_set_unknown(&partial->run, i);
        else
            status =
                dx_set_error(error, DX_ERROR_ARGUMENT,
                             "the parameter `%.*s` needs a value, as it does not depend on data",
                             DX_SHOW(dx_image_name(image, image->parameters.items[i].name)));
    }
    return status == DX_OK ? dx_run_and_check(&partial->run, error) : status;
}

static bool has_skipped_check(const dx_careful_run *run)
{
    for (uint32_t i = 0; i < run->image->checks.count; i++)
        if (dx_is_faulty(run, run->image->checks.items[i].condition))
            return true;
    return false;
}

static dx_search_result search_afresh(const partial_run *partial, uint32_t check_count)
{
    (void)run_without_data(partial, NULL);
    return dx_search_for_data(&partial->run, check_count,
                              partial->work + dx_careful_words(partial->run.image));
}

/* Blames the first check that no data gets past, at values that pass those before it. So a miss
 * stays a miss. */
DX_COLD static dx_status refuse_all_data(const partial_run *partial, dx_error *error)
{
    uint32_t passable = 0, impassable = partial->run.image->checks.count;

    while (impassable - passable > 1) {
        uint32_t middle = passable + (impassable - passable) / 2;
        if (search_afresh(partial, middle) == DX_NO_DATA_PASSES)
            impassable = middle;
        else
            passable = middle;
    }
    search_afresh(partial, passable);
    dx_status status = dx_run_and_check(&partial->run, error);
    DX_ASSERT(status != DX_OK);
    if (error) {
        size_t length = strlen(error->message);
        dx_writer writer = dx_writer_on(error->message + length, sizeof error->message - length);
        dx_write(&writer, "; no data can pass all the checks");
    }
    return status;
}

static void give_nothing(const dx_careful_run *run, int64_t *work)
{
    for (uint32_t i = 0; i < run->image->results.count; i++)
        dx_set_unknown(run, run->image->results.items[i]);
    for (uint32_t i = 0; i < dx_output_words(run->image); i++)
        work[i] = DX_DYNAMIC;
}

static dx_status run_with_search(const partial_run *partial, dx_error *error)
{
    const dx_image *image = partial->run.image;
    int64_t *work = partial->work;
    dx_status status = run_without_data(partial, error);
    if (status != DX_OK)
        return status;
    if (has_skipped_check(&partial->run)) {
        dx_search_result found =
            dx_search_for_data(&partial->run, image->checks.count, work + dx_careful_words(image));
        if (found == DX_NO_DATA_PASSES)
            return refuse_all_data(partial, error);
        if (found == DX_SEARCH_GAVE_UP) {
            give_nothing(&partial->run, work);
            return DX_OK;
        }
        (void)run_without_data(partial, NULL);
    }
    return dx_give_results(&partial->run, work, error);
}

dx_status dx_run_partial(const dx_program *program, const dx_dims *inputs, size_t input_count,
                         const int64_t *parameters, const bool *is_given, size_t parameter_count,
                         int64_t *work, size_t work_count, dx_error *error)
{
    if (program && program->image.takes_more_inputs && input_count > program->input_count)
        input_count = program->input_count;
    if (!program || input_count != program->input_count ||
        parameter_count != program->parameter_count || work_count < program->work_count)
        return dx_report_counts(program, input_count, parameter_count, work_count, error);

    const dx_image *image = &program->image;
    const partial_run partial = {dx_careful_run_in(image, inputs, work), parameters, is_given,
                                 work};
    given_counts given;
    if (!count_given(&partial, &given))
        return run_without_data(&partial, error);
    if (given.before_first_missing < parameter_count)
        return run_on_guess(&partial, program, given) ? DX_OK : run_with_search(&partial, error);
    dx_status status =
        dx_run(program, inputs, input_count, parameters, parameter_count, work, work_count, error);
    dx_clear_faults(&partial.run);
    return status;
}

bool dx_output_is_known(const dx_program *program, const int64_t *work, size_t index,
                        size_t element)
{
    dx_port port = dx_output_port(program, index);

    if (port.type != DX_TYPE_LIST ? port.type == DX_TYPE_INVALID || element > 0
                                  : element >= dx_output_dims(program, work, index).rank)
        return false;
    if (port.rank == DX_DYNAMIC)
        return dx_output_dims(program, work, index).dims[element] != DX_DYNAMIC;
    const dx_careful_run run = dx_careful_run_in(&program->image, NULL, (int64_t *)work);
    return !dx_is_faulty(&run, program->image.results.items[port.offset + element]);
}
