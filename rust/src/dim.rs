//! A size, or any other integer, as an expression.

use crate::error::mirrored_enum;
use crate::sys::{self, Kind};
use crate::tree::Tree;
use crate::{Comparison, Condition, Shape};

/// An integer that depends on symbols and on the shapes of inputs.
///
/// It is an immutable, shared tree, so a clone is cheap. Operators build it as written, and
/// equality is of that structure: `h * w` is not `w * h` until [`Scope::canonical`] makes it so.
/// Nothing fails while it is built. A zero divisor or an overflow is an error when it is evaluated.
///
/// As in Python, `/` rounds down and `%` has the sign of its divisor.
///
/// ```
/// use dimexpr::Dim;
///
/// let padded = (Dim::input(0, 1) + 2 * 3 - 7) / 2 + 1;
/// assert_eq!(padded.to_string(), "(in0.d1 + 6 - 7) // 2 + 1");
/// assert_eq!(padded.eval(&[&[8, 224]])?, 112);
/// # Ok::<(), dimexpr::Error>(())
/// ```
///
/// [`Scope::canonical`]: crate::Scope::canonical
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Dim(pub(crate) Tree);

mirrored_enum! {
    /// An operator on one integer.
    #[non_exhaustive]
    pub enum UnaryOp: Kind {
        /// `-a`
        Neg = DX_KIND_NEG,
        /// [`Dim::abs`]
        Abs = DX_KIND_ABS,
        /// [`Dim::isqrt`]
        Isqrt = DX_KIND_ISQRT,
        /// [`Dim::floor_log2`]
        FloorLog2 = DX_KIND_FLOOR_LOG2,
        /// [`Dim::ceil_log2`]
        CeilLog2 = DX_KIND_CEIL_LOG2,
        /// [`Dim::next_power_of_two`]
        NextPowerOfTwo = DX_KIND_NEXT_POWER_OF_2,
    }
}

mirrored_enum! {
    /// An operator on two integers.
    #[non_exhaustive]
    pub enum BinaryOp: Kind {
        /// `a + b`
        Add = DX_KIND_ADD,
        /// `a - b`
        Sub = DX_KIND_SUB,
        /// `a * b`
        Mul = DX_KIND_MUL,
        /// `a / b`, rounded down.
        FloorDiv = DX_KIND_FLOORDIV,
        /// `a % b`, with the sign of `b`.
        Mod = DX_KIND_MOD,
        /// [`Dim::div_ceil`]
        CeilDiv = DX_KIND_CEILDIV,
        /// [`Dim::div_exact`]
        ExactDiv = DX_KIND_EXACTDIV,
        /// [`Dim::align`]
        Align = DX_KIND_ALIGN,
        /// [`Dim::pow`]
        Pow = DX_KIND_POW,
        /// [`Dim::min`]
        Min = DX_KIND_MIN,
        /// [`Dim::max`]
        Max = DX_KIND_MAX,
        /// `a << b`
        ShiftLeft = DX_KIND_SHIFT_LEFT,
        /// `a >> b`
        ShiftRight = DX_KIND_SHIFT_RIGHT,
        /// `a & b`
        BitAnd = DX_KIND_BIT_AND,
        /// `a | b`
        BitOr = DX_KIND_BIT_OR,
        /// `a ^ b`
        BitXor = DX_KIND_BIT_XOR,
        /// [`Dim::gcd`]
        Gcd = DX_KIND_GCD,
        /// [`Dim::lcm`]
        Lcm = DX_KIND_LCM,
    }
}

/// The root of a [`Dim`], to match on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DimNode<'a> {
    /// A plain integer.
    Constant(i64),
    /// A named size.
    Symbol(&'a str),
    /// An axis of an input.
    Input {
        /// The input's position.
        index: usize,
        /// A negative one counts from the end.
        axis: i64,
    },
    /// An axis of a traced tensor.
    Tensor {
        /// The tensor's id.
        id: u64,
        /// A negative one counts from the end.
        axis: i64,
    },
    /// [`Shape::rank`]
    Rank(Shape),
    /// [`Shape::numel`]
    Numel(Shape),
    /// An operator and its operand.
    Unary(UnaryOp, Dim),
    /// An operator and its operands.
    Binary(BinaryOp, Dim, Dim),
    /// The first size if the condition holds, and otherwise the second.
    Select(Condition, Dim, Dim),
    /// Anything else, such as `floor(n * 0.7)`. [`Scope::lower`](crate::Scope::lower) leaves none.
    Other,
}

macro_rules! methods {
    (unary: $($(#[$doc:meta])* $name:ident = $operator:ident;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(&self) -> Self {
            Self::unary(UnaryOp::$operator, self)
        }
    )*};
    (binary: $($(#[$doc:meta])* $name:ident($other:ident) = $operator:ident;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(&self, $other: impl Into<Self>) -> Self {
            Self::binary(BinaryOp::$operator, self, $other)
        }
    )*};
    (comparing: $($(#[$doc:meta])* $name:ident = $comparison:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, other: impl Into<Self>) -> Condition {
            Condition::compare(Comparison::$comparison, self, other)
        }
    )*};
}

impl Dim {
    /// A plain integer. `From` does the same for the other integer types.
    #[inline]
    pub fn constant(value: i64) -> Self {
        Self(Tree::constant(value))
    }

    /// A named size. A scope takes it to be 0 or more, unless it is declared signed there.
    pub fn symbol(name: impl AsRef<str>) -> Self {
        Self(Tree::symbol(name.as_ref().into()))
    }

    /// An axis of an input. To count from the end, see [`Shape::dim`].
    pub fn input(index: usize, axis: usize) -> Self {
        Shape::input(index).dim(axis.try_into().unwrap_or(i64::MAX))
    }

