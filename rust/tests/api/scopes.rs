use dimexpr::ErrorKind::{self, Argument, Contradiction, Limit, Name, Requirement, Undecided};
use dimexpr::{
    Bounds, Buffer, Condition, Dim, Direction, Expr, GuardKind, PlanOptions, Proof, Result, Scope,
    Shape,
};

use crate::{parsed, refusal};

#[test]
fn facts_hold_until_their_branch_ends() -> Result<()> {
    let (n, mut scope) = (Dim::symbol("n"), Scope::new());
    scope.assume(&n.le(100))?;
    {
        let mut branch = scope.branch()?;
        branch.assume(&n.ge(50))?;
        assert_eq!(branch.bounds(&n)?, Bounds { low: Some(50), high: Some(100) });
        refusal(Contradiction, branch.assume(&n.lt(10)));
        assert_eq!(branch.try_clone()?.truth(&n.lt(10))?, Some(false));
    }
    assert_eq!(scope.truth(&n.lt(10))?, None);
    assert!(scope.proves(&(&n / 2).le(50))?);
    assert_eq!(scope.bounds(&(&n - Dim::symbol("m")))?, Bounds { low: None, high: Some(100) });
    assert_eq!(scope.most_bytes(&[&n, &n].into(), 4)?, Some(40_000));
    assert_eq!(scope.most_bytes(&parsed("[m]"), 4)?, None);
    Ok(())
}

#[test]
fn text_of_the_wrong_type_leaves_no_facts() -> Result<()> {
    let mut scope = Scope::new();

    refusal(ErrorKind::Type, scope.parse::<Dim>("n < 3 given n < 9"));
    assert_eq!((scope.guards()?, scope.find("n")?), (vec![], None));
    scope.parse::<Condition>("n < 3 given n < 9")?;
    assert_eq!(scope.guards()?.len(), 1);
    Ok(())
}

#[test]
fn a_branch_survives_losing_its_scope() -> Result<()> {
    let mut scope = Scope::new();
    let taken = std::mem::take(&mut *scope.branch()?);
    assert!(scope.proves(&true.into())? && taken.memory_used() > 0);
    Ok(())
}

#[test]
fn a_proof_that_depends_has_witnesses() -> Result<()> {
    let mut scope = Scope::new();
    assert_eq!(scope.prove(&parsed("n * n >= n"))?, Proof::True);
    assert_eq!(scope.prove(&parsed("n % 4 == 5"))?, Proof::False);

    let condition: Condition = parsed("in0.numel > n + 3");
    let Proof::Depends { true_at, false_at } = scope.prove(&condition)? else { panic!() };
    for (at, truth) in [(true_at, true), (false_at, false)] {
        let shapes =
            Vec::from_iter(at.shapes.into_iter().map(|(input, sizes)| (input, sizes.into())));
        let sizes = Vec::from_iter(at.sizes.into_iter().map(|(size, value)| (size, value.into())));
        assert_eq!(condition.substitute(&sizes)?.substitute(&shapes)?.eval(&[])?, truth);
    }
    scope.set_budget(0);
    assert_eq!(scope.prove(&parsed("(a * a + b * b) % 4 != 3"))?, Proof::Unknown);
    Ok(())
}

#[test]
fn a_graph_is_declared_printed_and_compiled() -> Result<()> {
    let mut scope = Scope::new();
    let x = scope.add_input("x", &parsed("[seq, width]"))?;
    let shift = scope.add_signed_parameter("shift")?;
    scope.set_origin("split");
    let q = scope.reshape(&x, &[x.dim(0), 12.into(), Dim::hole()].into())?;

    assert_eq!(
        (scope.add_output("q", &q)?, scope.add_output("moved", &(x.dim(0) + shift))?),
        (0, 1)
    );
    assert_eq!(scope.outputs()?[0], ("q".to_owned(), q.clone().into()));
    assert_eq!((scope.find("x")?, scope.find("y")?), (Some(x.clone().into()), None));
    assert!(
        scope
            .guards()?
            .iter()
            .all(|guard| (guard.kind, &*guard.origin) == (GuardKind::Requirement, "split"))
    );
    assert!(scope.simplify_guards()?.contains(&parsed("width % 12 == 0")));
    assert_eq!(scope.evaluate(&q, &[&[5, 24]], &[])?, [5, 12, 2].into());
    assert!(refusal(ErrorKind::Shape, scope.evaluate(&q, &[&[5, 25]], &[])).starts_with("split: "));

    assert_eq!(scope.evaluate(&Dim::symbol("shift"), &[], &[("shift", -2)])?, (-2).into());
    refusal(ErrorKind::Shape, scope.evaluate(&Dim::symbol("seq"), &[], &[("seq", -2)]));

    let mut reread = Scope::new();
    reread.parse_statements(&scope.to_source()?)?;
    for program in [scope.compile()?, reread.compile()?] {
        let mut work = program.work();
        let outputs = program.run(&[&[5, 24]], &[-7], &mut work)?;
        assert_eq!((outputs.shape(0)?, outputs.value(1)?), (&[5, 12, 2][..], -2));
    }
    scope.bind_symbol("seq", 3)?;
    scope.bind_input(0, &[None, Some(36)])?;
    assert_eq!(scope.dims(&q)?, [3, 12, 3].map(Dim::from));
    refusal(ErrorKind::Rank, Scope::new().dims(&x));
    Ok(())
}

