//! A statement about sizes, as an expression.

use crate::Dim;
use crate::error::mirrored_enum;
use crate::sys::{self, Kind};
use crate::tree::Tree;

/// Something that is true or false of sizes, such as `n % 8 == 0`.
///
/// [`Dim::lt`] and its kin make one, and `&`, `|`, `^` and `!` combine them. Like a [`Dim`] it is a
/// shared tree. An operand that settles `&` or `|` hides an arithmetic error in the other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Condition(pub(crate) Tree);

mirrored_enum! {
    /// How two integers are compared.
    pub enum Comparison: Kind {
        /// `a == b`
        Eq = DX_KIND_EQ,
        /// `a != b`
        Ne = DX_KIND_NE,
        /// `a < b`
        Lt = DX_KIND_LT,
        /// `a <= b`
        Le = DX_KIND_LE,
        /// `a > b`
        Gt = DX_KIND_GT,
        /// `a >= b`
        Ge = DX_KIND_GE,
    }
}

/// The root of a [`Condition`], to match on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConditionNode {
    /// `true` or `false`.
    Constant(bool),
    /// A comparison and its sides.
    Compare(Comparison, Dim, Dim),
    /// `a & b`
    And(Condition, Condition),
    /// `a | b`
    Or(Condition, Condition),
    /// `a ^ b`
    Xor(Condition, Condition),
    /// `!a`
    Not(Condition),
    /// The second if the first holds, and otherwise the third.
    Select(Condition, Condition, Condition),
    /// Anything else, such as `in0 == in1`. [`Scope::lower`](crate::Scope::lower) leaves none.
    Other,
}

impl Condition {
    /// The node [`ConditionNode::Compare`].
    pub fn compare(comparison: Comparison, a: impl Into<Dim>, b: impl Into<Dim>) -> Self {
        Self(Tree::binary(comparison.to_c(), a.into().0, b.into().0))
    }

    /// `a` where this holds, and `b` elsewhere. Only the one that is taken can fail.
    pub fn select(&self, a: impl Into<Dim>, b: impl Into<Dim>) -> Dim {
        let operands = [self.0.clone(), a.into().0, b.into().0];
        Dim(Tree::operator(sys::DX_KIND_SELECT, false, operands.into_iter()))
    }

    /// Its value, if it is plainly `true` or `false`.
    pub fn as_constant(&self) -> Option<bool> {
        if let Tree::Leaf(_, value) = self.0 { Some(value != 0) } else { None }
    }

    /// Its root, with the operands.
    pub fn node(&self) -> ConditionNode {
        let part = |tree: &Tree| Self(tree.clone());

        match (self.0.kind(), self.0.operands()) {
            (sys::DX_KIND_AND, [a, b]) => ConditionNode::And(part(a), part(b)),
            (sys::DX_KIND_OR, [a, b]) => ConditionNode::Or(part(a), part(b)),
            (sys::DX_KIND_DIFFERENT_TRUTH, [a, b]) => ConditionNode::Xor(part(a), part(b)),
            (sys::DX_KIND_NOT, [a]) => ConditionNode::Not(part(a)),
            (sys::DX_KIND_SELECT, [test, a, b]) => {
                ConditionNode::Select(part(test), part(a), part(b))
            }
            (kind, [a, b]) if !a.is_inexact() && !b.is_inexact() => {
                match Comparison::from_c(kind) {
                    Some(comparison) => {
                        ConditionNode::Compare(comparison, Dim(a.clone()), Dim(b.clone()))
                    }
                    None => ConditionNode::Other,
                }
            }
            _ => self.as_constant().map_or(ConditionNode::Other, ConditionNode::Constant),
        }
    }
}

impl From<bool> for Condition {
    fn from(value: bool) -> Self {
        Self(Tree::Leaf(sys::DX_KIND_BOOLEAN, value.into()))
    }
}
