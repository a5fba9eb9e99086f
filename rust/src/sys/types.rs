//! The library's structs. A pointer in one is private, and good for the struct's lifetime.

use std::cell::UnsafeCell;
use std::marker::{PhantomData, PhantomPinned};
use std::{ptr, slice};

use super::constants::{MAX_MESSAGE, MAX_RANK, Status, Type};

macro_rules! opaque {
    ($($type:ident = $c_type:literal),*) => {$(
        /// Only C sees inside. The markers keep Rust from assuming anything of a reference to it.
        #[repr(C)]
        pub struct $type(UnsafeCell<[u8; 0]>, PhantomData<(*mut u8, PhantomPinned)>);
        c_name!($type, $c_type);
    )*};
}
opaque!(Allocator = "dx_allocator", Context = "dx_context", Scope = "dx_scope");
opaque!(Program = "dx_program");

/// C's `char`, whose sign differs by platform.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Char(u8);
c_name!(Char, "char");

c_structs! {
    struct Text<'a> = "dx_text" {
        data: *const Char,
        length: usize,
    }
    struct Dims<'a> = "dx_dims" {
        dims: *const i64,
        rank: usize,
    }
    /// The default is invalid. The library refuses one that its context did not make.
    #[derive(PartialEq, Eq)]
    struct Handle = "dx_expr" {
        owner: u64,
        pub node: u64,
    }
    struct Span = "dx_span" {
        pub offset: u32,
        pub length: u32,
        pub line: u32,
        pub column: u32,
    }
    struct Error = "dx_error" {
        pub code: Status,
        pub guard: i32,
        pub input: i32,
        pub axis: i32,
        pub span: Span,
        pub values: [i64; 2],
        reserved: [i64; 10],
        message: [Char; MAX_MESSAGE],
    }
    struct Range = "dx_range" {
        pub low: i64,
        pub high: i64,
        pub has_low: bool,
        pub has_high: bool,
    }
    struct Proof<'a> = "dx_proof" {
        pub truth: super::Truth,
        count: usize,
        names: *const Handle,
        true_at: *const Handle,
        false_at: *const Handle,
    }
    struct NamedSize<'a> = "dx_named_size" {
        name: Text<'a>,
        size: Handle,
    }
    struct NamedValue<'a> = "dx_named_value" {
        name: Text<'a>,
        value: i64,
    }
    struct SizeRule<'a> = "dx_size_rule" {
        pub size: Handle,
        pub condition: Handle,
        pub origin: Text<'a>,
        pub range: Range,
        pub period: i64,
        pub uses_data: bool,
        reserved: [u8; 23],
    }
    struct Buffer = "dx_buffer" {
        pub bytes: Handle,
        pub first: u32,
        pub last: u32,
    }
    struct TypicalSize = "dx_typical_size" {
        pub size: Handle,
        pub low: i64,
        pub high: i64,
    }
    struct PlanOptions<'a> = "dx_plan_options" {
        alignment: i64,
        typical: *const TypicalSize,
        typical_count: usize,
        reserved: [i64; 4],
    }
    struct Peak = "dx_peak" {
        pub bytes: Handle,
        pub step: u32,
        pub sample_count: u32,
    }
    struct Port<'a> = "dx_port" {
        pub name: Text<'a>,
        pub r#type: Type,
        pub rank: i32,
        pub offset: u32,
        pub is_read: bool,
        pub is_signed: bool,
        pub is_data: bool,
        reserved: [u8; 9],
    }
    struct DimsBuffer = "dx_dims_buffer" {
        rank: usize,
        dims: [i64; MAX_RANK],
    }
    struct Layout<'a> = "dx_layout" {
        sizes: Dims<'a>,
        strides: Dims<'a>,
        offset: i64,
    }
    struct LayoutBuffer = "dx_layout_buffer" {
        rank: usize,
        pub offset: i64,
        sizes: [i64; MAX_RANK],
        strides: [i64; MAX_RANK],
    }
    struct Cursor = "dx_layout_cursor" {
        coordinates: [i64; MAX_RANK],
        layout: LayoutBuffer,
        position: i64,
        has_started: bool,
        has_ended: bool,
    }
    struct Extent<'a> = "dx_extent" {
        rank: usize,
        labels: [Text<'a>; MAX_RANK],
        sizes: [i64; MAX_RANK],
    }
    struct Point<'a> = "dx_point" {
        extent: Extent<'a>,
        index: i64,
    }
    struct Region<'a> = "dx_region" {
        extent: Extent<'a>,
        strides: [i64; MAX_RANK],
        offset: i64,
    }
}

