//! Python's slices.

use std::ops::{Range, RangeFrom, RangeFull, RangeTo};

/// Python's `[start:stop:step]`. An end is clamped, and a negative one counts from the back.
///
/// A range converts to one with a step of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    /// The first index, or `None` for the end that the step starts from.
    pub start: Option<i64>,
    /// The index that it stops before, or `None` to go all the way.
    pub stop: Option<i64>,
    /// It may be negative, and must not be 0.
    pub step: i64,
}

impl Slice {
    /// The ends of a range with a step: `Slice::new(.., -1)` reverses.
    pub fn new(range: impl Into<Self>, step: i64) -> Self {
        Self { step, ..range.into() }
    }

    pub(crate) fn to_c(self) -> [i64; 3] {
        let (first, last) = if self.step < 0 { (i64::MAX, i64::MIN) } else { (i64::MIN, i64::MAX) };
        [self.start.unwrap_or(first), self.stop.unwrap_or(last), self.step]
    }
}

impl From<Range<i64>> for Slice {
    fn from(range: Range<i64>) -> Self {
        Self { start: Some(range.start), stop: Some(range.end), step: 1 }
    }
}

impl From<RangeFrom<i64>> for Slice {
    fn from(range: RangeFrom<i64>) -> Self {
        Self { start: Some(range.start), stop: None, step: 1 }
    }
}

impl From<RangeTo<i64>> for Slice {
    fn from(range: RangeTo<i64>) -> Self {
        Self { start: None, stop: Some(range.end), step: 1 }
    }
}

impl From<RangeFull> for Slice {
    fn from(_: RangeFull) -> Self {
        Self { start: None, stop: None, step: 1 }
    }
}
