//! Each library, behind the same few calls.

use std::collections::HashSet;

use dimexpr::{BinaryOp, Comparison, Condition, Dim, DimNode, Proof, Scope};
use rten_shape_inference::{SymExpr, SymbolMap};
use tract_data::internal::DimLike;
use tract_data::prelude::{SymbolScope, SymbolValues, TDim};

use crate::cases::{Case, Claim, Term};

/// The claim uses an operator that the library lacks.
pub struct Inexpressible;

pub trait Engine: Sized {
    const NAME: &str;
    type Size: Clone;

    /// With the case's symbols, and all of its facts that the library can take.
    fn new(case: &Case) -> Self;
    /// Builds a size with the library's operators, unless it lacks one.
    fn build(&self, term: &Term) -> Option<Self::Size>;
    fn simplify(&mut self, size: Self::Size) -> Self::Size;
    fn truth(&mut self, claim: &Claim) -> Result<Option<bool>, Inexpressible>;
    /// All that can be prepared is, so that the closure only evaluates.
    fn evaluator<'a>(
        &self,
        size: Self::Size,
        values: Vec<(&'a str, usize)>,
    ) -> impl FnMut() -> Option<i64> + use<'a, Self>;
    /// Distinct operations on two operands.
    fn count_operations(size: &Self::Size, met: &mut HashSet<String>) -> usize;
}

/// Decides a claim for a library that has no conditions, from the bounds that it proves.
fn truth_by_signs<E: Engine>(
    engine: &E,
    claim: &Claim,
    subtract: fn(E::Size, E::Size) -> E::Size,
    is_at_least: fn(&E::Size, i64) -> bool,
    is_at_most: fn(&E::Size, i64) -> bool,
) -> Result<Option<bool>, Inexpressible> {
    let truth = |claim| truth_by_signs(engine, claim, subtract, is_at_least, is_at_most);
    let settled_by = |decisive, a, b| match truth(a)? {
        first if first == Some(decisive) => Ok(first),
        first => Ok(truth(b)?.filter(|&second| second == decisive || first.is_some())),
    };
    let (comparison, a, b) = match claim {
        Claim::Constant(value) => return Ok(Some(*value)),
        Claim::Not(a) => return Ok(truth(a)?.map(|holds| !holds)),
        Claim::And(a, b) => return settled_by(false, a, b),
        Claim::Or(a, b) => return settled_by(true, a, b),
        Claim::Compare(comparison, a, b) => (*comparison, a, b),
    };
    let (a, b) = engine.build(a).zip(engine.build(b)).ok_or(Inexpressible)?;
    let difference = &subtract(a, b);
    let reaches = |least| {
        if is_at_least(difference, least) {
            Some(true)
        } else {
            is_at_most(difference, least - 1).then_some(false)
        }
    };
    let is_zero = || match reaches(0) {
        Some(false) => Some(false),
        is_natural => reaches(1)
            .map(|is_positive| !is_positive)
            .filter(|&at_most| !at_most || is_natural.is_some()),
    };
    Ok(match comparison {
        Comparison::Ge => reaches(0),
        Comparison::Gt => reaches(1),
        Comparison::Lt => reaches(0).map(|holds| !holds),
        Comparison::Le => reaches(1).map(|holds| !holds),
        Comparison::Eq => is_zero(),
        Comparison::Ne => is_zero().map(|holds| !holds),
    })
}

pub struct Dimexpr {
    pub scope: Scope,
    symbols: Vec<Dim>,
}

impl Dimexpr {
    fn size_of(&self, term: &Term) -> Dim {
        match term {
            Term::Constant(value) => Dim::constant(*value),
            Term::Symbol(slot) => self.symbols[*slot].clone(),
            Term::Binary(op, a, b) => Dim::binary(*op, self.size_of(a), self.size_of(b)),
        }
    }

    fn condition_of(&self, claim: &Claim) -> Condition {
        match claim {
            Claim::Constant(value) => (*value).into(),
            Claim::Compare(how, a, b) => Condition::compare(*how, self.size_of(a), self.size_of(b)),
            Claim::And(a, b) => self.condition_of(a) & self.condition_of(b),
            Claim::Or(a, b) => self.condition_of(a) | self.condition_of(b),
            Claim::Not(a) => !self.condition_of(a),
        }
    }

