//! Concrete sizes and strides: rules, views and positions.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::RangeInclusive;

use crate::Slice;
use crate::error::{Error, Result, mirrored_enum, to_size, to_sizes, to_word, to_words};
use crate::sys::{self, Dims, DimsBuffer, LayoutBuffer, Status};

/// Where a tensor's elements are: each at the offset plus its coordinates times the strides, all in
/// elements. Strides may be zero or negative. A negative axis counts from the end.
///
/// ```
/// use dimexpr::{ErrorKind, Layout, Rule};
///
/// let transposed = Layout::row_major(&[2, 3])?.transpose()?;
/// assert!(transposed.check(Rule::FortranContiguous).is_ok());
/// assert_eq!(transposed.positions()?.collect::<Vec<_>>(), [0, 3, 1, 4, 2, 5]);
/// assert_eq!(transposed.view(&[-1]).unwrap_err().kind(), ErrorKind::Strides);
/// # Ok::<(), dimexpr::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layout {
    sizes: Vec<usize>,
    strides: Vec<i64>,
    offset: i64,
}

mirrored_enum! {
    /// A rule for strides. An axis *nests* if its stride is the next stride times the next size.
    #[non_exhaustive]
    pub enum Rule: sys::Rule {
        /// As in NumPy: the strides of size-1 axes are ignored, and an empty shape holds.
        Contiguous = DX_LAYOUT_CONTIGUOUS,
        /// The same, with the axes reversed.
        FortranContiguous = DX_LAYOUT_FORTRAN_CONTIGUOUS,
        /// From rank 1: the last stride is 1, and every other axis nests, whatever its size.
        StrictlyRowMajor = DX_LAYOUT_STRICTLY_ROW_MAJOR,
        /// From rank 1: likewise, but no stride is 0, and rows may be padded.
        Pitched = DX_LAYOUT_PITCHED,
        /// From rank 2: every axis but the last nests, so [`Layout::merge`] makes them one.
        Mergeable = DX_LAYOUT_MERGEABLE,
    }
}

/// The positions of a [`Layout`]'s elements, last axis fastest.
#[derive(Clone)]
pub struct Positions(sys::Cursor);

impl Layout {
    /// Checks that there is a stride for each size.
    pub fn new(sizes: &[usize], strides: &[i64], offset: i64) -> Result<Self> {
        let unchecked = Self { sizes: sizes.into(), strides: strides.into(), offset };
        unchecked.viewed_by(|layout, result, error| sys::dx_layout_copy(layout, result, error))
    }

    /// Dense, with the last axis fastest.
    pub fn row_major(sizes: &[usize]) -> Result<Self> {
        Self::dense(sizes, sys::dx_dims_row_major_strides)
    }

    /// Dense, with the first axis fastest.
    pub fn column_major(sizes: &[usize]) -> Result<Self> {
        Self::dense(sizes, sys::dx_dims_column_major_strides)
    }

