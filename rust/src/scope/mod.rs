//! What is known about a graph: its declarations, facts and outputs. The other files here add the
//! questions that a scope answers.

mod algebra;
mod memory;
mod shapes;
mod sizes;
mod trace;

use std::fmt;
use std::ops::{Deref, DerefMut};

pub use algebra::{Bounds, Proof, Witness};
pub use memory::{Buffer, Peak, Plan, PlanOptions};
pub use sizes::{Direction, SizeRule};

use crate::bridge::Bridge;
use crate::error::{Error, Result, mirrored_enum, to_open_words};
use crate::sys::{self, Dims, Handle, OwnedProgram, Status, Text};
use crate::{Condition, Dim, Expr, Expression, Program, Shape};

/// What is known about a graph: its inputs, parameters, facts, guards and outputs.
///
/// It takes expressions in, and gives expressions back that do not borrow it. A call that fails
/// leaves it as it was. It keeps the nodes that it has seen until it is dropped;
/// [`try_clone`](Self::try_clone) makes one that holds only what it knows.
///
/// ```
/// use dimexpr::{Dim, Scope};
///
/// let n = Dim::symbol("n");
/// let mut scope = Scope::new();
/// scope.assume(&n.le(100))?;
/// assert_eq!(scope.bounds(&n.align(8))?.high, Some(104));
///
/// let mut branch = scope.branch()?;
/// branch.assume(&n.is_multiple_of(8))?;
/// assert_eq!(branch.simplify(&n.align(8))?, n);
/// # Ok::<(), dimexpr::Error>(())
/// ```
pub struct Scope {
    bridge: Bridge,
    origin: String,
}

/// A [`Scope`] that forgets all that it is told from now on, when this is dropped.
#[derive(Debug)]
pub struct Branch<'a>(&'a mut Scope);

mirrored_enum! {
    /// Where a guard came from, which says what its failure means.
    pub enum GuardKind: sys::GuardKind {
        /// The host said so. It fails as an error.
        Fact = DX_GUARD_FACT,
        /// An operation needs it. It fails as an error.
        Requirement = DX_GUARD_REQUIREMENT,
        /// A trace took this branch. It fails as [`ErrorKind::Miss`](crate::ErrorKind::Miss).
        Decision = DX_GUARD_DECISION,
    }
}

/// A condition that a scope assumes, and that its programs check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guard {
    /// As written.
    pub condition: Condition,
    /// Where it came from.
    pub kind: GuardKind,
    /// See [`Scope::set_origin`].
    pub origin: String,
}

impl Scope {
    /// A scope that knows nothing.
    pub fn new() -> Self {
        Self { bridge: Bridge::new(), origin: String::new() }
    }

    /// A scope that knows all that this does. What a [`Branch`] was told stays in it for good.
    pub fn try_clone(&self) -> Result<Self> {
        let session = self.bridge.session.try_clone().map_err(Error)?;
        Ok(Self { bridge: Bridge::on(session), origin: self.origin.clone() })
    }

    fn raw(&mut self) -> &mut sys::Scope {
        self.bridge.session.scope()
    }

