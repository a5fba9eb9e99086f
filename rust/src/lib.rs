//! Symbolic tensor shapes: evaluate, simplify, prove and compile them.
//!
//! ```
//! use dimexpr::{Dim, Program, Scope};
//!
//! let half = Dim::input(0, 0) * Dim::input(0, 1) / 2;
//! assert_eq!(half.eval(&[&[3, 4]])?, 6);
//!
//! let n = Dim::symbol("n");
//! assert_eq!(Scope::new().simplify(&(&n / 4 / 2))?.to_string(), "n // 8");
//!
//! let program = Program::compile("in0.d0 * in0.d1 // 2")?;
//! let mut work = program.work();
//! assert_eq!(program.run(&[&[3, 4]], &[], &mut work)?.size(0)?, 6);
//! # Ok::<(), dimexpr::Error>(())
//! ```
//!
//! | Type | Is |
//! | --- | --- |
//! | [`Dim`], [`Condition`], [`Shape`] | an expression, as a plain value that needs no context |
//! | [`Scope`] | what is known about a graph; it simplifies, proves, traces, plans and compiles |
//! | [`Program`] | a compiled scope, which computes all its outputs without allocating |
//! | [`Layout`], [`Extent`], [`Point`], [`Region`] | concrete sizes, strides and labels |
//! | [`Error`] | why a call failed; bad input never panics |
//!
//! The feature `serde` stores expressions and labelled layouts as their text.

mod bridge;
mod condition;
mod dim;
mod error;
mod eval;
mod expression;
mod labels;
mod layout;
mod operators;
mod program;
mod scope;
#[cfg(feature = "serde")]
mod serde;
mod shape;
mod slice;
#[allow(unsafe_code)]
mod sys;
mod tree;

pub use condition::{Comparison, Condition, ConditionNode};
pub use dim::{BinaryOp, Dim, DimNode, UnaryOp};
pub use error::{Error, ErrorKind, Result, Span};
pub use expression::{Expr, Expression, Type};
pub use labels::{Extent, Point, Region};
pub use layout::{Layout, Positions, Rule};
pub use program::{Outputs, PartialOutput, Port, Program, Work};
pub use scope::{
    Bounds, Branch, Buffer, Direction, Guard, GuardKind, Peak, Plan, PlanOptions, Proof, Scope,
    SizeRule, Witness,
};
pub use shape::{Shape, ShapeNode};
pub use slice::Slice;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
#[doc = include_str!("../../README.md")]
struct Manual;