/// Each must take its arguments in the order that the language's function does.
#[test]
fn shape_functions_follow_the_language() -> Result<()> {
    let [x, y, strides]: [Shape; 3] = ["[2, 1, 12]", "[12, 5]", "[12, 12, 1]"].map(parsed);
    let (pair, one, two) = ([x.clone(), x.clone()], Dim::from(1), Dim::from(2));
    let named = [("h", Dim::from(3))];
    let mut s = Scope::new();
    let cases: Vec<(Expr, &str)> = vec![
        (s.broadcast(&[x.clone(), [7, 1].into()])?.into(), "[2, 7, 12]"),
        (s.reshape(&x, &[-1, 8][..].into())?.into(), "[3, 8]"),
        (s.permute(&x, &[2, 0, 1])?.into(), "[12, 2, 1]"),
        (s.transpose(&x, 0, -1)?.into(), "[12, 1, 2]"),
        (s.squeeze(&x, &[1])?.into(), "[2, 12]"),
        (s.squeeze_all(&x)?.into(), "[2, 12]"),
        (s.unsqueeze(&y, &[0, -1])?.into(), "[1, 12, 5, 1]"),
        (s.flatten(&x, 1, 2)?.into(), "[2, 12]"),
        (s.concat(-1, &pair)?.into(), "[2, 1, 24]"),
        (s.stack(-1, &pair)?.into(), "[2, 1, 12, 2]"),
        (s.tile(&y, &[3].into())?.into(), "[12, 15]"),
        (s.pad(&y, &one, Shape::from([0, 4]))?.into(), "[13, 10]"),
        (s.expand(&x, &parsed("[?, 4, ?]"))?.into(), "[2, 4, 12]"),
        (s.slice(&y, 0, 1, i64::MAX, 4)?.into(), "[3, 5]"),
        (s.array_split(&y, 1, &two, 0)?.into(), "[12, 3]"),
        (s.reduce(&y, &[0])?.into(), "[5]"),
        (s.reduce_keepdims(&y, &[0])?.into(), "[1, 5]"),
        (s.matmul(&x, &y)?.into(), "[2, 1, 5]"),
        (s.einsum("...j,jk->k...", &[&x, &y])?.into(), "[5, 2, 1]"),
        (s.rearrange(&y, "(h w) c -> h w c", &named)?.into(), "[3, 4, 5]"),
        (s.repeat(&y, "w c -> h w c", &named)?.into(), "[3, 12, 5]"),
        (s.reduce_by_pattern(&y, "(h w) c -> w", &named)?.into(), "[4]"),
        (s.window(224, 7, 4, 2, 3)?.into(), "window(224, 7, 4, 2, 3)"),
        (s.window_ceil(224, 7, 4, &two, 3)?.into(), "window(224, 7, 4, 2, 3, true)"),
        (s.window_same(225, 7, 4, 3)?.into(), "57"),
        (s.same_padding(224, 7, 4, 3, true)?.into(), "[8, 7]"),
        (s.window_transposed(10, 7, 4, &two, 1, 3)?.into(), "window_transposed(10, 7, 4, 2, 1, 3)"),
        (s.strides(&x)?.into(), "as_strides([12, 12, 1])"),
        (s.is_contiguous(&x, &strides)?.into(), "true"),
        (s.is_fortran_contiguous(&x, &strides)?.into(), "false"),
        (s.is_pitched(&y, &[8, 1].into())?.into(), "true"),
        (s.is_channels_last(&[2, 3, 4, 5].into(), &[60, 1, 15, 3].into())?.into(), "true"),
        (s.is_non_overlapping_and_dense(&y, &[1, 12].into())?.into(), "true"),
        (s.view_strides(&x, &strides, &[-1, 4].into())?.into(), "as_strides([4, 1])"),
        (s.offset(&strides, &[1, 0, 3].into())?.into(), "15"),
        (s.coordinates(&y, 13)?.into(), "[2, 3]"),
    ];
    for (built, text) in cases {
        let expected: Expr = s.parse(text)?;
        assert_eq!(s.simplify(&built)?, s.simplify(&expected)?, "{text}");
    }
    refusal(ErrorKind::Shape, s.matmul(&y, &y));
    refusal(Argument, s.broadcast(&[] as &[Shape]));
    Ok(())
}