    /// An axis of a traced tensor that is not mapped to an input yet: see [`Dim::map_tensors`].
    pub fn tensor(id: u64, axis: usize) -> Self {
        Shape::tensor(id).dim(axis.try_into().unwrap_or(i64::MAX))
    }

    /// `?`: the size that a reshape solves for, or any size in an input's signature. Only a shape
    /// can hold one.
    pub fn hole() -> Self {
        Self(Tree::Leaf(sys::DX_KIND_HOLE, 0))
    }

    /// The node [`DimNode::Unary`].
    pub fn unary(operator: UnaryOp, a: impl Into<Self>) -> Self {
        Self(Tree::unary(operator.to_c(), a.into().0))
    }

    /// The node [`DimNode::Binary`].
    #[inline]
    pub fn binary(operator: BinaryOp, a: impl Into<Self>, b: impl Into<Self>) -> Self {
        Self(Tree::binary(operator.to_c(), a.into().0, b.into().0))
    }

    /// A number from text. As in the language, a fraction or float must come out whole.
    pub(crate) fn whole(number: Tree) -> Self {
        Self(if number.is_inexact() { Tree::unary(sys::DX_KIND_WHOLE, number) } else { number })
    }

    /// Its value, if it is a plain integer as it stands. Simplify `2 + 3` first.
    pub fn as_constant(&self) -> Option<i64> {
        if let Tree::Leaf(sys::DX_KIND_CONSTANT, value) = self.0 { Some(value) } else { None }
    }

    /// Its root, with the operands.
    pub fn node(&self) -> DimNode<'_> {
        let (kind, operands) = (self.0.kind(), self.0.operands());
        let dim = |tree: &Tree| Self(tree.clone());

        if let Some(value) = self.as_constant() {
            return DimNode::Constant(value);
        }
        match (kind, operands) {
            _ if operands.iter().any(Tree::is_inexact) => DimNode::Other,
            (sys::DX_KIND_DIM, &[Tree::Leaf(sys::DX_KIND_INPUT, index), Tree::Leaf(_, axis)]) => {
                DimNode::Input { index: index as usize, axis }
            }
            (sys::DX_KIND_DIM, &[Tree::Leaf(sys::DX_KIND_TENSOR, id), Tree::Leaf(_, axis)]) => {
                DimNode::Tensor { id: id as u64, axis }
            }
            (sys::DX_KIND_RANK, [shape]) => DimNode::Rank(Shape(shape.clone())),
            (sys::DX_KIND_NUMEL, [shape]) => DimNode::Numel(Shape(shape.clone())),
            (sys::DX_KIND_SELECT, [test, a, b]) => {
                DimNode::Select(Condition(test.clone()), dim(a), dim(b))
            }
            (_, [a]) => {
                UnaryOp::from_c(kind).map_or(DimNode::Other, |op| DimNode::Unary(op, dim(a)))
            }
            (_, [a, b]) => BinaryOp::from_c(kind)
                .map_or(DimNode::Other, |op| DimNode::Binary(op, dim(a), dim(b))),
            _ => self.0.name().map_or(DimNode::Other, DimNode::Symbol),
        }
    }

    methods! {
        unary:
        /// The magnitude.
        abs = Abs;
        /// The square root, rounded down. It must not be negative.
        isqrt = Isqrt;
        /// The logarithm to base 2, rounded down. It must be positive.
        floor_log2 = FloorLog2;
        /// The logarithm to base 2, rounded up. It must be positive.
        ceil_log2 = CeilLog2;
        /// The least power of 2 that is at least this; as in Triton, 0 if this is not positive.
        next_power_of_two = NextPowerOfTwo;
    }

    methods! {
        binary:
        /// The lesser of the two.
        min(other) = Min;
        /// The greater of the two.
        max(other) = Max;
        /// The quotient, rounded up.
        div_ceil(divisor) = CeilDiv;
        /// The quotient, where a remainder is an error.
        div_exact(divisor) = ExactDiv;
        /// This, rounded up to a multiple of a positive number.
        align(multiple) = Align;
        /// This to a power that is not negative.
        pow(exponent) = Pow;
        /// The greatest common divisor, which is never negative.
        gcd(other) = Gcd;
        /// The least common multiple, which is never negative.
        lcm(other) = Lcm;
    }

    methods! {
        comparing:
        /// The condition `self == other`.
        equals = Eq;
        /// The condition `self != other`.
        not_equals = Ne;
        /// The condition `self < other`.
        lt = Lt;
        /// The condition `self <= other`.
        le = Le;
        /// The condition `self > other`.
        gt = Gt;
        /// The condition `self >= other`.
        ge = Ge;
    }

    /// The condition `self % divisor == 0`.
    pub fn is_multiple_of(&self, divisor: impl Into<Self>) -> Condition {
        (self % divisor).equals(0)
    }
}

/// The constant 0.
impl Default for Dim {
    fn default() -> Self {
        Self::constant(0)
    }
}

impl From<i64> for Dim {
    #[inline]
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl From<i32> for Dim {
    #[inline]
    fn from(value: i32) -> Self {
        Self::constant(value.into())
    }
}

impl From<u32> for Dim {
    #[inline]
    fn from(value: u32) -> Self {
        Self::constant(value.into())
    }
}

/// A value past `i64::MAX` becomes arithmetic that overflows when it is evaluated.
impl From<u64> for Dim {
    #[inline]
    fn from(value: u64) -> Self {
        i64::try_from(value).map_or_else(
            |_| Self::constant((value / 2) as i64) * 2 + (value % 2) as i64,
            Self::constant,
        )
    }
}

/// As for `u64`.
impl From<usize> for Dim {
    #[inline]
    fn from(value: usize) -> Self {
        Self::from(value as u64)
    }
}
