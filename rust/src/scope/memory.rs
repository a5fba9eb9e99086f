//! Placing a graph's buffers in one arena, once for every size.

use std::ops::RangeInclusive;

use super::Scope;
use crate::Dim;
use crate::error::{Error, ErrorKind, Result, to_word};
use crate::sys;

/// Memory that is live for some steps of a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// Such as `shape.numel() * 4`.
    pub bytes: Dim,
    /// From the step that writes it to the last that reads it.
    pub steps: RangeInclusive<u32>,
}

/// How to plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanOptions {
    /// Of each offset, and of the arena: 64 by default.
    pub alignment: usize,
    /// The usual values of symbols or axes, where the arena should be tight. It is right at any.
    pub typical: Vec<(Dim, RangeInclusive<i64>)>,
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self { alignment: sys::DEFAULT_ALIGNMENT, typical: Vec::new() }
    }
}

/// Places in one arena. At every size, buffers that are live at the same step do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The bytes of the arena.
    pub arena: Dim,
    /// For each buffer; `None` if its bytes depend on data and have no bound.
    pub offsets: Vec<Option<Dim>>,
}

/// A step at which, for some sizes, the most bytes are live.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Peak {
    /// The sum of the live buffers, each aligned.
    pub bytes: Dim,
    /// The step.
    pub step: u32,
    /// At how many of the sample sizes it has the most, and no earlier peak has.
    pub sample_count: u32,
}

/// Memory plans.
impl Scope {
    fn on_buffers<T>(
        &mut self,
        buffers: &[Buffer],
        options: &PlanOptions,
        call: fn(&mut sys::Scope, &[sys::Buffer], &sys::PlanOptions<'_>) -> T,
    ) -> Result<T> {
        let alignment = to_word(options.alignment)?;
        if alignment == 0 {
            return Err(Error::new(
                ErrorKind::Argument,
                "the alignment is 0, but must be positive",
            ));
        }
        let buffers = Vec::from_iter(buffers.iter().map(|Buffer { bytes, steps }| sys::Buffer {
            bytes: self.bridge.send(bytes),
            first: *steps.start(),
            last: *steps.end(),
        }));
        let typical =
            Vec::from_iter(options.typical.iter().map(|(size, values)| sys::TypicalSize {
                size: self.bridge.send(size),
                low: *values.start(),
                high: *values.end(),
            }));
        let result = call(self.raw(), &buffers, &sys::PlanOptions::new(alignment, &typical));
        self.bridge.check().map(|()| result)
    }

    /// Plans an arena for every size. Add the results as outputs, and compile them.
    ///
    /// A buffer whose bytes depend on data gets room for their upper bound.
    pub fn plan_memory(&mut self, buffers: &[Buffer], options: &PlanOptions) -> Result<Plan> {
        let (arena, offsets) = self.on_buffers(buffers, options, sys::plan_memory)?;
        let offsets = offsets.iter().map(|&offset| self.bridge.receive_if_valid(offset));
        Ok(Plan { offsets: offsets.collect::<Result<_>>()?, arena: self.bridge.receive(arena)? })
    }

    /// A few steps that between them have the most live bytes at each of the sample sizes that a
    /// plan is tuned on, the most frequent first. No arena is smaller than any of them.
    pub fn find_peaks(&mut self, buffers: &[Buffer], options: &PlanOptions) -> Result<Vec<Peak>> {
        let peaks = self.on_buffers(buffers, options, sys::find_peaks)?;
        let peaks = peaks.iter().map(|&sys::Peak { bytes, step, sample_count }| {
            Ok(Peak { bytes: self.bridge.receive(bytes)?, step, sample_count })
        });
        peaks.collect()
    }
}
