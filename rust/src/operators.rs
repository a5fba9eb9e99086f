//! Rust's operators on expressions, owned or borrowed.

use std::iter::{Product, Sum};
use std::{mem, ops};

use crate::sys;
use crate::tree::Tree;
use crate::{BinaryOp, Condition, Dim, UnaryOp};

macro_rules! binary_operators {
    ($(
        $type:ident: $trait:ident::$method:ident, $assign:ident::$assign_method:ident = $kind:expr;
    )*) => {$(
        impl<T: Into<$type>> ops::$trait<T> for $type {
            type Output = $type;

            #[inline]
            fn $method(self, other: T) -> $type {
                $type(Tree::binary($kind, self.0, other.into().0))
            }
        }

        impl<T: Into<$type>> ops::$trait<T> for &$type {
            type Output = $type;

            #[inline]
            fn $method(self, other: T) -> $type {
                ops::$trait::$method(self.clone(), other)
            }
        }

        impl<T: Into<$type>> ops::$assign<T> for $type {
            #[inline]
            fn $assign_method(&mut self, other: T) {
                *self = ops::$trait::$method(mem::replace(self, $type(Tree::constant(0))), other);
            }
        }
    )*};
}

macro_rules! integers_on_the_left {
    ($trait:ident::$method:ident: $($integer:ty),*) => {$(
        impl ops::$trait<Dim> for $integer {
            type Output = Dim;

            #[inline]
            fn $method(self, other: Dim) -> Dim {
                ops::$trait::$method(Dim::from(self), other)
            }
        }

        impl ops::$trait<&Dim> for $integer {
            type Output = Dim;

            #[inline]
            fn $method(self, other: &Dim) -> Dim {
                ops::$trait::$method(Dim::from(self), other)
            }
        }
    )*};
}

macro_rules! arithmetic {
    ($($trait:ident::$method:ident, $assign:ident::$assign_method:ident = $operator:ident;)*) => {$(
        binary_operators! {
            Dim: $trait::$method, $assign::$assign_method = BinaryOp::$operator.to_c();
        }
        integers_on_the_left!($trait::$method: i32, i64, u32, u64, usize);
    )*};
}

arithmetic! {
    Add::add, AddAssign::add_assign = Add;
    Sub::sub, SubAssign::sub_assign = Sub;
    Mul::mul, MulAssign::mul_assign = Mul;
    Div::div, DivAssign::div_assign = FloorDiv;
    Rem::rem, RemAssign::rem_assign = Mod;
    Shl::shl, ShlAssign::shl_assign = ShiftLeft;
    Shr::shr, ShrAssign::shr_assign = ShiftRight;
    BitAnd::bitand, BitAndAssign::bitand_assign = BitAnd;
    BitOr::bitor, BitOrAssign::bitor_assign = BitOr;
    BitXor::bitxor, BitXorAssign::bitxor_assign = BitXor;
}

binary_operators! {
    Condition: BitAnd::bitand, BitAndAssign::bitand_assign = sys::DX_KIND_AND;
    Condition: BitOr::bitor, BitOrAssign::bitor_assign = sys::DX_KIND_OR;
    Condition: BitXor::bitxor, BitXorAssign::bitxor_assign = sys::DX_KIND_DIFFERENT_TRUTH;
}

macro_rules! unary_operators {
    ($($type:ident: $trait:ident::$method:ident = $kind:expr;)*) => {$(
        impl ops::$trait for $type {
            type Output = $type;

            fn $method(self) -> $type {
                $type(Tree::unary($kind, self.0))
            }
        }

        impl ops::$trait for &$type {
            type Output = $type;

            fn $method(self) -> $type {
                ops::$trait::$method(self.clone())
            }
        }
    )*};
}

unary_operators! {
    Dim: Neg::neg = UnaryOp::Neg.to_c();
    Condition: Not::not = sys::DX_KIND_NOT;
}

impl<T: Into<Dim>> Sum<T> for Dim {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.map(Into::into).reduce(|sum, term| sum + term).unwrap_or(Self::constant(0))
    }
}

impl<T: Into<Dim>> Product<T> for Dim {
    fn product<I: Iterator<Item = T>>(factors: I) -> Self {
        factors
            .map(Into::into)
            .reduce(|product, factor| product * factor)
            .unwrap_or(Self::constant(1))
    }
}
