//! Simplifying, bounding and proving. Every answer holds wherever the scope's facts do and the
//! expression has a value.

use super::Scope;
use crate::error::{Error, ErrorKind, Result, to_size, to_word, to_words};
use crate::eval::constant_of;
use crate::expression::Sealed;
use crate::sys::{self, Dims, Handle};
use crate::{Condition, Dim, Expr, Expression, Shape};

/// Inclusive bounds, where `None` is no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// No value is less.
    pub low: Option<i64>,
    /// No value is greater.
    pub high: Option<i64>,
}

impl From<sys::Range> for Bounds {
    fn from(range: sys::Range) -> Self {
        Self { low: range.has_low.then_some(range.low), high: range.has_high.then_some(range.high) }
    }
}

/// What [`Scope::prove`] finds of a condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// It always holds.
    True,
    /// It never holds.
    False,
    /// It depends on the sizes.
    Depends {
        /// Sizes at which it holds.
        true_at: Witness,
        /// Sizes at which it does not.
        false_at: Witness,
    },
    /// The budget ran out, or the question is too hard.
    Unknown,
}

/// Values that fit a scope, checked by evaluation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// Of symbols, and of single axes.
    pub sizes: Vec<(Dim, i64)>,
    /// Of whole inputs and tensors.
    pub shapes: Vec<(Shape, Vec<i64>)>,
}

impl Scope {
    /// The smallest spelling found. The scope keeps the symbols of `e`, and the checks of rank and
    /// sign that it needs, so a program of the result refuses what one of `e` would.
    ///
    /// The result never has another value, though at huge sizes it may overflow where `e` does not.
    pub fn simplify<T: Expression>(&mut self, e: &T) -> Result<T> {
        self.rewrite(e, sys::dx_simplify)
    }

    /// A form that is the same for most spellings of one value, as for `h * w` and `w * h`, to
    /// compare or to key a table. Facts do not change it, though bindings and ranks do.
    ///
    /// It need not be short, and may overflow where `e` does not: evaluate `e`.
    pub fn canonical<T: Expression>(&mut self, e: &T) -> Result<T> {
        self.rewrite(e, sys::dx_canonical)
    }

    /// `e` in plain integer operators, for a host that walks it into an IR of its own. No node of
    /// the result is `Other`. Its operators are `Neg`, `Abs`, and those from `Add` to `Max` in
    /// [`BinaryOp`](crate::BinaryOp). What needs others, as `isqrt(n)` does, is an error.
    pub fn lower<T: Expression>(&mut self, e: &T) -> Result<T> {
        self.rewrite(e, sys::dx_lower)
    }

    /// The simplified sizes of a shape whose rank the scope knows.
    pub fn dims(&mut self, shape: &Shape) -> Result<Vec<Dim>> {
        self.simplify(shape)?.dims().ok_or_else(|| {
            Error::new(ErrorKind::Rank, format_args!("the rank of `{shape}` is not known"))
        })
    }

    /// What a program would check for each of the [guards](Self::guards): `true` if the others
    /// imply it, and otherwise its condition, simplified.
    pub fn simplify_guards(&mut self) -> Result<Vec<Condition>> {
        let conditions = sys::simplify_guards(self.raw());
        self.bridge.receive_all(&conditions)
    }

    /// The value of `e`, as a constant or a list of constants, without compiling. It is an error if
    /// the inputs and symbols break a guard or a signature.
    pub fn evaluate<T: Expression>(
        &mut self,
        e: &T,
        inputs: &[&[usize]],
        symbols: &[(&str, i64)],
    ) -> Result<T> {
        let inputs: Vec<_> = inputs.iter().map(|shape| to_words(shape)).collect::<Result<_>>()?;
        let e = self.bridge.send(e);
        let cx = self.bridge.session.context();
        let mut pairs = Vec::new();

        for (index, shape) in inputs.iter().enumerate() {
            pairs.push((sys::dx_input(cx, index), sys::dx_constant_list(cx, Dims::new(shape))));
        }
        for &(name, value) in symbols {
            pairs.push((sys::dx_symbol(cx, sys::Text::new(name)), sys::dx_constant(cx, value)));
        }
        self.make(|scope, _| sys::evaluate_at(scope, e, &pairs))
    }

    /// Bounds a size.
    pub fn bounds(&mut self, size: &Dim) -> Result<Bounds> {
        self.ask(size, |scope, size, _, range| sys::dx_bounds(scope, size, range)).map(Bounds::from)
    }

    /// The most bytes that a tensor of this shape can need, if a bound is found.
    pub fn most_bytes(&mut self, shape: &Shape, element_size: usize) -> Result<Option<usize>> {
        let element_size = to_word(element_size)?;
        let bytes = self.ask(shape, |scope, shape, _, bytes| {
            sys::dx_most_bytes(scope, shape, element_size, bytes)
        })?;
        (bytes != sys::DYNAMIC).then(|| to_size(bytes)).transpose()
    }

    /// Whether a condition is proved. It is the cheapest question; not proved is not false.
    pub fn proves(&mut self, condition: &Condition) -> Result<bool> {
        self.ask(condition, |scope, condition, _, proved| {
            sys::dx_prove_true(scope, condition, proved)
        })
    }

    /// True if a condition is proved, false if it is refuted, and otherwise `None`. As for a
    /// traced branch, it must also be proved to have a value: no divisor in it may be 0.
    pub fn truth(&mut self, condition: &Condition) -> Result<Option<bool>> {
        let truth = self.ask(condition, |scope, condition, _, truth| {
            sys::dx_prove_or_refute(scope, condition, truth)
        })?;
        Ok(matches!(truth, sys::DX_TRUE | sys::DX_FALSE).then_some(truth == sys::DX_TRUE))
    }

    /// Decides a condition, and where it depends on the sizes, finds some for each outcome.
    pub fn prove(&mut self, condition: &Condition) -> Result<Proof> {
        let (condition, mut proof) = (self.bridge.send(condition), sys::Proof::default());
        sys::dx_prove(self.raw(), condition, &mut proof);
        let (truth, [variables, true_at, false_at]) = (proof.truth, proof.points().map(Vec::from));

        self.bridge.check()?;
        Ok(match truth {
            sys::DX_TRUE => Proof::True,
            sys::DX_FALSE => Proof::False,
            sys::DX_DEPENDS => Proof::Depends {
                true_at: self.witness(&variables, &true_at)?,
                false_at: self.witness(&variables, &false_at)?,
            },
            _ => Proof::Unknown,
        })
    }

    fn witness(&mut self, variables: &[Handle], values: &[Handle]) -> Result<Witness> {
        let mut witness = Witness::default();

        for (&variable, &value) in variables.iter().zip(values) {
            let value: Expr = self.bridge.receive(value)?;
            match self.bridge.receive(variable)? {
                Expr::Shape(shape) => {
                    witness
                        .shapes
                        .push((shape, value.tree().operands().iter().map(constant_of).collect()));
                }
                size => witness.sizes.push((size.try_into()?, constant_of(value.tree()))),
            }
        }
        Ok(witness)
    }

    /// Sets the steps that one question may take before its answer is unknown: 1,000,000 at first.
    pub fn set_budget(&mut self, steps: u64) {
        sys::dx_set_budget(self.raw(), steps);
    }
}
