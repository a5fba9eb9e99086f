//! The tables' queries, as plain trees from which each library builds its own.

use std::error::Error;
use std::fs;

use dimexpr::{BinaryOp, Comparison, Condition, ConditionNode, Dim, DimNode, Expr, Scope, UnaryOp};

pub enum Term {
    Constant(i64),
    /// By its place in `Case::names`.
    Symbol(usize),
    Binary(BinaryOp, Box<Term>, Box<Term>),
}

pub enum Claim {
    Constant(bool),
    Compare(Comparison, Term, Term),
    And(Box<Claim>, Box<Claim>),
    Or(Box<Claim>, Box<Claim>),
    Not(Box<Claim>),
}

pub struct Case {
    pub goal: Expr,
    /// The table's second column.
    pub expected: String,
    pub names: Vec<String>,
    pub is_signed: Vec<bool>,
    /// None is a conjunction.
    pub facts: Vec<Condition>,
}

fn add_conjuncts(fact: Condition, facts: &mut Vec<Condition>) {
    if let ConditionNode::And(a, b) = fact.node() {
        add_conjuncts(a, facts);
        add_conjuncts(b, facts);
    } else {
        facts.push(fact);
    }
}

impl Case {
    pub fn read_table(path: &str) -> Result<Vec<Self>, Box<dyn Error>> {
        let text = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
        let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        rows.map(|row| Self::read(row.split('\t'))).collect()
    }

    fn read<'a>(mut columns: impl Iterator<Item = &'a str>) -> Result<Self, Box<dyn Error>> {
        let (query, expected) = columns.next().zip(columns.next()).ok_or("a row has no answer")?;
        let mut scope = Scope::new();
        let goal: Expr = scope.parse(query)?;
        let (mut names, mut facts) = (goal.symbols()?, Vec::new());

        for guard in scope.guards()? {
            names.extend(guard.condition.symbols()?);
            add_conjuncts(guard.condition, &mut facts);
        }
        names.sort();
        names.dedup();
        let may_be_negative = |name| Ok(!scope.proves(&Dim::symbol(name).ge(0))?);
        let is_signed = names.iter().map(may_be_negative).collect::<dimexpr::Result<_>>()?;
        Ok(Self { goal, expected: expected.to_owned(), names, is_signed, facts })
    }

    pub fn named(&self, values: &[i64]) -> Vec<(&str, usize)> {
        self.names
            .iter()
            .map(String::as_str)
            .zip(values.iter().map(|&value| value as usize))
            .collect()
    }

    /// Values of the symbols at which the facts hold, and the goal's value there.
    pub fn sample(&self) -> Option<(Vec<i64>, i64)> {
        let goal = Dim::try_from(self.goal.clone()).ok()?;
        let rising = |first: i64, step| {
            Vec::from_iter((0..self.names.len() as i64).map(|i| first + step * i))
        };

        [rising(67, 6), rising(67, 0), rising(37, 0), rising(5, 0)].into_iter().find_map(|values| {
            let named = self.named(&values);
            let fits = self.facts.iter().all(|fact| fact.eval_with(&[], &named) == Ok(true));
            let value = goal.eval_signed(&[], &named).ok().filter(|_| fits)?;
            Some((values, value))
        })
    }

    /// Fractions are lowered to integers, since no peer has them.
    pub fn term_of(&self, size: &Dim) -> Option<Term> {
        let binary = |op, a: &Dim, b: &Dim| {
            Some(Term::Binary(op, self.term_of(a)?.into(), self.term_of(b)?.into()))
        };
        match size.node() {
            DimNode::Constant(value) => Some(Term::Constant(value)),
            DimNode::Symbol(name) => {
                self.names.iter().position(|known| known == name).map(Term::Symbol)
            }
            DimNode::Unary(UnaryOp::Neg, a) => binary(BinaryOp::Sub, &0.into(), &a),
            DimNode::Binary(op, a, b) => binary(op, &a, &b),
            DimNode::Other => self.term_of(&Scope::new().lower(size).ok()?),
            _ => None,
        }
    }

    pub fn claim_of(&self, condition: &Condition) -> Option<Claim> {
        let part = |part| self.claim_of(&part).map(Box::new);
        Some(match condition.node() {
            ConditionNode::Constant(value) => Claim::Constant(value),
            ConditionNode::Compare(how, a, b) => {
                Claim::Compare(how, self.term_of(&a)?, self.term_of(&b)?)
            }
            ConditionNode::And(a, b) => Claim::And(part(a)?, part(b)?),
            ConditionNode::Or(a, b) => Claim::Or(part(a)?, part(b)?),
            ConditionNode::Not(a) => Claim::Not(part(a)?),
            _ => return None,
        })
    }
}