    pub fn decide(&mut self, condition: &Condition) -> Option<bool> {
        match self.scope.prove(condition).unwrap() {
            Proof::True => Some(true),
            Proof::False => Some(false),
            _ => None,
        }
    }

    pub fn without_facts(case: &Case) -> Self {
        let mut scope = Scope::new();
        let declare = |(name, &is_signed): (&String, &bool)| {
            if is_signed { scope.add_signed_parameter(name) } else { scope.add_parameter(name) }
                .unwrap()
        };
        let symbols = case.names.iter().zip(&case.is_signed).map(declare).collect();
        Self { scope, symbols }
    }
}

impl Engine for Dimexpr {
    const NAME: &str = "dimexpr";
    type Size = Dim;

    fn new(case: &Case) -> Self {
        let mut engine = Self::without_facts(case);
        case.facts.iter().for_each(|fact| engine.scope.assume(fact).unwrap());
        engine
    }

    fn build(&self, term: &Term) -> Option<Dim> {
        Some(self.size_of(term))
    }

    fn simplify(&mut self, size: Dim) -> Dim {
        self.scope.simplify(&size).unwrap()
    }

    fn truth(&mut self, claim: &Claim) -> Result<Option<bool>, Inexpressible> {
        Ok(self.decide(&self.condition_of(claim)))
    }

    fn evaluator<'a>(
        &self,
        size: Dim,
        values: Vec<(&'a str, usize)>,
    ) -> impl FnMut() -> Option<i64> + use<'a> {
        move || size.eval_signed(&[], &values).ok()
    }

    fn count_operations(size: &Dim, met: &mut HashSet<String>) -> usize {
        let operands = match size.node() {
            DimNode::Constant(_) | DimNode::Symbol(_) => return 0,
            DimNode::Unary(_, a) => vec![a],
            DimNode::Binary(_, a, b) => vec![a, b],
            other => panic!("the count of operations is not defined for {other:?}"),
        };
        let own = usize::from(met.insert(size.to_string()));
        own + operands.iter().map(|operand| Self::count_operations(operand, met)).sum::<usize>()
    }
}

pub struct Tract {
    scope: SymbolScope,
    symbols: Vec<TDim>,
}

impl Engine for Tract {
    const NAME: &str = "tract";
    type Size = TDim;

    fn new(case: &Case) -> Self {
        let scope = SymbolScope::default();
        let symbols = case.names.iter().map(|name| scope.sym(name).into()).collect();
        let sizes = case.names.iter().zip(&case.is_signed).filter(|(_, is_signed)| !**is_signed);
        let signs = sizes.map(|(name, _)| format!("{name} >= 0"));

        for fact in case.facts.iter().map(Condition::to_string).chain(signs) {
            scope.add_assertion(fact).ok();
        }
        Self { scope, symbols }
    }

