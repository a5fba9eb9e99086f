//! The functions that the crate calls, by header. A lifetime says how long a result lasts.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::constants::{Direction, GuardKind, Kind, Precision, Rule, Status, Truth, Type};
use super::types::*;

c_functions! {
    // context.h
    pub(super) safe fn dx_context_new(allocator: Option<&Allocator>) -> Option<NonNull<Context>>;
    pub(super) unsafe fn dx_context_free(cx: *mut Context);
    pub safe fn dx_set_memory_limit(cx: &mut Context, bytes: usize);
    pub safe fn dx_memory_used(cx: &Context) -> usize;
    pub safe fn dx_take_error(cx: &mut Context, error: &mut Error) -> Status;

    // expr.h and list.h
    pub safe fn dx_constant(cx: &mut Context, value: i64) -> Handle;
    pub safe fn dx_boolean(cx: &mut Context, value: bool) -> Handle;
    pub safe fn dx_float_constant(cx: &mut Context, value: f64) -> Handle;
    pub safe fn dx_symbol(cx: &mut Context, name: Text<'_>) -> Handle;
    pub safe fn dx_input(cx: &mut Context, index: usize) -> Handle;
    pub safe fn dx_tensor(cx: &mut Context, id: u64) -> Handle;
    pub safe fn dx_hole(cx: &mut Context) -> Handle;
    pub safe fn dx_constant_list(cx: &mut Context, values: Dims<'_>) -> Handle;
    pub safe fn dx_list_slice(cx: &mut Context, list: Handle, start: i64, stop: i64, step: i64)
        -> Handle;
    pub(super) unsafe fn dx_list_join(cx: &mut Context, parts: *const Handle, count: usize)
        -> Handle;
    pub(super) unsafe fn dx_build(cx: &mut Context, kind: Kind, operands: *const Handle,
        count: usize) -> Handle;
    pub safe fn dx_compute_operator(kind: Kind, a: i64, b: i64, result: &mut i64) -> Status;
    pub safe fn dx_kind_of(cx: &mut Context, e: Handle) -> Kind;
    pub safe fn dx_type_of(cx: &mut Context, e: Handle) -> Type;
    pub safe fn dx_precision_of(cx: &mut Context, e: Handle) -> Precision;
    pub safe fn dx_operand_count(cx: &mut Context, e: Handle) -> usize;
    pub safe fn dx_operand(cx: &mut Context, e: Handle, index: usize) -> Handle;
    pub safe fn dx_get_constant(cx: &mut Context, e: Handle, value: &mut i64) -> bool;
    pub safe fn dx_get_float(cx: &mut Context, e: Handle, value: &mut f64) -> bool;
    pub safe fn dx_get_name<'a>(cx: &'a mut Context, e: Handle, name: &mut Text<'a>) -> bool;
    pub safe fn dx_get_id(cx: &mut Context, e: Handle, id: &mut u64) -> bool;
    pub(super) unsafe fn dx_find(cx: &mut Context, e: Handle, kind: Kind, found: *mut Handle,
        capacity: usize) -> usize;
    pub(super) unsafe fn dx_substitute(cx: &mut Context, e: Handle, from: *const Handle,
        to: *const Handle, count: usize) -> Handle;
    pub(super) unsafe fn dx_print(cx: &mut Context, e: Handle, buffer: *mut Char, capacity: usize)
        -> usize;
    pub(super) unsafe fn dx_print_shared(cx: &mut Context, e: Handle, buffer: *mut Char,
        capacity: usize) -> usize;

    // scope.h
    pub(super) safe fn dx_scope_new(cx: &mut Context) -> Option<NonNull<Scope>>;
    pub(super) unsafe fn dx_scope_free(scope: *mut Scope);
    pub safe fn dx_push(scope: &mut Scope) -> Status;
    pub safe fn dx_pop(scope: &mut Scope) -> Status;
    pub safe fn dx_add_parameter(scope: &mut Scope, name: Text<'_>, is_signed: bool) -> Handle;
    pub safe fn dx_find_name(scope: &mut Scope, name: Text<'_>, is_signed: Option<&mut bool>)
        -> Handle;
    pub safe fn dx_bind_symbol(scope: &mut Scope, symbol: Handle, value: i64) -> Status;
    pub safe fn dx_bind_input(scope: &mut Scope, index: usize, dims: Dims<'_>) -> Status;
    pub safe fn dx_add_input(scope: &mut Scope, name: Text<'_>, signature: Handle) -> Handle;
    pub safe fn dx_add_output(scope: &mut Scope, name: Text<'_>, e: Handle) -> Status;
    pub safe fn dx_scope_output_count(scope: &Scope) -> usize;
    pub safe fn dx_get_output<'a>(scope: &'a mut Scope, index: usize, name: &mut Text<'a>)
        -> Handle;
    pub safe fn dx_assume(scope: &mut Scope, condition: Handle) -> Status;
    pub safe fn dx_require(scope: &mut Scope, condition: Handle, origin: Text<'_>) -> Status;
    pub safe fn dx_add_decision(scope: &mut Scope, condition: Handle, origin: Text<'_>) -> Status;
    pub safe fn dx_guard_count(scope: &Scope) -> usize;
    pub safe fn dx_get_guard<'a>(scope: &'a mut Scope, index: usize, kind: &mut GuardKind,
        origin: &mut Text<'a>) -> Handle;

    // algebra.h
    pub safe fn dx_simplify(scope: &mut Scope, e: Handle) -> Handle;
    pub safe fn dx_lower(scope: &mut Scope, e: Handle) -> Handle;
    pub(super) unsafe fn dx_evaluate_at(scope: &mut Scope, e: Handle, variables: *const Handle,
        values: *const Handle, count: usize) -> Handle;
    pub(super) unsafe fn dx_simplify_guards(scope: &mut Scope, conditions: *mut Handle,
        capacity: usize) -> Status;
    pub safe fn dx_bounds(scope: &mut Scope, e: Handle, range: &mut Range) -> Status;
    pub safe fn dx_most_bytes(scope: &mut Scope, shape: Handle, element_size: i64, bytes: &mut i64)
        -> Status;
    pub safe fn dx_prove<'a>(scope: &'a mut Scope, condition: Handle, proof: &mut Proof<'a>)
        -> Status;
    pub safe fn dx_prove_true(scope: &mut Scope, condition: Handle, proved: &mut bool) -> Status;
    pub safe fn dx_set_budget(scope: &mut Scope, steps: u64);

    // parse.h and compile.h
    pub(super) safe fn dx_compile_text(text: Text<'_>, allocator: Option<&Allocator>,
        error: &mut Error) -> Option<NonNull<Program>>;
    pub safe fn dx_parse(scope: &mut Scope, text: Text<'_>) -> Handle;
    pub safe fn dx_parse_alone(cx: &mut Context, text: Text<'_>) -> Handle;
    pub safe fn dx_parse_statements(scope: &mut Scope, text: Text<'_>) -> Status;
    pub(super) unsafe fn dx_print_error(error: &Error, file_name: Text<'_>, source: Text<'_>,
        buffer: *mut Char, capacity: usize) -> usize;
    pub(super) safe fn dx_compile(scope: &mut Scope) -> Option<NonNull<Program>>;
    pub(super) unsafe fn dx_print_scope(scope: &mut Scope, buffer: *mut Char, capacity: usize)
        -> usize;

    // shape.h
    pub(super) unsafe fn dx_broadcast(scope: &mut Scope, shapes: *const Handle, count: usize,
        origin: Text<'_>) -> Handle;
    pub(super) unsafe fn dx_concat(scope: &mut Scope, axis: i64, shapes: *const Handle,
        count: usize, origin: Text<'_>) -> Handle;
    pub(super) unsafe fn dx_stack(scope: &mut Scope, axis: i64, shapes: *const Handle, count: usize,
        origin: Text<'_>) -> Handle;
    pub(super) unsafe fn dx_einsum(scope: &mut Scope, pattern: Text<'_>, shapes: *const Handle,
        count: usize, origin: Text<'_>) -> Handle;
    pub(super) unsafe fn dx_rearrange(scope: &mut Scope, shape: Handle, pattern: Text<'_>,
        sizes: *const NamedSize<'_>, count: usize, origin: Text<'_>) -> Handle;
    pub(super) unsafe fn dx_repeat(scope: &mut Scope, shape: Handle, pattern: Text<'_>,
        sizes: *const NamedSize<'_>, count: usize, origin: Text<'_>) -> Handle;
    pub(super) unsafe fn dx_reduce_by_pattern(scope: &mut Scope, shape: Handle, pattern: Text<'_>,
        sizes: *const NamedSize<'_>, count: usize, origin: Text<'_>) -> Handle;
    pub safe fn dx_reshape(scope: &mut Scope, shape: Handle, target: Handle, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_permute(scope: &mut Scope, shape: Handle, axes: Dims<'_>, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_transpose(scope: &mut Scope, shape: Handle, a: i64, b: i64, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_squeeze_axes(scope: &mut Scope, shape: Handle, axes: Dims<'_>, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_squeeze_all(scope: &mut Scope, shape: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_unsqueeze_axes(scope: &mut Scope, shape: Handle, axes: Dims<'_>,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_flatten(scope: &mut Scope, shape: Handle, first: i64, last: i64,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_tile(scope: &mut Scope, shape: Handle, repeats: Handle, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_pad(scope: &mut Scope, shape: Handle, before: Handle, after: Handle,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_expand(scope: &mut Scope, shape: Handle, target: Handle, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_slice(scope: &mut Scope, shape: Handle, axis: i64, start: Handle, stop: Handle,
        step: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_array_split(scope: &mut Scope, shape: Handle, axis: i64, sections: Handle,
        index: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_reduce(scope: &mut Scope, shape: Handle, axes: Dims<'_>, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_reduce_keepdims(scope: &mut Scope, shape: Handle, axes: Dims<'_>,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_matmul(scope: &mut Scope, a: Handle, b: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_window(scope: &mut Scope, size: Handle, kernel: Handle, stride: Handle,
        pad: Handle, dilation: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_window_ceil(scope: &mut Scope, size: Handle, kernel: Handle, stride: Handle,
        pad: Handle, dilation: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_window_same(scope: &mut Scope, size: Handle, kernel: Handle, stride: Handle,
        dilation: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_same_padding(scope: &mut Scope, size: Handle, kernel: Handle, stride: Handle,
        dilation: Handle, is_lower: bool, origin: Text<'_>) -> Handle;
    pub safe fn dx_window_transposed(scope: &mut Scope, size: Handle, kernel: Handle,
        stride: Handle, pad: Handle, output_padding: Handle, dilation: Handle, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_strides(scope: &mut Scope, shape: Handle, origin: Text<'_>) -> Handle;
    pub safe fn dx_is_contiguous(scope: &mut Scope, shape: Handle, strides: Handle,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_is_fortran_contiguous(scope: &mut Scope, shape: Handle, strides: Handle,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_is_pitched(scope: &mut Scope, shape: Handle, strides: Handle, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_is_channels_last(scope: &mut Scope, shape: Handle, strides: Handle,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_is_non_overlapping_and_dense(scope: &mut Scope, shape: Handle, strides: Handle,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_view_strides(scope: &mut Scope, shape: Handle, strides: Handle, target: Handle,
        origin: Text<'_>) -> Handle;
    pub safe fn dx_offset(scope: &mut Scope, strides: Handle, coordinates: Handle, origin: Text<'_>)
        -> Handle;
    pub safe fn dx_coordinates(scope: &mut Scope, shape: Handle, index: Handle, origin: Text<'_>)
        -> Handle;

    // trace.h
    pub safe fn dx_trace_tensor(scope: &mut Scope, id: u64, example: Dims<'_>) -> Handle;
    pub safe fn dx_set_example(scope: &mut Scope, size: Handle, value: i64) -> Status;
    pub safe fn dx_get_example(scope: &mut Scope, e: Handle, value: &mut i64) -> Status;
    pub safe fn dx_decide(scope: &mut Scope, condition: Handle, origin: Text<'_>,
        outcome: &mut bool) -> Status;
    pub safe fn dx_decide_or(scope: &mut Scope, condition: Handle, fallback: bool, origin: Text<'_>,
        outcome: &mut bool) -> Status;
    pub safe fn dx_prove_or_refute(scope: &mut Scope, condition: Handle, truth: &mut Truth)
        -> Status;
    pub safe fn dx_canonical(scope: &mut Scope, e: Handle) -> Handle;
    pub safe fn dx_specialize(scope: &mut Scope, e: Handle, origin: Text<'_>, value: &mut i64)
        -> Status;
    pub safe fn dx_add_data_size(scope: &mut Scope, name: Text<'_>, low: Handle, high: Handle)
        -> Handle;
    pub safe fn dx_upper_bound(scope: &mut Scope, e: Handle) -> Handle;
    pub(super) unsafe fn dx_upper_bound_without(scope: &mut Scope, e: Handle, sizes: *const Handle,
        count: usize) -> Handle;
    pub(super) unsafe fn dx_map_inputs(scope: &mut Scope, ids: *const u64, count: usize) -> Status;
    pub safe fn dx_mapped(scope: &mut Scope, e: Handle) -> Handle;
    pub(super) unsafe fn dx_inline(scope: &mut Scope, callee: &Scope, arguments: *const Handle,
        argument_count: usize, results: *mut Handle, result_count: usize) -> Status;
    pub(super) safe fn dx_scope_copy(cx: &mut Context, source: &Scope) -> Option<NonNull<Scope>>;

    // sizes.h
    pub(super) unsafe fn dx_size_rules<'a>(scope: &'a mut Scope, rules: *mut SizeRule<'a>,
        capacity: usize) -> usize;
    pub safe fn dx_size_rule_for<'a>(scope: &'a mut Scope, size: Handle, rule: &mut SizeRule<'a>)
        -> Status;
    pub safe fn dx_nearest_size(scope: &mut Scope, size: Handle, condition: Handle, value: i64,
        direction: Direction, nearest: &mut i64, is_found: &mut bool) -> Status;

    // memory.h
    pub(super) unsafe fn dx_plan_memory(scope: &mut Scope, buffers: *const Buffer, count: usize,
        options: &PlanOptions<'_>, offsets: *mut Handle) -> Handle;
    pub(super) unsafe fn dx_find_peaks(scope: &mut Scope, buffers: *const Buffer, count: usize,
        options: &PlanOptions<'_>, peaks: *mut Peak, capacity: usize) -> usize;

    // program.h
    pub(super) unsafe fn dx_program_load(bytes: *const c_void, size: usize,
        allocator: Option<&Allocator>, error: &mut Error) -> Option<NonNull<Program>>;
    pub(super) unsafe fn dx_program_save(program: &Program, flags: u32, buffer: *mut c_void,
        capacity: usize) -> usize;
    pub(super) unsafe fn dx_program_free(program: *mut Program);
    pub safe fn dx_input_count(program: &Program) -> usize;
    pub safe fn dx_parameter_count(program: &Program) -> usize;
    pub safe fn dx_output_count(program: &Program) -> usize;
    pub safe fn dx_input_port<'a>(program: &'a Program, index: usize) -> Port<'a>;
    pub safe fn dx_parameter_port<'a>(program: &'a Program, index: usize) -> Port<'a>;
    pub safe fn dx_output_port<'a>(program: &'a Program, index: usize) -> Port<'a>;
    pub safe fn dx_axis_name<'a>(program: &'a Program, index: usize) -> Text<'a>;
    pub safe fn dx_find_input(program: &Program, name: Text<'_>, index: &mut usize) -> bool;
    pub safe fn dx_find_parameter(program: &Program, name: Text<'_>, index: &mut usize) -> bool;
    pub safe fn dx_find_output(program: &Program, name: Text<'_>, index: &mut usize) -> bool;
    pub(super) safe fn dx_work_count(program: &Program) -> usize;
    pub(super) unsafe fn dx_run(program: &Program, inputs: *const Dims<'_>, input_count: usize,
        parameters: *const i64, parameter_count: usize, work: *mut i64, work_count: usize,
        error: Option<&mut Error>) -> Status;
    pub(super) unsafe fn dx_accepts(program: &Program, inputs: *const Dims<'_>, input_count: usize,
        parameters: *const i64, parameter_count: usize, work: *mut i64, work_count: usize)
        -> Status;
    pub(super) unsafe fn dx_run_partial(program: &Program, inputs: *const Dims<'_>,
        input_count: usize, parameters: *const i64, is_given: *const bool, parameter_count: usize,
        work: *mut i64, work_count: usize, error: &mut Error) -> Status;
    pub(super) unsafe fn dx_output_is_known(program: &Program, work: *const i64, index: usize,
        element: usize) -> bool;
    pub(super) unsafe fn dx_output_value(program: &Program, work: *const i64, index: usize) -> i64;
    pub(super) unsafe fn dx_output_dims<'a>(program: &'a Program, work: *const i64, index: usize)
        -> Dims<'a>;
    pub(super) unsafe fn dx_complete_inputs(program: &Program, inputs: *mut Dims<'_>,
        input_count: usize, values: *const NamedValue<'_>, value_count: usize, sizes: *mut i64,
        size_count: usize, error: &mut Error) -> Status;

    // dims.h and layout.h
    pub safe fn dx_dims_count(shape: Dims<'_>, count: &mut i64, error: &mut Error) -> Status;
    pub safe fn dx_dims_row_major_strides(shape: Dims<'_>, strides: &mut DimsBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_dims_column_major_strides(shape: Dims<'_>, strides: &mut DimsBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_check(layout: Layout<'_>, rule: Rule, error: &mut Error) -> Status;
    pub safe fn dx_layout_copy(layout: Layout<'_>, result: &mut LayoutBuffer, error: &mut Error)
        -> Status;
    pub safe fn dx_layout_transpose(layout: Layout<'_>, result: &mut LayoutBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_swap_axes(layout: Layout<'_>, a: i64, b: i64, result: &mut LayoutBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_permute(layout: Layout<'_>, axes: Dims<'_>, result: &mut LayoutBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_broadcast(layout: Layout<'_>, target: Dims<'_>, result: &mut LayoutBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_view(layout: Layout<'_>, target: Dims<'_>, result: &mut LayoutBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_merge(layout: Layout<'_>, result: &mut LayoutBuffer, error: &mut Error)
        -> Status;
    pub safe fn dx_layout_coalesce(layout: Layout<'_>, result: &mut LayoutBuffer, error: &mut Error)
        -> Status;
    pub safe fn dx_layout_at(layout: Layout<'_>, axis: i64, coordinate: i64,
        result: &mut LayoutBuffer, error: &mut Error) -> Status;
    pub safe fn dx_layout_select(layout: Layout<'_>, axis: i64, start: i64, stop: i64, step: i64,
        result: &mut LayoutBuffer, error: &mut Error) -> Status;
    pub safe fn dx_layout_bounds(layout: Layout<'_>, lowest: &mut i64, highest: &mut i64,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_position(layout: Layout<'_>, coordinates: Dims<'_>, position: &mut i64,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_locate(layout: Layout<'_>, position: i64, coordinates: &mut DimsBuffer,
        error: &mut Error) -> Status;
    pub safe fn dx_layout_begin(layout: Layout<'_>, cursor: &mut Cursor, error: &mut Error)
        -> Status;
    pub safe fn dx_layout_next(cursor: &mut Cursor, position: &mut i64) -> bool;

    // labels.h
    pub(super) unsafe fn dx_extent_make<'a>(labels: *const Text<'a>, sizes: Dims<'_>,
        result: &mut Extent<'a>, error: &mut Error) -> Status;
    pub safe fn dx_extent_axis(extent: &Extent<'_>, label: Text<'_>, axis: &mut usize,
        error: &mut Error) -> Status;
    pub safe fn dx_extent_region<'a>(extent: &Extent<'a>, result: &mut Region<'a>,
        error: &mut Error) -> Status;
    pub safe fn dx_point_from_index<'a>(extent: &Extent<'a>, index: i64, result: &mut Point<'a>,
        error: &mut Error) -> Status;
    pub safe fn dx_point_from_coordinates<'a>(extent: &Extent<'a>, coordinates: Dims<'_>,
        result: &mut Point<'a>, error: &mut Error) -> Status;
    pub safe fn dx_point_coordinates(point: &Point<'_>, coordinates: &mut DimsBuffer,
        error: &mut Error) -> Status;
    pub(super) unsafe fn dx_region_make<'a>(labels: *const Text<'a>, layout: Layout<'_>,
        result: &mut Region<'a>, error: &mut Error) -> Status;
    pub safe fn dx_region_at<'a>(region: &Region<'a>, label: Text<'_>, coordinate: i64,
        result: &mut Region<'a>, error: &mut Error) -> Status;
    pub safe fn dx_region_select<'a>(region: &Region<'a>, label: Text<'_>, start: i64, stop: i64,
        step: i64, result: &mut Region<'a>, error: &mut Error) -> Status;
    pub safe fn dx_region_locate<'a>(region: &Region<'a>, position: i64, result: &mut Point<'a>,
        error: &mut Error) -> Status;
    pub(super) unsafe fn dx_extent_print(extent: &Extent<'_>, buffer: *mut Char, capacity: usize)
        -> usize;
    pub(super) unsafe fn dx_point_print(point: &Point<'_>, buffer: *mut Char, capacity: usize)
        -> usize;
    pub(super) unsafe fn dx_region_print(region: &Region<'_>, buffer: *mut Char, capacity: usize)
        -> usize;
    pub(super) unsafe fn dx_extent_parse(text: Text<'_>, labels: *mut Char, capacity: usize,
        result: &mut Extent<'_>, error: &mut Error) -> Status;
    pub(super) unsafe fn dx_point_parse(text: Text<'_>, labels: *mut Char, capacity: usize,
        result: &mut Point<'_>, error: &mut Error) -> Status;
    pub(super) unsafe fn dx_region_parse(text: Text<'_>, labels: *mut Char, capacity: usize,
        result: &mut Region<'_>, error: &mut Error) -> Status;
}