    /// Makes a call that gives an expression. It is also handed the origin.
    fn make<T: Expression>(
        &mut self,
        call: impl FnOnce(&mut sys::Scope, Text<'_>) -> Handle,
    ) -> Result<T> {
        let result = call(self.bridge.session.scope(), Text::new(&self.origin));
        self.bridge.receive(result)
    }

    /// Makes a call on `e` that writes its answer, if it has one.
    fn ask<T: Default>(
        &mut self,
        e: &impl Expression,
        call: impl FnOnce(&mut sys::Scope, Handle, Text<'_>, &mut T) -> Status,
    ) -> Result<T> {
        let (e, mut answer) = (self.bridge.send(e), T::default());
        call(self.bridge.session.scope(), e, Text::new(&self.origin), &mut answer);
        self.bridge.check().map(|()| answer)
    }

    fn rewrite<T: Expression>(
        &mut self,
        e: &T,
        call: extern "C" fn(&mut sys::Scope, Handle) -> Handle,
    ) -> Result<T> {
        let e = self.bridge.send(e);
        self.make(|scope, _| call(scope, e))
    }

    /// Names the operation under way, such as `attention/split`. The requirements and decisions
    /// that follow keep it, and their errors start with it, now or in a run.
    pub fn set_origin(&mut self, origin: impl Into<String>) {
        self.origin = origin.into();
    }

    /// Opens a branch. Branches nest.
    pub fn branch(&mut self) -> Result<Branch<'_>> {
        sys::dx_push(self.raw());
        self.bridge.check()?;
        Ok(Branch(self))
    }

    /// Parses an expression, which may use the scope's names. Its `given` clauses, and the guards
    /// of its shape functions, go into the scope.
    pub fn parse<T: Expression>(&mut self, text: &str) -> Result<T> {
        let parse = |scope: &mut Self| scope.make(|scope, _| sys::dx_parse(scope, Text::new(text)));
        // Its type shows only once it is parsed, and a wrong one must leave no facts behind.
        parse(&mut *self.branch()?)?;
        parse(self)
    }

    /// Adds the statements of a `.dx` text.
    pub fn parse_statements(&mut self, text: &str) -> Result<()> {
        sys::dx_parse_statements(self.raw(), Text::new(text));
        self.bridge.check()
    }

    /// What a name stands for: a symbol, an input, a run of axes or an output.
    pub fn find(&mut self, name: &str) -> Result<Option<Expr>> {
        let found = sys::dx_find_name(self.raw(), Text::new(name), None);
        self.bridge.receive_if_valid(found)
    }

    /// Declares the next parameter, a size. A symbol that is never declared is one too.
    pub fn add_parameter(&mut self, name: &str) -> Result<Dim> {
        self.make(|scope, _| sys::dx_add_parameter(scope, Text::new(name), false))
    }

    /// Declares the next parameter, which may be negative.
    pub fn add_signed_parameter(&mut self, name: &str) -> Result<Dim> {
        self.make(|scope, _| sys::dx_add_parameter(scope, Text::new(name), true))
    }

    /// Declares the next input, and returns its shape. `name` may be empty.
    ///
    /// Each element of `signature` is a [hole](Dim::hole), a size to check, or has one new symbol,
    /// as in `2 * half + 1`, which it gives a value. [`Shape::input`] is the signature of any rank.
    pub fn add_input(&mut self, name: &str, signature: &Shape) -> Result<Shape> {
        let signature = self.bridge.send(signature);
        self.make(|scope, _| sys::dx_add_input(scope, Text::new(name), signature))
    }

    /// Declares the next output, and returns its index. `name` may be empty.
    pub fn add_output(&mut self, name: &str, e: &impl Expression) -> Result<usize> {
        self.ask(e, |scope, e, _, index| {
            *index = sys::dx_scope_output_count(scope);
            sys::dx_add_output(scope, Text::new(name), e)
        })
    }

    /// The outputs with their names, as written.
    pub fn outputs(&mut self) -> Result<Vec<(String, Expr)>> {
        let outputs = (0..sys::dx_scope_output_count(self.raw())).map(|index| {
            let mut name = Text::default();
            let output = sys::dx_get_output(self.raw(), index, &mut name);
            Ok((name.to_lossy_string(), self.bridge.receive(output)?))
        });
        outputs.collect()
    }

    /// Fixes a symbol's value. It is then no parameter.
    pub fn bind_symbol(&mut self, name: &str, value: i64) -> Result<()> {
        self.ask(&Dim::symbol(name), |scope, symbol, _, ()| {
            sys::dx_bind_symbol(scope, symbol, value)
        })
    }

    /// Fixes an input's rank, and each size that is not `None`.
    pub fn bind_input(&mut self, index: usize, sizes: &[Option<usize>]) -> Result<()> {
        sys::dx_bind_input(self.raw(), index, Dims::new(&to_open_words(sizes)?));
        self.bridge.check()
    }

    /// Adds a fact. The algebra assumes it from now on, and a program checks it.
    pub fn assume(&mut self, fact: &Condition) -> Result<()> {
        self.ask(fact, |scope, fact, _, ()| sys::dx_assume(scope, fact))
    }

    /// Requires a condition. If it is proved, nothing is recorded; if it is refuted, or false on
    /// the examples, that is an error now. Otherwise it becomes a guard.
    pub fn require(&mut self, condition: &Condition) -> Result<()> {
        self.ask(condition, |scope, condition, origin, ()| {
            sys::dx_require(scope, condition, origin)
        })
    }

    /// The facts and guards, in the order that they were added.
    pub fn guards(&mut self) -> Result<Vec<Guard>> {
        let guards = (0..sys::dx_guard_count(self.raw())).map(|index| {
            let (mut kind, mut origin) = Default::default();
            let condition = sys::dx_get_guard(self.raw(), index, &mut kind, &mut origin);
            Ok(Guard {
                origin: origin.to_lossy_string(),
                kind: GuardKind::from_c(kind).unwrap_or(GuardKind::Requirement),
                condition: self.bridge.receive(condition)?,
            })
        });
        guards.collect()
    }

    /// Compiles the guards, pruned, and the outputs, simplified. The scope stays usable.
    pub fn compile(&mut self) -> Result<Program> {
        let compiled = OwnedProgram::from_scope(self.raw());
        self.bridge.check()?;
        Ok(Program::new(compiled.expect("a call that gives nothing leaves an error")))
    }

    /// What [`compile`](Self::compile) would compile, as `.dx` source.
    pub fn to_source(&mut self) -> Result<String> {
        let source = sys::print_scope(self.raw());
        self.bridge.check().map(|()| source)
    }

    /// The bytes that its algebra holds now.
    pub fn memory_used(&self) -> usize {
        sys::dx_memory_used(self.bridge.session.read_context())
    }

    /// Caps those bytes, which are at most 2 GiB by default. Past the cap, calls fail.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        sys::dx_set_memory_limit(self.bridge.session.context(), bytes);
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = self.bridge.session.read_scope();
        f.debug_struct("Scope")
            .field("guards", &sys::dx_guard_count(scope))
            .field("outputs", &sys::dx_scope_output_count(scope))
            .finish_non_exhaustive()
    }
}

impl Deref for Branch<'_> {
    type Target = Scope;

    fn deref(&self) -> &Scope {
        self.0
    }
}

impl DerefMut for Branch<'_> {
    fn deref_mut(&mut self) -> &mut Scope {
        self.0
    }
}

impl Drop for Branch<'_> {
    fn drop(&mut self) {
        sys::dx_pop(self.0.raw());
        // That fails only if the scope was swapped for another, which has nothing to forget.
        let _ = self.0.bridge.check();
    }
}