/// An array of C's, which may be null if it is empty.
///
/// # Safety
/// Unless `count` is 0, `items` must point to that many, which do not change for `'a`.
unsafe fn array<'a, T>(items: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: as the caller promises.
    unsafe { slice::from_raw_parts(items, count) }
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { data: text.as_ptr().cast(), length: text.len(), borrowed: PhantomData }
    }

    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: it came from `new`, or from a function whose declaration gives its lifetime.
        unsafe { array(self.data.cast(), self.length) }
    }

    pub fn to_lossy_string(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

impl<'a> Dims<'a> {
    pub(super) const LEFT_OUT: usize = usize::MAX;

    pub fn new(dims: &'a [i64]) -> Self {
        Self { dims: dims.as_ptr(), rank: dims.len(), borrowed: PhantomData }
    }

    pub fn rank(self) -> usize {
        self.rank
    }

    /// # Safety
    /// Before the result is used, `dims` must point to `rank` values.
    pub(super) unsafe fn from_raw(dims: *const i64, rank: usize) -> Self {
        Self { dims, rank, borrowed: PhantomData }
    }

    /// Only dx_complete_inputs may be given this.
    pub(super) fn left_out() -> Self {
        Self { dims: ptr::null(), rank: Self::LEFT_OUT, borrowed: PhantomData }
    }

    pub(super) fn values(self) -> Option<&'a [i64]> {
        // SAFETY: any other rank is the length of the array that it borrows.
        (self.rank != Self::LEFT_OUT).then(|| unsafe { array(self.dims, self.rank) })
    }
}

impl Handle {
    pub fn is_valid(self) -> bool {
        self.node != 0
    }
}

impl Error {
    pub fn new(code: Status, message: &str) -> Self {
        let mut error = Self { code, guard: -1, input: -1, axis: -1, ..Self::default() };
        for (place, byte) in error.message[..MAX_MESSAGE - 1].iter_mut().zip(message.bytes()) {
            *place = Char(byte);
        }
        error
    }

    /// The message, as far as it is UTF-8: a long one may be cut inside a character.
    pub fn message(&self) -> &str {
        let length = self.message.iter().take_while(|byte| byte.0 != 0).count();
        // SAFETY: `Char` is a transparent `u8`, and the array has that many.
        let bytes: &[u8] = unsafe { array(self.message.as_ptr().cast(), length) };
        bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}

impl<'a> Proof<'a> {
    /// The variables, their values where the condition is true, and those where it is false.
    pub fn points(&self) -> [&'a [Handle]; 3] {
        // SAFETY: dx_prove left `count` in each, and the scope that owns them is borrowed for `'a`.
        [self.names, self.true_at, self.false_at].map(|items| unsafe { array(items, self.count) })
    }
}

impl<'a> NamedSize<'a> {
    pub fn new(name: &'a str, size: Handle) -> Self {
        Self { name: Text::new(name), size, borrowed: PhantomData }
    }
}

impl<'a> NamedValue<'a> {
    pub fn new(name: &'a str, value: i64) -> Self {
        Self { name: Text::new(name), value, borrowed: PhantomData }
    }
}

impl<'a> PlanOptions<'a> {
    pub fn new(alignment: i64, typical: &'a [TypicalSize]) -> Self {
        let typical_count = typical.len();
        Self { alignment, typical: typical.as_ptr(), typical_count, ..Self::default() }
    }
}

impl DimsBuffer {
    pub fn dims(&self) -> &[i64] {
        &self.dims[..self.rank]
    }
}

impl<'a> Layout<'a> {
    pub fn new(sizes: &'a [i64], strides: &'a [i64], offset: i64) -> Self {
        Self { sizes: Dims::new(sizes), strides: Dims::new(strides), offset, borrowed: PhantomData }
    }

    pub fn rank(self) -> usize {
        self.sizes.rank
    }
}

impl LayoutBuffer {
    pub fn sizes(&self) -> &[i64] {
        &self.sizes[..self.rank]
    }

    pub fn strides(&self) -> &[i64] {
        &self.strides[..self.rank]
    }
}

impl<'a> Extent<'a> {
    pub fn labels(&self) -> &[Text<'a>] {
        &self.labels[..self.rank]
    }

    pub fn sizes(&self) -> &[i64] {
        &self.sizes[..self.rank]
    }
}

impl<'a> Point<'a> {
    pub fn extent(&self) -> &Extent<'a> {
        &self.extent
    }

    pub fn index(&self) -> i64 {
        self.index
    }
}

impl<'a> Region<'a> {
    pub fn extent(&self) -> &Extent<'a> {
        &self.extent
    }

    pub fn strides(&self) -> &[i64] {
        &self.strides[..self.extent.rank]
    }

    pub fn offset(&self) -> i64 {
        self.offset
    }
}
