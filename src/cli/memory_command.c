/* The command `memory`. */
#include <inttypes.h>
#include <stdlib.h>

#include "budget.h"
#include "io.h"
#include "peak_formula.h"
#include "picture.h"
#include "program_file.h"

enum { MOST_LISTED_TENSORS = 5, SIZE_OF_A_PICTURE = 64 };

static void start_line(buffer *text, const char *label)
{
    append_format(text, "%-13s", label);
}

static void append_bytes(buffer *text, int64_t bytes)
{
    append_format(text, "%" PRId64 " byte%s", bytes, bytes == 1 ? "" : "s");
    if (bytes < 1024)
        return;
    append(text, " (");
    append_rounded_bytes(text, bytes);
    append(text, ")");
}

static void append_bytes_line(buffer *text, const char *label, int64_t bytes, const char *remark)
{
    start_line(text, label);
    append_bytes(text, bytes);
    append_format(text, "%s\n", remark);
}

static void start_activations(buffer *text, const model_plan *plan)
{
    start_line(text, "activations");
    append(text, leaves_tensors_out(plan) ? "at least " : "");
}

static void append_budget(buffer *text, const model_plan *plan, int64_t budget, const char *remark)
{
    start_line(text, "budget");
    append_bytes(text, budget);
    append(text, remark);
    append(text, leaves_tensors_out(plan) ? ", but some tensors are not counted in it\n" : "\n");
}

static void append_step(buffer *text, const model_plan *plan, size_t step)
{
    append_format(text, "at step %zu, ", step);
    append_text(text, plan->step_names[step]);
    append(text, "\n");
}

static void describe_formulas(buffer *text, open_sizes *sizes)
{
    const model_plan *plan = sizes->plan;
    peak_formula peak = find_peak_formula(sizes);

    start_line(text, "inputs");
    append_as_named(text, plan->scope, dx_simplify(plan->scope, plan->input_bytes));
    append(text, " bytes\n");
    start_activations(text, plan);
    if (peak.count == 0)
        append(text, "0 bytes\n");
    if (peak.count > 1)
        append(text, "the greatest of\n");
    for (size_t i = 0; i < peak.count; i++) {
        if (peak.count > 1)
            start_line(text, "");
        append_as_named(text, plan->scope, peak.terms[i].bytes);
        append(text, " bytes\n");
        start_line(text, "");
        append(text, "  ");
        append_step(text, plan, peak.terms[i].step);
    }
    if (!peak.is_exact) {
        start_line(text, "");
        append(text, "approximate: at some sizes, another step may need more\n");
    }
}

/* The next after `previous` in order of size, among the buffers that are live at the peak. Either
 * is the plan's count for none. */
static size_t next_largest(const model_plan *plan, const snapshot *taken, size_t previous)
{
    const int64_t *bytes = taken->bytes;
    size_t best = plan->count;

    for (size_t i = 0; i < plan->count; i++) {
        bool is_later = previous == plan->count || bytes[i] < bytes[previous] ||
                        (bytes[i] == bytes[previous] && i > previous);

        if (is_later && bytes[i] > 0 && is_live_at(&plan->buffers[i], taken->peak_step) &&
            (best == plan->count || bytes[i] > bytes[best]))
            best = i;
    }
    return best;
}

static void describe_peak(buffer *text, const model_plan *plan, const snapshot *taken)
{
    int64_t rest = taken->live[taken->peak_step];
    int width = snprintf(NULL, 0, "%" PRId64, rest);
    size_t index = plan->count;

    start_activations(text, plan);
    append_bytes(text, rest);
    if (rest == 0) {
        append(text, "\n");
        return;
    }
    append(text, " ");
    append_step(text, plan, taken->peak_step);
    for (int listed = 0; listed <= MOST_LISTED_TENSORS && rest > 0; listed++) {
        index = next_largest(plan, taken, index);

        bool is_named = listed < MOST_LISTED_TENSORS || taken->bytes[index] == rest;

        start_line(text, "");
        append_format(text, "%*" PRId64 "  ", width, is_named ? taken->bytes[index] : rest);
        append_text(text, is_named ? plan->names[index] : dx_string("(the others)"));
        append(text, "\n");
        rest -= taken->bytes[index];
    }
}

static void describe_numbers(buffer *text, const options *given, const open_sizes *sizes)
{
    snapshot taken;

    if (take_snapshot(sizes, &taken)) {
        append_bytes_line(text, "inputs", taken.input_bytes, "");
        describe_peak(text, sizes->plan, &taken);
        append_bytes_line(text, "arena", taken.arena, "");
        if (given->has_budget)
            append_budget(text, sizes->plan, given->budget,
                          taken.arena <= given->budget ? ": the arena fits"
                                                       : ": the arena does not fit");
    }
    free_snapshot(&taken);
}

