//! A list of sizes, as an expression.

use crate::bridge::Bridge;
use crate::error::Result;
use crate::sys;
use crate::tree::Tree;
use crate::{Condition, Dim, Slice};

/// A tensor's sizes, or its strides: a list of up to 64 [`Dim`]s, or all the axes of an input,
/// whose rank need not be known.
///
/// ```
/// use dimexpr::{Dim, Shape};
///
/// let x = Shape::input(0);
/// let rows = Shape::new([x.numel() / x.dim(-1), x.dim(-1)]);
/// assert_eq!(rows.eval(&[&[2, 3, 4]])?, [6, 4]);
/// # Ok::<(), dimexpr::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape(pub(crate) Tree);

/// The root of a [`Shape`], to match on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeNode {
    /// The shape of the input at this position.
    Input(usize),
    /// The shape of the traced tensor with this id.
    Tensor(u64),
    /// Sizes or strides, one by one.
    List(Vec<Dim>),
    /// Anything else, such as `in0[1:]`.
    Other,
}

impl Shape {
    /// A list of sizes. One that comes out negative is an error.
    pub fn new(sizes: impl IntoIterator<Item = impl Into<Dim>>) -> Self {
        Self::list(sys::DX_KIND_LIST, sizes)
    }

    /// A list whose elements may be negative.
    pub fn strides(strides: impl IntoIterator<Item = impl Into<Dim>>) -> Self {
        Self::list(sys::DX_KIND_STRIDES, strides)
    }

    fn list(kind: sys::Kind, elements: impl IntoIterator<Item = impl Into<Dim>>) -> Self {
        let elements: Vec<Tree> = elements.into_iter().map(|element| element.into().0).collect();
        Self(Tree::operator(kind, false, elements.into_iter()))
    }

    /// The shape of an input: `in0`.
    pub fn input(index: usize) -> Self {
        Self(Tree::Leaf(sys::DX_KIND_INPUT, index as i64))
    }

    /// The shape of a traced tensor that is not mapped to an input yet: `tensor(7)`.
    pub fn tensor(id: u64) -> Self {
        Self(Tree::Leaf(sys::DX_KIND_TENSOR, id as i64))
    }

    pub(crate) fn elements(&self) -> Option<&[Tree]> {
        matches!(self.0.kind(), sys::DX_KIND_LIST | sys::DX_KIND_STRIDES).then(|| self.0.operands())
    }

    /// Its elements, if it is a list as it stands. [`Scope::dims`](crate::Scope::dims) also knows
    /// the ranks of inputs.
    pub fn dims(&self) -> Option<Vec<Dim>> {
        Some(self.elements()?.iter().cloned().map(Dim::whole).collect())
    }

    /// Its root, with the elements.
    pub fn node(&self) -> ShapeNode {
        match self.0 {
            Tree::Leaf(sys::DX_KIND_INPUT, index) => ShapeNode::Input(index as usize),
            Tree::Leaf(_, id) => ShapeNode::Tensor(id as u64),
            Tree::Node(_) => self.dims().map_or(ShapeNode::Other, ShapeNode::List),
        }
    }

    /// The size of an axis; a negative one counts from the end. Of a list, this is the element.
    pub fn dim(&self, axis: i64) -> Dim {
        match self.elements().and_then(|elements| at_axis(elements, axis)) {
            Some(element) => Dim::whole(element.clone()),
            None => Dim(Tree::binary(sys::DX_KIND_DIM, self.0.clone(), Tree::constant(axis))),
        }
    }

    /// The number of axes.
    pub fn rank(&self) -> Dim {
        Dim(Tree::unary(sys::DX_KIND_RANK, self.0.clone()))
    }

    /// The number of elements: 0 if any size is 0, however large the others are.
    pub fn numel(&self) -> Dim {
        Dim(Tree::unary(sys::DX_KIND_NUMEL, self.0.clone()))
    }

    /// The condition that the ranks and all the sizes are equal.
    pub fn equals(&self, other: &Self) -> Condition {
        Condition(Tree::binary(sys::DX_KIND_LIST_EQ, self.0.clone(), other.0.clone()))
    }

    /// Some of the axes, as Python slices a list. The rank need not be known.
    pub fn slice(&self, axes: impl Into<Slice>) -> Result<Self> {
        let [start, stop, step] = axes.into().to_c();
        let mut bridge = Bridge::new();
        let list = bridge.send(self);
        let result = sys::dx_list_slice(bridge.session.context(), list, start, stop, step);
        bridge.receive(result)
    }

    /// The axes of each part in turn. Their ranks need not be known.
    pub fn join(parts: &[Self]) -> Result<Self> {
        let mut bridge = Bridge::new();
        let parts = bridge.send_all(parts);
        let result = sys::list_join(bridge.session.context(), &parts);
        bridge.receive(result)
    }
}

/// The item at an axis, where a negative one counts from the end.
#[inline]
pub(crate) fn at_axis<T>(items: &[T], axis: i64) -> Option<&T> {
    let index = if axis < 0 { axis + items.len() as i64 } else { axis };
    items.get(usize::try_from(index).ok()?)
}

impl<T: Into<Dim>> FromIterator<T> for Shape {
    fn from_iter<I: IntoIterator<Item = T>>(sizes: I) -> Self {
        Self::new(sizes)
    }
}

impl<T: Into<Dim>, const RANK: usize> From<[T; RANK]> for Shape {
    fn from(sizes: [T; RANK]) -> Self {
        Self::new(sizes)
    }
}

impl<T: Into<Dim>> From<Vec<T>> for Shape {
    fn from(sizes: Vec<T>) -> Self {
        Self::new(sizes)
    }
}

impl<T: Clone + Into<Dim>> From<&[T]> for Shape {
    fn from(sizes: &[T]) -> Self {
        Self::new(sizes.iter().cloned())
    }
}
