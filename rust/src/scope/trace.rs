//! Tracing: computing with the sizes of tensors before it is known which are the graph's inputs,
//! and branching on them.

use super::Scope;
use crate::error::{Result, to_open_words};
use crate::sys::{self, Dims, Text};
use crate::{Condition, Dim, Expr, Expression, Shape};

/// Tracing.
impl Scope {
    /// Gives tensor `id` its rank and example sizes, and returns its shape. A size may be `None`.
    /// Examples only steer decisions: every size stays symbolic.
    pub fn trace_tensor(
        &mut self,
        id: u64,
        example: &[impl Copy + Into<Option<usize>>],
    ) -> Result<Shape> {
        let example = to_open_words(&Vec::from_iter(example.iter().map(|&size| size.into())))?;
        self.make(|scope, _| sys::dx_trace_tensor(scope, id, Dims::new(&example)))
    }

    /// Gives a symbol or an axis an example.
    pub fn set_example(&mut self, size: &Dim, value: i64) -> Result<()> {
        self.ask(size, |scope, size, _, ()| sys::dx_set_example(scope, size, value))
    }

    /// The value of a size on the examples. It records nothing.
    pub fn example(&mut self, size: &Dim) -> Result<i64> {
        self.ask(size, |scope, size, _, value| sys::dx_get_example(scope, size, value))
    }

    /// Decides which way traced code branches. Unless the condition is proved or refuted, the
    /// examples decide, and the outcome becomes a guard. Without examples it is
    /// [`ErrorKind::Undecided`](crate::ErrorKind::Undecided).
    pub fn decide(&mut self, condition: &Condition) -> Result<bool> {
        self.ask(condition, |scope, condition, origin, outcome| {
            sys::dx_decide(scope, condition, origin, outcome)
        })
    }

    /// Like [`decide`](Self::decide), but what is undecided is `fallback`, with no guard. So the
    /// branch that `fallback` picks must be right for any sizes.
    pub fn decide_or(&mut self, condition: &Condition, fallback: bool) -> Result<bool> {
        self.ask(condition, |scope, condition, origin, outcome| {
            sys::dx_decide_or(scope, condition, fallback, origin, outcome)
        })
    }

    /// Records a branch that the host has decided itself.
    pub fn add_decision(&mut self, condition: &Condition) -> Result<()> {
        self.ask(condition, |scope, condition, origin, ()| {
            sys::dx_add_decision(scope, condition, origin)
        })
    }

    /// The value of a size, for code that needs a plain integer. That it has it becomes a decision.
    pub fn specialize(&mut self, size: &Dim) -> Result<i64> {
        self.ask(size, |scope, size, origin, value| sys::dx_specialize(scope, size, origin, value))
    }

    /// Declares a parameter that depends on data, such as the count of `nonzero`, with inclusive
    /// bounds. `i64::MIN` and `i64::MAX` are no bound.
    pub fn add_data_size(
        &mut self,
        name: &str,
        low: impl Into<Dim>,
        high: impl Into<Dim>,
    ) -> Result<Dim> {
        let [low, high] = [low.into(), high.into()].map(|bound| self.bridge.send(&bound));
        self.make(|scope, _| sys::dx_add_data_size(scope, Text::new(name), low, high))
    }

    /// An upper bound of a size, or of each size of a shape, that does not depend on data.
    pub fn upper_bound<T: Expression>(&mut self, e: &T) -> Result<T> {
        self.rewrite(e, sys::dx_upper_bound)
    }

    /// An upper bound that does without these symbols or axes too: given `m <= 20`, `m * n` without
    /// `m` is `20 * n`.
    pub fn upper_bound_without<T: Expression>(&mut self, e: &T, sizes: &[Dim]) -> Result<T> {
        let (e, sizes) = (self.bridge.send(e), self.bridge.send_all(sizes));
        self.make(|scope, _| sys::upper_bound_without(scope, e, &sizes))
    }

    /// Makes tensor `ids[i]` input `i`, from now on. The error names an id that is repeated, or
    /// that a guard or output uses and `ids` lacks. A later call must start with the same ids.
    pub fn map_inputs(&mut self, ids: &[u64]) -> Result<()> {
        sys::map_inputs(self.raw(), ids);
        self.bridge.check()
    }

    /// `e` with each tensor replaced by its input. The error names one that is not mapped.
    pub fn mapped<T: Expression>(&mut self, e: &T) -> Result<T> {
        self.rewrite(e, sys::dx_mapped)
    }

    /// Applies another scope's graph to a shape for each of its inputs and values for its first
    /// parameters, and returns its outputs. Its guards become this scope's.
    pub fn inline(
        &mut self,
        callee: &Scope,
        inputs: &[Shape],
        parameters: &[Dim],
    ) -> Result<Vec<Expr>> {
        let arguments = [self.bridge.send_all(inputs), self.bridge.send_all(parameters)].concat();
        let outputs = sys::inline(self.raw(), callee.bridge.session.read_scope(), &arguments);
        self.bridge.receive_all(&outputs)
    }
}
