//! The calls that take a pointer and a count, as calls on slices and vectors.

use super::constants::{DX_ERROR_RANK, Kind, Status};
use super::functions::*;
use super::types::*;

/// Wraps functions whose only need is that one array has as many items as the count after it.
macro_rules! on_slices {
    ($($name:ident = $function:ident($($before:ident: $before_type:ty),*;
        $items:ident: $item:ty; $($after:ident: $after_type:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        pub fn $name(
            $($before: $before_type,)* $items: &[$item], $($after: $after_type),*
        ) -> $result {
            // SAFETY: the count is the slice's, which the call only reads.
            unsafe { $function($($before,)* $items.as_ptr(), $items.len(), $($after),*) }
        }
    )*};
}

on_slices! {
    build = dx_build(cx: &mut Context, kind: Kind; operands: Handle;) -> Handle;
    list_join = dx_list_join(cx: &mut Context; parts: Handle;) -> Handle;
    map_inputs = dx_map_inputs(scope: &mut Scope; ids: u64;) -> Status;
    upper_bound_without = dx_upper_bound_without(scope: &mut Scope, e: Handle; sizes: Handle;)
        -> Handle;
    broadcast = dx_broadcast(scope: &mut Scope; shapes: Handle; origin: Text<'_>) -> Handle;
    concat = dx_concat(scope: &mut Scope, axis: i64; shapes: Handle; origin: Text<'_>) -> Handle;
    stack = dx_stack(scope: &mut Scope, axis: i64; shapes: Handle; origin: Text<'_>) -> Handle;
    einsum = dx_einsum(scope: &mut Scope, pattern: Text<'_>; shapes: Handle; origin: Text<'_>)
        -> Handle;
    rearrange = dx_rearrange(scope: &mut Scope, shape: Handle, pattern: Text<'_>;
        sizes: NamedSize<'_>; origin: Text<'_>) -> Handle;
    repeat = dx_repeat(scope: &mut Scope, shape: Handle, pattern: Text<'_>;
        sizes: NamedSize<'_>; origin: Text<'_>) -> Handle;
    reduce_by_pattern = dx_reduce_by_pattern(scope: &mut Scope, shape: Handle, pattern: Text<'_>;
        sizes: NamedSize<'_>; origin: Text<'_>) -> Handle;
}

/// Collects from a call that writes what fits in a capacity, and returns how many items there are.
fn collect<T: Clone + Default>(
    guess: usize,
    mut write: impl FnMut(*mut T, usize) -> usize,
) -> Vec<T> {
    let mut items = vec![T::default(); guess];
    loop {
        let count = write(items.as_mut_ptr(), items.len());
        // Text needs one more, for its terminator.
        if count < items.len() {
            items.truncate(count);
            return items;
        }
        items.resize(count + 1, T::default());
    }
}

/// Wraps functions that work like `snprintf`.
macro_rules! printers {
    ($($name:ident = $function:ident($($parameter:ident: $type:ty),*);)*) => {$(
        pub fn $name($($parameter: $type),*) -> String {
            let bytes = collect(256, |buffer: *mut u8, capacity| {
                // SAFETY: `collect` gives a buffer with that capacity.
                unsafe { $function($($parameter,)* buffer.cast(), capacity) }
            });
            String::from_utf8_lossy(&bytes).into_owned()
        }
    )*};
}

printers! {
    print = dx_print(cx: &mut Context, e: Handle);
    print_shared = dx_print_shared(cx: &mut Context, e: Handle);
    print_scope = dx_print_scope(scope: &mut Scope);
    print_error = dx_print_error(error: &Error, file_name: Text<'_>, source: Text<'_>);
    print_extent = dx_extent_print(extent: &Extent<'_>);
    print_point = dx_point_print(point: &Point<'_>);
    print_region = dx_region_print(region: &Region<'_>);
}

/// Wraps the parsers whose result borrows a buffer of labels.
macro_rules! parsers {
    ($($name:ident = $function:ident -> $type:ident;)*) => {$(
        pub fn $name<'a>(
            text: &str, labels: &'a mut [u8], result: &mut $type<'a>, error: &mut Error,
        ) -> Status {
            // SAFETY: the capacity is the slice's, which stays borrowed while the result lasts.
            unsafe {
                $function(Text::new(text), labels.as_mut_ptr().cast(), labels.len(), result, error)
            }
        }
    )*};
}

parsers! {
    parse_extent = dx_extent_parse -> Extent;
    parse_point = dx_point_parse -> Point;
    parse_region = dx_region_parse -> Region;
}

pub fn find(cx: &mut Context, e: Handle, kind: Kind) -> Vec<Handle> {
    // SAFETY: `collect` gives an array with that capacity.
    collect(16, |found, capacity| unsafe { dx_find(cx, e, kind, found, capacity) })
}

pub fn substitute(cx: &mut Context, e: Handle, pairs: &[(Handle, Handle)]) -> Handle {
    let (from, to): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    // SAFETY: both arrays have that many.
    unsafe { dx_substitute(cx, e, from.as_ptr(), to.as_ptr(), pairs.len()) }
}

pub fn evaluate_at(scope: &mut Scope, e: Handle, pairs: &[(Handle, Handle)]) -> Handle {
    let (variables, values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    // SAFETY: both arrays have that many.
    unsafe { dx_evaluate_at(scope, e, variables.as_ptr(), values.as_ptr(), pairs.len()) }
}

pub fn simplify_guards(scope: &mut Scope) -> Vec<Handle> {
    let mut conditions = vec![Handle::default(); dx_guard_count(scope)];
    // SAFETY: the capacity is the vector's length.
    unsafe { dx_simplify_guards(scope, conditions.as_mut_ptr(), conditions.len()) };
    conditions
}

pub fn inline(scope: &mut Scope, callee: &Scope, arguments: &[Handle]) -> Vec<Handle> {
    let mut results = vec![Handle::default(); dx_scope_output_count(callee)];
    let (given, room) = (arguments.as_ptr(), results.as_mut_ptr());
    // SAFETY: each count is its array's.
    unsafe { dx_inline(scope, callee, given, arguments.len(), room, results.len()) };
    results
}

pub fn size_rules(scope: &mut Scope) -> Vec<SizeRule<'_>> {
    // SAFETY: `collect` gives an array with that capacity. Only the last call's rules are kept, and
    // the scope that owns their origins stays borrowed.
    collect(16, |rules: *mut SizeRule<'_>, capacity| unsafe {
        dx_size_rules(scope, rules.cast(), capacity)
    })
}

/// The arena's size, and the offsets.
pub fn plan_memory(
    scope: &mut Scope,
    buffers: &[Buffer],
    options: &PlanOptions<'_>,
) -> (Handle, Vec<Handle>) {
    let mut offsets = vec![Handle::default(); buffers.len()];
    // SAFETY: both arrays have that many.
    let arena = unsafe {
        dx_plan_memory(scope, buffers.as_ptr(), buffers.len(), options, offsets.as_mut_ptr())
    };
    (arena, offsets)
}

pub fn find_peaks(scope: &mut Scope, buffers: &[Buffer], options: &PlanOptions<'_>) -> Vec<Peak> {
    // SAFETY: the count is the slice's, and `collect` gives an array with that capacity.
    collect(64, |peaks, capacity| unsafe {
        dx_find_peaks(scope, buffers.as_ptr(), buffers.len(), options, peaks, capacity)
    })
}

fn refuse_labels(label_count: usize, rank: usize, error: &mut Error) -> Status {
    *error = Error::new(DX_ERROR_RANK, &format!("there are {label_count} labels for {rank} axes"));
    DX_ERROR_RANK
}

pub fn make_extent<'a>(
    labels: &[Text<'a>],
    sizes: Dims<'_>,
    result: &mut Extent<'a>,
    error: &mut Error,
) -> Status {
    if labels.len() != sizes.rank() {
        return refuse_labels(labels.len(), sizes.rank(), error);
    }
    // SAFETY: there is a label for each axis.
    unsafe { dx_extent_make(labels.as_ptr(), sizes, result, error) }
}

pub fn make_region<'a>(
    labels: &[Text<'a>],
    layout: Layout<'_>,
    result: &mut Region<'a>,
    error: &mut Error,
) -> Status {
    if labels.len() != layout.rank() {
        return refuse_labels(labels.len(), layout.rank(), error);
    }
    // SAFETY: there is a label for each axis.
    unsafe { dx_region_make(labels.as_ptr(), layout, result, error) }
}