    fn dense(
        sizes: &[usize],
        strides_of: extern "C" fn(Dims<'_>, &mut DimsBuffer, &mut sys::Error) -> Status,
    ) -> Result<Self> {
        let words = to_words(sizes)?;
        let strides =
            Error::or_result(|strides, error| strides_of(Dims::new(&words), strides, error))?;
        Self::from_c(&words, strides.dims(), 0)
    }

    pub(crate) fn from_c(sizes: &[i64], strides: &[i64], offset: i64) -> Result<Self> {
        Ok(Self { sizes: to_sizes(sizes)?, strides: strides.into(), offset })
    }

    pub(crate) fn ask<T: Default>(
        &self,
        call: impl FnOnce(sys::Layout<'_>, &mut T, &mut sys::Error) -> Status,
    ) -> Result<T> {
        let sizes = to_words(&self.sizes)?;
        let layout = sys::Layout::new(&sizes, &self.strides, self.offset);
        Error::or_result(|result, error| call(layout, result, error))
    }

    fn viewed_by(
        &self,
        call: impl FnOnce(sys::Layout<'_>, &mut LayoutBuffer, &mut sys::Error) -> Status,
    ) -> Result<Self> {
        let view = self.ask(call)?;
        Self::from_c(view.sizes(), view.strides(), view.offset)
    }

    /// The size of each axis.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The stride of each axis.
    pub fn strides(&self) -> &[i64] {
        &self.strides
    }

    /// The position of the first element.
    pub fn offset(&self) -> i64 {
        self.offset
    }

    /// The number of elements.
    pub fn numel(&self) -> Result<usize> {
        count_elements(&self.sizes)
    }

    /// Tests the strides against a rule. The error names the axis that breaks it.
    pub fn check(&self, rule: Rule) -> Result<()> {
        self.ask(|layout, (), error| sys::dx_layout_check(layout, rule.to_c(), error))
    }

    /// Swaps the last two axes. Below rank 2 it changes nothing.
    pub fn transpose(&self) -> Result<Self> {
        self.viewed_by(|layout, result, error| sys::dx_layout_transpose(layout, result, error))
    }

    /// Swaps two axes.
    pub fn swap_axes(&self, a: i64, b: i64) -> Result<Self> {
        self.viewed_by(|layout, result, error| {
            sys::dx_layout_swap_axes(layout, a, b, result, error)
        })
    }

    /// Makes `axes[i]` axis `i`.
    pub fn permute(&self, axes: &[i64]) -> Result<Self> {
        self.viewed_by(|layout, result, error| {
            sys::dx_layout_permute(layout, Dims::new(axes), result, error)
        })
    }

    /// Repeats the layout to fill `target`: new and stretched axes get the stride 0.
    pub fn broadcast(&self, target: &[usize]) -> Result<Self> {
        let target = to_words(target)?;
        self.viewed_by(|layout, result, error| {
            sys::dx_layout_broadcast(layout, Dims::new(&target), result, error)
        })
    }

    /// The same elements as `target`, where one -1 is solved for, with the strides of PyTorch's
    /// `view`. It is [`ErrorKind::Strides`](crate::ErrorKind::Strides) if that needs a copy.
    pub fn view(&self, target: &[i64]) -> Result<Self> {
        self.viewed_by(|layout, result, error| {
            sys::dx_layout_view(layout, Dims::new(target), result, error)
        })
    }

    /// Makes all axes one, under [`Rule::Mergeable`].
    pub fn merge(&self) -> Result<Self> {
        self.viewed_by(|layout, result, error| sys::dx_layout_merge(layout, result, error))
    }

    /// Merges each axis that nests with the next, and leaves the others.
    pub fn coalesce(&self) -> Result<Self> {
        self.viewed_by(|layout, result, error| sys::dx_layout_coalesce(layout, result, error))
    }

    /// Fixes an axis at a coordinate, and removes it.
    pub fn at(&self, axis: i64, coordinate: usize) -> Result<Self> {
        let coordinate = to_word(coordinate)?;
        self.viewed_by(|layout, result, error| {
            sys::dx_layout_at(layout, axis, coordinate, result, error)
        })
    }

    /// Slices an axis.
    pub fn select(&self, axis: i64, slice: impl Into<Slice>) -> Result<Self> {
        let [start, stop, step] = slice.into().to_c();
        self.viewed_by(|layout, result, error| {
            sys::dx_layout_select(layout, axis, start, stop, step, result, error)
        })
    }

    /// From the lowest position that it touches to the highest. That is empty if the layout is.
    pub fn bounds(&self) -> Result<RangeInclusive<i64>> {
        let (lowest, highest) = self.ask(|layout, (lowest, highest), error| {
            sys::dx_layout_bounds(layout, lowest, highest, error)
        })?;
        Ok(lowest..=highest)
    }

    /// The position of an element.
    pub fn position(&self, coordinates: &[usize]) -> Result<i64> {
        let coordinates = to_words(coordinates)?;
        self.ask(|layout, position, error| {
            sys::dx_layout_position(layout, Dims::new(&coordinates), position, error)
        })
    }

    /// The coordinates of the element at a position. The axes must not interleave.
    pub fn locate(&self, position: i64) -> Result<Vec<usize>> {
        let found =
            self.ask(|layout, found, error| sys::dx_layout_locate(layout, position, found, error))?;
        to_sizes(found.dims())
    }

    /// Every position, last axis fastest.
    pub fn positions(&self) -> Result<Positions> {
        self.ask(|layout, cursor, error| sys::dx_layout_begin(layout, cursor, error)).map(Positions)
    }
}

pub(crate) fn count_elements(sizes: &[usize]) -> Result<usize> {
    let words = to_words(sizes)?;
    to_size(Error::or_result(|count, error| sys::dx_dims_count(Dims::new(&words), count, error))?)
}

impl Iterator for Positions {
    type Item = i64;

    fn next(&mut self) -> Option<i64> {
        let mut position = 0;
        sys::dx_layout_next(&mut self.0, &mut position).then_some(position)
    }
}

impl FusedIterator for Positions {}

impl fmt::Debug for Positions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Positions").finish_non_exhaustive()
    }
}
