//! Layouts whose axes have labels, as a device mesh does.

use std::fmt;
use std::str::{self, FromStr};

use crate::error::{Error, ErrorKind, Result, to_size, to_sizes, to_word, to_words};
use crate::layout::count_elements;
use crate::sys::{self, Dims, Text};
use crate::{Layout, Slice};

/// Labels, all different, and their sizes: `{host: 2, gpu: 8}`.
///
/// ```
/// use dimexpr::{Extent, Slice};
///
/// let mesh = Extent::new([("host", 2), ("gpu", 8)])?;
/// let odd_gpus = mesh.region()?.select("gpu", Slice::new(1.., 2))?;
/// assert_eq!(odd_gpus.to_string(), "1+host=2/8,gpu=4/2");
/// assert_eq!(odd_gpus.locate(11)?.to_string(), "host=1/2,gpu=1/4");
/// # Ok::<(), dimexpr::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    labels: Vec<String>,
    sizes: Vec<usize>,
}

/// An element of an [`Extent`]: `host=1/2,gpu=3/8` has the row-major index 11.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    extent: Extent,
    index: usize,
    coordinates: Vec<usize>,
}

/// A labelled [`Layout`], all of whose positions fit in `i64`: `1+host=2/8,gpu=4/2`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region {
    extent: Extent,
    layout: Layout,
}

fn borrow_each(labels: &[String]) -> Vec<Text<'_>> {
    labels.iter().map(|label| Text::new(label)).collect()
}

/// An escape in text can spell any byte.
fn to_label(text: &Text<'_>) -> Result<String> {
    str::from_utf8(text.bytes()).map(String::from).map_err(|_| {
        let shown = text.bytes().escape_ascii();
        Error::new(ErrorKind::Name, format_args!("the label \"{shown}\" is not UTF-8"))
    })
}

impl Extent {
    /// From each axis's label and size.
    pub fn new(axes: impl IntoIterator<Item = (impl Into<String>, usize)>) -> Result<Self> {
        let (labels, sizes) = axes.into_iter().map(|(label, size)| (label.into(), size)).unzip();
        let extent = Self { labels, sizes };
        extent.to_c()?;
        Ok(extent)
    }

    fn from_c(extent: &sys::Extent<'_>) -> Result<Self> {
        let labels = extent.labels().iter().map(to_label).collect::<Result<_>>()?;
        Ok(Self { labels, sizes: to_sizes(extent.sizes())? })
    }

    fn to_c(&self) -> Result<sys::Extent<'_>> {
        let (labels, sizes) = (borrow_each(&self.labels), to_words(&self.sizes)?);
        Error::or_result(|extent, error| {
            sys::make_extent(&labels, Dims::new(&sizes), extent, error)
        })
    }

    /// The label of each axis.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The size of each axis.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The number of its points.
    pub fn numel(&self) -> Result<usize> {
        count_elements(&self.sizes)
    }

    /// The axis that has a label.
    pub fn axis(&self, label: &str) -> Result<usize> {
        let extent = self.to_c()?;
        Error::or_result(|axis, error| sys::dx_extent_axis(&extent, Text::new(label), axis, error))
    }

    /// The size of the axis that has a label.
    pub fn size(&self, label: &str) -> Result<usize> {
        Ok(self.sizes[self.axis(label)?])
    }

    /// All of it, row-major, at offset 0.
    pub fn region(&self) -> Result<Region> {
        let extent = self.to_c()?;
        Region::from_c(&Error::or_result(|region, error| {
            sys::dx_extent_region(&extent, region, error)
        })?)
    }

    /// The point at some coordinates.
    pub fn point(&self, coordinates: &[usize]) -> Result<Point> {
        let (extent, words) = (self.to_c()?, to_words(coordinates)?);
        Point::from_c(&Error::or_result(|point, error| {
            sys::dx_point_from_coordinates(&extent, Dims::new(&words), point, error)
        })?)
    }

    /// The point at a row-major index.
    pub fn point_at_index(&self, index: usize) -> Result<Point> {
        Point::from_c(&self.c_point_at(index)?)
    }

    fn c_point_at(&self, index: usize) -> Result<sys::Point<'_>> {
        let (extent, index) = (self.to_c()?, to_word(index)?);
        Error::or_result(|point, error| sys::dx_point_from_index(&extent, index, point, error))
    }
}