#[test]
fn a_trace_records_its_decisions() -> Result<()> {
    let mut scope = Scope::new();
    let x = scope.trace_tensor(7, &[Some(2), Some(2048), None])?;

    assert!(scope.decide(&x.dim(1).gt(1024))? && !scope.decide(&x.dim(1).equals(0))?);
    refusal(Undecided, scope.decide(&x.dim(2).gt(1)));
    assert!(scope.decide_or(&x.dim(2).gt(1), true)?);
    scope.set_example(&x.dim(2), 3)?;
    assert_eq!((scope.example(&x.numel())?, scope.specialize(&x.dim(0))?), (12_288, 2));
    scope.add_decision(&x.dim(2).lt(9))?;
    refusal(Requirement, scope.require(&x.dim(2).equals(4)));
    assert_eq!(
        Vec::from_iter(scope.guards()?.iter().map(|guard| guard.kind)),
        [GuardKind::Decision; 3]
    );

    let count = scope.add_data_size("count", 0, x.dim(1))?;
    assert_eq!(scope.upper_bound(&count)?, x.dim(1));
    assert_eq!(scope.upper_bound_without(&(count + x.dim(2)), &[x.dim(2)])?, x.dim(1) + 8);
    assert!(refusal(Name, scope.map_inputs(&[8])).contains('7'));
    scope.map_inputs(&[7])?;
    assert_eq!(scope.mapped(&x)?, Shape::input(0));
    Ok(())
}

#[test]
fn one_graph_inlines_into_another() -> Result<()> {
    let (mut callee, mut caller) = (Scope::new(), Scope::new());
    callee.parse_statements("input x: [rows, 2*half]\nparam k\noutput y = [rows * k, half]")?;

    let outputs = caller.inline(&callee, &[parsed("[n, 64]")], &[3.into()])?;
    assert_eq!(caller.simplify(&outputs[0])?, parsed("[n * 3, 32]"));
    refusal(Argument, caller.inline(&callee, &[], &[]));
    Ok(())
}

#[test]
fn size_rules_say_what_to_pad_to() -> Result<()> {
    let (h, mut scope) = (Dim::symbol("h"), Scope::new());
    scope.set_origin("pool");
    scope.require(&parsed("(h - 4) % 8 == 0 and h > 15"))?;
    for index in 0..20 {
        scope.require(&Dim::symbol(format!("w{index}")).le(index))?;
    }

    let (rules, rule) = (scope.size_rules()?, scope.size_rule(&h)?);
    assert_eq!((rules.len(), &rules[0]), (21, &rule));
    assert_eq!(
        (rule.size, rule.bounds.low, rule.period, &*rule.origin),
        (Some(h.clone()), Some(20), Some(8), "pool")
    );
    assert_eq!(scope.nearest_size(&h, &rule.condition, 30, Direction::Up)?, Some(36));
    assert_eq!(scope.nearest_size(&h, &rule.condition, 19, Direction::Down)?, None);
    refusal(Name, scope.size_rule(&Dim::symbol("other")));
    Ok(())
}

#[test]
fn a_plan_keeps_live_buffers_apart() -> Result<()> {
    let buffers = [("n * 64", 0..=1), ("n * n", 1..=2), ("n * 32", 2..=3), ("u", 0..=3)]
        .map(|(bytes, steps)| Buffer { bytes: parsed(bytes), steps });
    let mut options = PlanOptions { alignment: 16, typical: vec![(Dim::symbol("n"), 1..=512)] };
    let mut scope = Scope::new();
    scope.add_data_size("u", 0, i64::MAX)?;
    let plan = scope.plan_memory(&buffers, &options)?;
    let peak = scope.find_peaks(&buffers, &options)?.remove(0);

    assert_eq!((&plan.offsets[3], peak.step), (&None, 1));
    for n in [0, 1, 7, 1000] {
        let value = |size: &Dim| size.eval_with(&[], &[("n", n)]).unwrap();
        let [a, b, c] = [0, 1, 2].map(|i| {
            let start = value(plan.offsets[i].as_ref().unwrap());
            assert_eq!(start % 16, 0);
            start..start + value(&buffers[i].bytes)
        });
        assert!([&a, &c].iter().all(|other| other.end <= b.start || b.end <= other.start));
        assert!(a.end.max(b.end).max(c.end) <= value(&plan.arena));
        assert_eq!(value(&plan.arena), value(&peak.bytes));
    }
    options.alignment = 0;
    refusal(Argument, scope.plan_memory(&buffers, &options));
    Ok(())
}

#[test]
fn a_scope_at_its_limit_fails_and_recovers() -> Result<()> {
    let size: Dim = (0..5000).map(|term| Dim::symbol("n") * term).sum();
    let mut scope = Scope::new();

    scope.set_memory_limit(scope.memory_used() + 20_000);
    refusal(Limit, scope.simplify(&size));
    scope.set_memory_limit(usize::MAX);
    assert_eq!(scope.simplify(&size)?.eval_with(&[], &[("n", 1)])?, 4999 * 2500);
    Ok(())
}
