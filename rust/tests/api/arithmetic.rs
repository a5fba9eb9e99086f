//! Random trees against `i128` arithmetic.

use dimexpr::{BinaryOp, Comparison, Condition, ConditionNode, Dim, DimNode, Scope, UnaryOp};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// The values of `in0.d0`, `in0.d1` and `n`.
type Sizes = [usize; 3];

fn floor_div(a: i128, b: i128) -> Option<i128> {
    Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)))
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn unary(operator: UnaryOp, a: i128) -> Option<i128> {
    Some(match operator {
        UnaryOp::Neg => -a,
        UnaryOp::Abs => a.abs(),
        UnaryOp::Isqrt => a.checked_isqrt()?,
        UnaryOp::FloorLog2 => a.checked_ilog2()?.into(),
        UnaryOp::CeilLog2 => (2 * a - 1).checked_ilog2()?.into(),
        UnaryOp::NextPowerOfTwo if a <= 0 => 0,
        UnaryOp::NextPowerOfTwo => (a as u128).next_power_of_two() as i128,
        _ => unreachable!(),
    })
}

fn binary(operator: BinaryOp, a: i128, b: i128) -> Option<i128> {
    // Past 64, only the parity of a count or an exponent can matter.
    let count = || (b >= 0).then(|| b.min(64 + b % 2) as u32);
    Some(match operator {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::FloorDiv => floor_div(a, b)?,
        BinaryOp::Mod => a - b * floor_div(a, b)?,
        BinaryOp::CeilDiv => -floor_div(-a, b)?,
        BinaryOp::ExactDiv => floor_div(a, b).filter(|quotient| quotient * b == a)?,
        BinaryOp::Align => -floor_div(-a, b).filter(|_| b > 0)? * b,
        BinaryOp::Pow => a.checked_pow(count()?)?,
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        BinaryOp::ShiftLeft => a.checked_mul(1 << count()?)?,
        BinaryOp::ShiftRight => a >> count()?,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Gcd => gcd(a, b),
        BinaryOp::Lcm => (a * b).abs().checked_div(gcd(a, b)).unwrap_or(0),
        _ => unreachable!(),
    })
}

/// `None` if a step that matters has no value, or does not fit in `i64`.
fn value_of(size: &Dim, at: Sizes) -> Option<i128> {
    let value = match size.node() {
        DimNode::Constant(value) => value.into(),
        DimNode::Input { index: 0, axis } => at[axis as usize] as i128,
        DimNode::Symbol("n") => at[2] as i128,
        DimNode::Unary(operator, a) => unary(operator, value_of(&a, at)?)?,
        DimNode::Binary(operator, a, b) => binary(operator, value_of(&a, at)?, value_of(&b, at)?)?,
        DimNode::Select(test, a, b) => value_of(if truth_of(&test, at)? { &a } else { &b }, at)?,
        other => panic!("{size} is {other:?}"),
    };
    i64::try_from(value).ok().map(i128::from)
}

fn truth_of(condition: &Condition, at: Sizes) -> Option<bool> {
    let settled_by = |decisive, a, b| match (truth_of(&a, at), truth_of(&b, at)) {
        (a, b) if a == Some(decisive) || b == Some(decisive) => Some(decisive),
        (a, b) => a.and(b),
    };
    match condition.node() {
        ConditionNode::Constant(value) => Some(value),
        ConditionNode::Compare(comparison, a, b) => {
            let order = value_of(&a, at)?.cmp(&value_of(&b, at)?);
            Some(match comparison {
                Comparison::Eq => order.is_eq(),
                Comparison::Ne => order.is_ne(),
                Comparison::Lt => order.is_lt(),
                Comparison::Le => order.is_le(),
                Comparison::Gt => order.is_gt(),
                Comparison::Ge => order.is_ge(),
            })
        }
        ConditionNode::And(a, b) => settled_by(false, a, b),
        ConditionNode::Or(a, b) => settled_by(true, a, b),
        ConditionNode::Xor(a, b) => Some(truth_of(&a, at)? != truth_of(&b, at)?),
        ConditionNode::Not(a) => Some(!truth_of(&a, at)?),
        ConditionNode::Select(test, a, b) => {
            truth_of(if truth_of(&test, at)? { &a } else { &b }, at)
        }
        other => panic!("{condition} is {other:?}"),
    }
}

const UNARY: &[fn(Dim) -> Dim] = &[
    |a| -a,
    |a| a.abs(),
    |a| a.isqrt(),
    |a| a.floor_log2(),
    |a| a.ceil_log2(),
    |a| a.next_power_of_two(),
];

const BINARY: &[BinaryOp] = {
    use BinaryOp::*;
    &[
        Add, Sub, Mul, FloorDiv, Mod, CeilDiv, Min, Max, ExactDiv, Align, Pow, ShiftLeft,
        ShiftRight, BitAnd, BitOr, BitXor, Gcd, Lcm,
    ]
};