impl Point {
    fn from_c(point: &sys::Point<'_>) -> Result<Self> {
        let found =
            Error::or_result(|found, error| sys::dx_point_coordinates(point, found, error))?;
        Ok(Self {
            extent: Extent::from_c(point.extent())?,
            index: to_size(point.index())?,
            coordinates: to_sizes(found.dims())?,
        })
    }

    fn to_c(&self) -> Result<sys::Point<'_>> {
        self.extent.c_point_at(self.index)
    }

    /// What it is an element of.
    pub fn extent(&self) -> &Extent {
        &self.extent
    }

    /// Its row-major index.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its coordinates, in the order of the labels.
    pub fn coordinates(&self) -> &[usize] {
        &self.coordinates
    }

    /// Its coordinate on the axis that has a label.
    pub fn coordinate(&self, label: &str) -> Result<usize> {
        Ok(self.coordinates[self.extent.axis(label)?])
    }
}

fn make_region<'a>(labels: &'a [String], layout: &Layout) -> Result<sys::Region<'a>> {
    layout
        .ask(|layout, region, error| sys::make_region(&borrow_each(labels), layout, region, error))
}

impl Region {
    /// Puts a label on each axis of a layout.
    pub fn new(
        labels: impl IntoIterator<Item = impl Into<String>>,
        layout: &Layout,
    ) -> Result<Self> {
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        Self::from_c(&make_region(&labels, layout)?)
    }

    fn from_c(region: &sys::Region<'_>) -> Result<Self> {
        let layout = Layout::from_c(region.extent().sizes(), region.strides(), region.offset())?;
        Ok(Self { extent: Extent::from_c(region.extent())?, layout })
    }

    fn to_c(&self) -> Result<sys::Region<'_>> {
        make_region(&self.extent.labels, &self.layout)
    }

    /// Its labels and sizes.
    pub fn extent(&self) -> &Extent {
        &self.extent
    }

    /// It without its labels, as for its positions.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Fixes an axis at a coordinate, and removes it.
    pub fn at(&self, label: &str, coordinate: usize) -> Result<Self> {
        let (region, coordinate) = (self.to_c()?, to_word(coordinate)?);
        Self::from_c(&Error::or_result(|result, error| {
            sys::dx_region_at(&region, Text::new(label), coordinate, result, error)
        })?)
    }

    /// Slices an axis.
    pub fn select(&self, label: &str, slice: impl Into<Slice>) -> Result<Self> {
        let (region, [start, stop, step]) = (self.to_c()?, slice.into().to_c());
        Self::from_c(&Error::or_result(|result, error| {
            sys::dx_region_select(&region, Text::new(label), start, stop, step, result, error)
        })?)
    }

    /// The point of its extent that lies at a position. The axes must not interleave.
    pub fn locate(&self, position: i64) -> Result<Point> {
        let region = self.to_c()?;
        Point::from_c(&Error::or_result(|point, error| {
            sys::dx_region_locate(&region, position, point, error)
        })?)
    }
}

macro_rules! as_text {
    ($($type:ident: $print:ident, $parse:ident;)*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&sys::$print(&self.to_c().expect("it was checked when it was made")))
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let labels = &mut vec![0; text.len()];
                let value = Error::or_result(|value, error| sys::$parse(text, labels, value, error));
                Self::from_c(&value?)
            }
        }
    )*};
}

as_text! {
    Extent: print_extent, parse_extent;
    Point: print_point, parse_point;
    Region: print_region, parse_region;
}
