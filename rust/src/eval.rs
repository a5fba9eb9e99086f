//! Evaluating a tree without compiling it.
//!
//! The usual tree is walked here, and the C library computes each step. If the walk meets anything
//! else, such as a failure, a float or great depth, the library evaluates the whole tree. So it
//! alone says what hides a failure, and how each reads.

use crate::error::{Result, to_size, to_sizes, to_word};
use crate::expression::{Expression, symbols};
use crate::layout::count_elements;
use crate::shape::at_axis;
use crate::sys::{self, Kind};
use crate::tree::{Node, Payload, Tree};
use crate::{Condition, Dim, Scope, Shape};

struct Values<'a> {
    inputs: &'a [&'a [usize]],
    symbols: &'a [(&'a str, usize)],
}

#[inline]
fn compute(kind: Kind, a: i64, b: i64) -> Option<i64> {
    let mut result = 0;
    (sys::dx_compute_operator(kind, a, b, &mut result) == sys::DX_OK).then_some(result)
}

impl Values<'_> {
    #[inline]
    fn walk(&self, tree: &Tree) -> Option<i64> {
        match tree {
            Tree::Leaf(sys::DX_KIND_CONSTANT | sys::DX_KIND_BOOLEAN, value) => Some(*value),
            Tree::Leaf(..) => None,
            Tree::Node(node) => self.walk_node(node),
        }
    }

    fn walk_node(&self, node: &Node) -> Option<i64> {
        match &node.payload {
            Payload::Name(name) => self.symbol(name)?.try_into().ok(),
            Payload::Two(
                [Tree::Leaf(sys::DX_KIND_INPUT, index), Tree::Leaf(sys::DX_KIND_CONSTANT, axis)],
            ) => i64::try_from(*at_axis(self.inputs.get(*index as usize)?, *axis)?).ok(),
            Payload::Two([a, b]) => compute(node.kind, self.walk(a)?, self.walk(b)?),
            Payload::One([Tree::Leaf(sys::DX_KIND_INPUT, index)]) => {
                count(node.kind, self.inputs.get(*index as usize)?)
            }
            Payload::One([list]) if list.kind() == sys::DX_KIND_LIST => {
                let size_of = |element| usize::try_from(self.walk(element)?).ok();
                let sizes: Vec<_> = list.operands().iter().map(size_of).collect::<Option<_>>()?;
                count(node.kind, &sizes)
            }
            Payload::One([a]) => compute(node.kind, self.walk(a)?, 0),
            // Both branches are walked, since even one that is not taken needs its axes to exist.
            Payload::Many(operands) => match (node.kind, &**operands) {
                (sys::DX_KIND_SELECT, [test, a, b]) => {
                    let (test, a, b) = (self.walk(test)?, self.walk(a)?, self.walk(b)?);
                    Some(if test != 0 { a } else { b })
                }
                _ => None,
            },
        }
    }

    fn symbol(&self, name: &str) -> Option<usize> {
        self.symbols.iter().find(|(given, _)| *given == name).map(|&(_, value)| value)
    }

    #[inline]
    fn of_scalar(&self, e: &impl Expression) -> Result<i64> {
        match e.tree().can_be_unfolded().then(|| self.walk(e.tree())).flatten() {
            Some(value) => Ok(value),
            None => Ok(constant_of(self.ask_library(e)?.tree())),
        }
    }

    fn of_list(&self, shape: &Shape) -> Result<Vec<i64>> {
        let is_fit = |&value: &i64| value >= 0 || shape.0.kind() == sys::DX_KIND_STRIDES;
        let elements =
            shape.elements().filter(|all| shape.0.can_be_unfolded() && all.len() <= sys::MAX_RANK);

        match elements.and_then(|all| all.iter().map(|e| self.walk(e).filter(is_fit)).collect()) {
            Some(values) => Ok(values),
            None => Ok(self.ask_library(shape)?.0.operands().iter().map(constant_of).collect()),
        }
    }

    #[cold]
    fn ask_library<T: Expression>(&self, e: &T) -> Result<T> {
        let names = symbols(e)?;
        let used = names.iter().filter_map(|name| Some((&**name, self.symbol(name)?)));
        let used: Vec<_> =
            used.map(|(name, size)| Ok((name, to_word(size)?))).collect::<Result<_>>()?;
        Scope::new().evaluate(e, self.inputs, &used)
    }
}

/// The rank or the element count of a shape.
fn count(kind: Kind, shape: &[usize]) -> Option<i64> {
    match kind {
        sys::DX_KIND_RANK if shape.len() <= sys::MAX_RANK => shape.len().try_into().ok(),
        sys::DX_KIND_NUMEL => count_elements(shape).ok()?.try_into().ok(),
        _ => None,
    }
}

pub(crate) fn constant_of(value: &Tree) -> i64 {
    let Tree::Leaf(_, value) = value else {
        unreachable!("the library gives a value as constants")
    };
    *value
}

impl Dim {
    /// Its value for the shapes of some inputs, as a size: a negative one is an error.
    #[inline]
    pub fn eval(&self, inputs: &[&[usize]]) -> Result<usize> {
        self.eval_with(inputs, &[])
    }

    /// The same, with a size for each symbol. Of two with one name, the first counts.
    ///
    /// This knows no facts, and what a scope has simplified is right only where its facts hold.
    /// [`Scope::evaluate`] and a [`Program`](crate::Program) check them, and take signed symbols.
    #[inline]
    pub fn eval_with(&self, inputs: &[&[usize]], symbols: &[(&str, usize)]) -> Result<usize> {
        to_size(self.eval_signed(inputs, symbols)?)
    }

    /// [`eval_with`](Self::eval_with), for a result that may be negative.
    #[inline]
    pub fn eval_signed(&self, inputs: &[&[usize]], symbols: &[(&str, usize)]) -> Result<i64> {
        Values { inputs, symbols }.of_scalar(self)
    }
}

impl Condition {
    /// Whether it holds for the shapes of some inputs.
    pub fn eval(&self, inputs: &[&[usize]]) -> Result<bool> {
        self.eval_with(inputs, &[])
    }

    /// The same, with a size for each symbol. See [`Dim::eval_with`].
    pub fn eval_with(&self, inputs: &[&[usize]], symbols: &[(&str, usize)]) -> Result<bool> {
        Ok(Values { inputs, symbols }.of_scalar(self)? != 0)
    }
}

impl Shape {
    /// Its sizes for the shapes of some inputs.
    pub fn eval(&self, inputs: &[&[usize]]) -> Result<Vec<usize>> {
        self.eval_with(inputs, &[])
    }

    /// The same, with a size for each symbol. See [`Dim::eval_with`].
    pub fn eval_with(&self, inputs: &[&[usize]], symbols: &[(&str, usize)]) -> Result<Vec<usize>> {
        to_sizes(&self.eval_signed(inputs, symbols)?)
    }

    /// [`eval_with`](Self::eval_with), for strides that may be negative.
    pub fn eval_signed(&self, inputs: &[&[usize]], symbols: &[(&str, usize)]) -> Result<Vec<i64>> {
        Values { inputs, symbols }.of_list(self)
    }
}