fn constants() -> impl Strategy<Value = i64> {
    let edges = select(&[i64::MIN, i64::MIN + 1, -1, 0, 1, 1 << 32, i64::MAX][..]);
    let of_any_width = (any::<i64>(), 0..64).prop_map(|(n, shift)| n >> shift);
    prop_oneof![8 => -4..12_i64, 1 => edges, 1 => of_any_width]
}

fn points() -> impl Strategy<Value = Sizes> {
    prop::array::uniform3(constants().prop_map(|value| value.saturating_abs() as usize))
}

fn conditions(sizes: BoxedStrategy<Dim>) -> impl Strategy<Value = Condition> {
    use Comparison::*;
    let comparisons = (select(&[Eq, Ne, Lt, Le, Gt, Ge][..]), sizes.clone(), sizes)
        .prop_map(|(comparison, a, b)| Condition::compare(comparison, a, b));
    (0..6, comparisons.clone(), comparisons).prop_map(|(choice, a, b)| match choice {
        0 => a & b,
        1 => a | b,
        2 => a ^ b,
        3 => !a,
        _ => a,
    })
}

fn sizes() -> BoxedStrategy<Dim> {
    let variables = select(vec![Dim::input(0, 0), Dim::input(0, 1), Dim::symbol("n")]);
    let leaves = prop_oneof![constants().prop_map(Dim::constant), variables];
    let trees = leaves.prop_recursive(4, 24, 2, |inner| {
        let operators = prop_oneof![select(&BINARY[..8]), select(BINARY)];
        prop_oneof![
            1 => (select(UNARY), inner.clone()).prop_map(|(build, a)| build(a)),
            6 => (operators, inner.clone(), inner.clone())
                .prop_map(|(op, a, b)| Dim::binary(op, a, b)),
            1 => (conditions(inner.clone()), inner.clone(), inner)
                .prop_map(|(test, a, b)| test.select(a, b)),
        ]
    });
    trees.boxed()
}

fn eval(size: &Dim, at: Sizes) -> Option<i128> {
    size.eval_signed(&[&at[..2]], &[("n", at[2])]).ok().map(i128::from)
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more, or for others.
fn config() -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_step_is_exact_or_an_error(
        op in select(BINARY), build in select(UNARY), a in constants(), b in constants(),
    ) {
        for size in [Dim::binary(op, a, b), build(a.into())] {
            prop_assert_eq!(eval(&size, [0; 3]), value_of(&size, [0; 3]), "{}", size);
        }
    }

    /// A tree may also have a value where a step has none: an overflowed product times 0 is 0.
    #[test]
    fn every_way_of_computing_agrees(size in sizes(), at in points()) {
        let Some(value) = value_of(&size, at) else {
            prop_assert!(eval(&size, at).is_none() || size.to_string().contains('*'));
            return Ok(());
        };
        let mut scope = Scope::new();
        scope.add_parameter("n")?;
        let (simplified, bounds) = (scope.simplify(&size)?, scope.bounds(&size)?);
        scope.add_output("", &size)?;
        let program = scope.compile()?;

        prop_assert_eq!(eval(&size, at), Some(value));
        // Unlike a program, a simplified tree may overflow where the sizes are huge.
        let is_huge = at.iter().any(|&size| size > 1 << 15);
        let agrees = value_of(&simplified, at).map_or(is_huge, |found| found == value);
        prop_assert!(agrees, "{}", simplified);
        prop_assert!(bounds.low.is_none_or(|low| i128::from(low) <= value));
        prop_assert!(bounds.high.is_none_or(|high| i128::from(high) >= value));
        let ran = program.run(&[&at[..2]], &[at[2] as i64], &mut program.work())?.value(0)?;
        prop_assert_eq!(i128::from(ran), value);
    }

    #[test]
    fn what_is_decided_holds(condition in conditions(sizes()), at in points()) {
        let Some(truth) = truth_of(&condition, at) else { return Ok(()) };

        prop_assert_eq!(condition.eval_with(&[&at[..2]], &[("n", at[2])])?, truth);
        prop_assert_ne!(Scope::new().truth(&condition)?, Some(!truth));
    }

    #[test]
    fn text_reads_back_equal(size in sizes(), condition in conditions(sizes())) {
        prop_assert_eq!(size.to_string().parse::<Dim>()?, size);
        prop_assert_eq!(condition.to_string().parse::<Condition>()?, condition);
    }

    #[test]
    fn no_text_panics(
        text in "([-+*/%()\\[\\],.?<>=`\n\0é ]|in0|d1|n|7|if|else|max|let|given){0,12}",
    ) {
        match text.parse::<dimexpr::Expr>() {
            Ok(e) => prop_assert_eq!(e.to_string().parse(), Ok(e)),
            Err(error) => prop_assert!(error.report("file", &text).contains("error: ")),
        }
    }
}