static void describe_limit(buffer *text, const open_sizes *sizes, const open_size *size,
                           int64_t budget)
{
    static const char *const remarks[] = {[LIMIT_OF_BUDGET] = "",
                                          [LIMIT_OF_MODEL] = " (all that the model accepts)",
                                          [LIMIT_OF_SEARCH] = " (and perhaps more)",
                                          [NO_LIMIT] = ""};
    size_limit limit = find_limit(sizes, size, budget);

    start_line(text, "");
    append(text, size->is_signed && limit.most >= 0 ? "0 <= " : "");
    append_expression(text, sizes->plan->cx, size->symbol);
    if (limit.most < 0)
        append(text, ": its least value does not fit");
    else if (limit.kind == NO_LIMIT)
        append(text, ": every value that the model accepts");
    else
        append_format(text, " <= %" PRId64 "%s", limit.most, remarks[limit.kind]);
    append_sizes(text, sizes, size, "    with ");
    append(text, "\n");
}

static void describe_limits(buffer *text, const options *given, const open_sizes *sizes)
{
    size_t line_count = 0;

    append_budget(text, sizes->plan, given->budget, " for the arena alone");
    for (const open_size *size = sizes->at; size < sizes->at + sizes->count; size++)
        if (!dx_is_valid(size->formula)) {
            describe_limit(text, sizes, size, given->budget);
            line_count++;
        }
    if (line_count > 1) {
        start_line(text, "note");
        append(text, "each limit holds alone: --set the other sizes, or tie them with --given\n");
    }
}

static void append_some(buffer *text, dx_text first, size_t count)
{
    append_text(text, first);
    if (count > 1)
        append_format(text, " and %zu more", count - 1);
}

static void describe_omissions(buffer *text, const model_plan *plan)
{
    if (plan->has_bounded) {
        start_line(text, "note");
        append(text, "a size that depends on data counts as its upper bound\n");
    }
    if (plan->unplaced_count > 0) {
        start_line(text, "not counted");
        append_some(text, plan->first_unplaced, plan->unplaced_count);
        append(text, ", whose bytes have no known bound\n");
    }
    if (plan->nesting_count > 0) {
        start_line(text, "not counted");
        append(text, "the tensors inside ");
        append_some(text, plan->step_names[plan->first_nesting], plan->nesting_count);
        append(text, "\n");
    }
}

/* Says whether no error is pending, and else reports it. */
static bool check_plan(const program_file *file, const model_plan *plan)
{
    dx_error error;

    return dx_take_error(plan->cx, &error) == DX_OK || report_in_file(file, &error);
}

/* As near to `wanted` as the model allows. */
static bool choose_sizes_for(const char *option, open_sizes *sizes, int64_t wanted)
{
    const model_plan *plan = sizes->plan;
    uint64_t input;

    if (dx_get_id(plan->cx, sizes->unranked, &input)) {
        dx_text name = dx_get_input_name(plan->scope, (size_t)input);

        return complain("%s needs the rank of the input `%.*s`: give its axes with --in", option,
                        (int)name.length, name.data);
    }
    return choose_sizes(sizes, wanted) || (wanted > 1 && choose_sizes(sizes, 1)) ||
           complain("%s found no sizes that the model accepts: give some with --set", option);
}

static bool describe_memory(buffer *text, const program_file *file, open_sizes *sizes)
{
    const model_plan *plan = sizes->plan;
    bool is_fixed = sizes->count == 0 && !dx_is_valid(sizes->unranked);

    append_bytes_line(text, "weights", plan->weight_bytes, "");
    if (plan->computed_bytes > 0)
        append_bytes_line(text, "constants", plan->computed_bytes, ", computed from the weights");
    if (is_fixed)
        describe_numbers(text, file->given, sizes);
    else
        describe_formulas(text, sizes);
    if (!is_fixed && file->given->has_budget) {
        if (!check_plan(file, plan) || !choose_sizes_for("--budget", sizes, 1))
            return false;
        describe_limits(text, file->given, sizes);
    }
    describe_omissions(text, plan);
    return check_plan(file, plan);
}

static bool write_picture(const program_file *file, open_sizes *sizes)
{
    buffer svg = {0};
    snapshot taken;

    if (!choose_sizes_for("the picture", sizes, SIZE_OF_A_PICTURE))
        return false;
    if (take_snapshot(sizes, &taken))
        append_picture(&svg, sizes, &taken);

    bool is_written =
        check_plan(file, sizes->plan) && write_file(file->given->output, text_of(&svg));

    free_snapshot(&taken);
    free(svg.data);
    return is_written;
}

static bool report_memory(const program_file *file)
{
    const char *output = file->given->output;
    model_plan plan = plan_of_onnx(file->model);
    open_sizes sizes = find_open_sizes(&plan);
    buffer text = {0};
    bool is_done = check_plan(file, &plan) && describe_memory(&text, file, &sizes) &&
                   (!output || write_picture(file, &sizes));

    if (is_done && !(output && strcmp(output, "-") == 0))
        print(text_of(&text));
    free(text.data);
    free(sizes.at);
    free_model_plan(&plan);
    return is_done;
}

int show_memory(const options *given)
{
    program_file file;
    bool is_shown = open_program_file(&file, given) && report_memory(&file);

    close_program_file(&file);
    return is_shown ? EXIT_SUCCESS : EXIT_FAILURE;
}
