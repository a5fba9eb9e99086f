//! What sizes, conditions and shapes have in common.

use std::fmt;
use std::str::FromStr;

use crate::bridge::Bridge;
use crate::error::{Error, ErrorKind, Result, mirrored_enum};
use crate::sys::{self, Kind, Text};
use crate::tree::Tree;
use crate::{Condition, Dim, Shape};

mirrored_enum! {
    /// What an expression or a program's output is.
    pub enum Type: sys::Type {
        /// An integer.
        Dim = DX_TYPE_INTEGER,
        /// True or false.
        Condition = DX_TYPE_CONDITION,
        /// A list of integers.
        Shape = DX_TYPE_LIST,
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dim => "an integer",
            Self::Condition => "a condition",
            Self::Shape => "a shape",
        })
    }
}

/// An expression of any type, such as one of a scope's outputs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Expr {
    /// An integer.
    Dim(Dim),
    /// True or false.
    Condition(Condition),
    /// A list of integers.
    Shape(Shape),
}

/// A [`Dim`], a [`Condition`], a [`Shape`] or an [`Expr`]. No other type can be one.
pub trait Expression: Sealed {}

pub trait Sealed: Sized {
    fn tree(&self) -> &Tree;
    fn from_expr(e: Expr) -> Result<Self>;
}

impl Expr {
    pub(crate) fn new(tree: Tree, value_type: sys::Type) -> Self {
        match value_type {
            sys::DX_TYPE_CONDITION => Self::Condition(Condition(tree)),
            sys::DX_TYPE_LIST => Self::Shape(Shape(tree)),
            _ => Self::Dim(Dim::whole(tree)),
        }
    }

    /// Which variant it is.
    pub fn value_type(&self) -> Type {
        match self {
            Self::Dim(_) => Type::Dim,
            Self::Condition(_) => Type::Condition,
            Self::Shape(_) => Type::Shape,
        }
    }
}

impl Sealed for Expr {
    fn tree(&self) -> &Tree {
        let (Self::Dim(Dim(tree)) | Self::Condition(Condition(tree)) | Self::Shape(Shape(tree))) =
            self;
        tree
    }

    fn from_expr(e: Expr) -> Result<Self> {
        Ok(e)
    }
}

fn refuse_type(wanted: Type, found: &Expr) -> Error {
    let its_type = found.value_type();
    Error::new(ErrorKind::Type, format_args!("expected {wanted}, but found {its_type}: `{found}`"))
}

macro_rules! variants_of_expr {
    ($($type:ident),*) => {$(
        impl Sealed for $type {
            fn tree(&self) -> &Tree {
                &self.0
            }

            fn from_expr(e: Expr) -> Result<Self> {
                match e {
                    Expr::$type(typed) => Ok(typed),
                    other => Err(refuse_type(Type::$type, &other)),
                }
            }
        }

        impl TryFrom<Expr> for $type {
            type Error = Error;

            fn try_from(e: Expr) -> Result<Self> {
                Self::from_expr(e)
            }
        }

        impl From<&$type> for $type {
            #[inline]
            fn from(e: &$type) -> Self {
                e.clone()
            }
        }
    )*};
}
variants_of_expr!(Dim, Condition, Shape);

impl<T: Into<Dim>> From<T> for Expr {
    fn from(size: T) -> Self {
        Self::Dim(size.into())
    }
}

macro_rules! into_expr {
    ($($type:ident),*) => {$(
        impl From<$type> for Expr {
            fn from(e: $type) -> Self {
                Self::$type(e)
            }
        }

        impl From<&$type> for Expr {
            fn from(e: &$type) -> Self {
                Self::$type(e.clone())
            }
        }
    )*};
}
into_expr!(Condition, Shape);

/// Text that parses back to the same tree, and is no longer than the shared graph warrants.
pub(crate) fn print(e: &impl Expression) -> Result<String> {
    let mut bridge = Bridge::new();
    let handle = bridge.send(e);
    let print = if e.tree().can_be_unfolded() { sys::print } else { sys::print_shared };
    let text = print(bridge.session.context(), handle);
    bridge.check().map(|()| text)
}

fn leaves(e: &impl Expression, kind: Kind) -> Result<Vec<Expr>> {
    let mut bridge = Bridge::new();
    let handle = bridge.send(e);
    let found = sys::find(bridge.session.context(), handle, kind);
    bridge.receive_all(&found)
}

pub(crate) fn symbols(e: &impl Expression) -> Result<Vec<String>> {
    let found = leaves(e, sys::DX_KIND_SYMBOL)?;
    Ok(found.iter().filter_map(|symbol| symbol.tree().name()).map(String::from).collect())
}

fn ids(e: &impl Expression, kind: Kind) -> Result<Vec<u64>> {
    let id_of =
        |leaf: &Expr| if let Tree::Leaf(_, id) = leaf.tree() { Some(*id as u64) } else { None };
    Ok(leaves(e, kind)?.iter().filter_map(id_of).collect())
}

fn substitute<T: Expression, U: Expression>(e: &T, pairs: &[(U, U)]) -> Result<T> {
    let mut bridge = Bridge::new();
    let handle = bridge.send(e);
    let pairs: Vec<_> =
        pairs.iter().map(|(from, to)| (bridge.send(from), bridge.send(to))).collect();
    let result = sys::substitute(bridge.session.context(), handle, &pairs);
    bridge.receive(result)
}

macro_rules! expressions {
    ($($type:ident),*) => {$(
        impl Expression for $type {}

        impl $type {
            /// The names of its symbols, as first written.
            pub fn symbols(&self) -> Result<Vec<String>> {
                symbols(self)
            }

            /// The indices of the inputs that it reads, as first written.
            pub fn inputs(&self) -> Result<Vec<usize>> {
                Ok(ids(self, sys::DX_KIND_INPUT)?.into_iter().map(|index| index as usize).collect())
            }

            /// The ids of the traced tensors that it reads, as first written.
            pub fn tensors(&self) -> Result<Vec<u64>> {
                ids(self, sys::DX_KIND_TENSOR)
            }

            /// Replaces the first of each pair by the second, all at once: a symbol or an axis by
            /// a size, say, or an input by a shape.
            pub fn substitute<T: Expression>(&self, pairs: &[(T, T)]) -> Result<Self> {
                substitute(self, pairs)
            }

            /// Makes tensor `ids[i]` input `i`. The error names a tensor that `ids` lacks.
            pub fn map_tensors(&self, ids: &[u64]) -> Result<Self> {
                let mut scope = crate::Scope::new();
                scope.map_inputs(ids)?;
                scope.mapped(self)
            }
        }

        /// Writes it in the language, with `let` lines if it is large or deep. One that is past a
        /// limit or malformed, as a symbol with no name is, shows the reason in angle brackets.
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&print(self).unwrap_or_else(|error| format!("<{error}>")))
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        /// Reads the language, where `//` rounds down and `/` is exact. Text with facts or guards
        /// is refused, as they would be lost: give it to [`Scope::parse`](crate::Scope::parse).
        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let mut bridge = Bridge::new();
                let handle = sys::dx_parse_alone(bridge.session.context(), Text::new(text));
                bridge.receive(handle)
            }
        }
    )*};
}
expressions!(Dim, Condition, Shape, Expr);