    fn build(&self, term: &Term) -> Option<TDim> {
        let (op, a, b) = match term {
            Term::Constant(value) => return Some((*value).into()),
            Term::Symbol(slot) => return Some(self.symbols[*slot].clone()),
            Term::Binary(op, a, b) => (op, self.build(a)?, self.build(b)?),
        };
        let divisor =
            b.as_i64().and_then(|value| u64::try_from(value).ok()).filter(|&value| value > 0);
        Some(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::FloorDiv => a / divisor?,
            BinaryOp::Mod => a % divisor?,
            BinaryOp::CeilDiv => a.div_ceil(divisor?),
            BinaryOp::Pow => (0..divisor?).map(|_| &a).product(),
            BinaryOp::Min => a.mini(b),
            BinaryOp::Max => a.maxi(b),
            _ => return None,
        })
    }

    fn simplify(&mut self, size: TDim) -> TDim {
        size.simplify()
    }

    fn truth(&mut self, claim: &Claim) -> Result<Option<bool>, Inexpressible> {
        truth_by_signs(
            self,
            claim,
            |a, b| a - b,
            |size, least| (size.clone() - least).prove_positive_or_zero(),
            |size, most| (size.clone() - most).prove_negative_or_zero(),
        )
    }

    fn evaluator<'a>(
        &self,
        size: TDim,
        values: Vec<(&'a str, usize)>,
    ) -> impl FnMut() -> Option<i64> + use<'a> {
        let bind =
            |all: SymbolValues, &(name, value)| all.with(&self.scope.sym(name), value as i64);
        let values = values.iter().fold(SymbolValues::default(), bind);
        move || size.maybe_eval_to_i64(&values)
    }

    fn count_operations(size: &TDim, met: &mut HashSet<String>) -> usize {
        let (count, operands) = match size {
            TDim::Val(_) | TDim::Sym(_) => return 0,
            TDim::Add(all)
            | TDim::Mul(all)
            | TDim::Min(all)
            | TDim::Max(all)
            | TDim::Broadcast(all) => (all.len().saturating_sub(1), Vec::from_iter(all)),
            // That is how it spells a difference, whose sum is counted already.
            TDim::MulInt(-1, a) => (0, vec![&**a]),
            TDim::MulInt(_, a) | TDim::Div(a, _) => (1, vec![&**a]),
            TDim::Ge(a, b) | TDim::Eq(a, b) => (1, vec![&**a, b]),
        };
        let own = if met.insert(size.to_string()) { count } else { 0 };
        own + operands.iter().map(|operand| Self::count_operations(operand, met)).sum::<usize>()
    }
}

/// It takes no facts but signs.
pub struct Rten {
    symbols: Vec<SymExpr>,
}

impl Engine for Rten {
    const NAME: &str = "rten";
    type Size = SymExpr;

    fn new(case: &Case) -> Self {
        let declare = |(name, &is_signed): (&String, &bool)| {
            if is_signed { SymExpr::var(name) } else { SymExpr::pos_var(name) }
        };
        Self { symbols: case.names.iter().zip(&case.is_signed).map(declare).collect() }
    }

    fn build(&self, term: &Term) -> Option<SymExpr> {
        let (op, a, b) = match term {
            Term::Constant(value) => return i32::try_from(*value).ok().map(SymExpr::Value),
            Term::Symbol(slot) => return Some(self.symbols[*slot].clone()),
            Term::Binary(op, a, b) => (op, self.build(a)?, self.build(b)?),
        };
        Some(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::FloorDiv => a / b,
            BinaryOp::Mod => a.clone() - a / b.clone() * b,
            BinaryOp::CeilDiv => a.div_ceil(&b),
            BinaryOp::Pow if b == SymExpr::Value(2) => a.clone() * a,
            BinaryOp::Min => a.min(&b),
            BinaryOp::Max => a.max(&b),
            _ => return None,
        })
    }

    fn simplify(&mut self, size: SymExpr) -> SymExpr {
        size.simplify()
    }

    // Its `range` is no bound of a sum or a product, so only signs and constants are used.
    fn truth(&mut self, claim: &Claim) -> Result<Option<bool>, Inexpressible> {
        truth_by_signs(
            self,
            claim,
            |a, b| (a - b).simplify(),
            |size, least| match size {
                SymExpr::Value(value) => i64::from(*value) >= least,
                _ => least <= 0 && size.is_positive(),
            },
            |size, most| matches!(size, SymExpr::Value(value) if i64::from(*value) <= most),
        )
    }

    fn evaluator<'a>(
        &self,
        size: SymExpr,
        values: Vec<(&'a str, usize)>,
    ) -> impl FnMut() -> Option<i64> + use<'a> {
        let values = Vec::from_iter(values.iter().map(|&(name, value)| (name, value as i32)));
        move || size.eval(&SymbolMap::new(&values)).ok().map(i64::from)
    }

    fn count_operations(size: &SymExpr, met: &mut HashSet<String>) -> usize {
        let is_operation = |node: &&SymExpr| {
            !matches!(node, SymExpr::Value(_) | SymExpr::Var(_) | SymExpr::Neg(_))
        };
        size.iter().filter(is_operation).filter(|node| met.insert(node.to_string())).count()
    }
}
