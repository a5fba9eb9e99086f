use std::collections::HashSet;

use dimexpr::ErrorKind::{self, Axis, DivisionByZero, Limit, Name, Overflow, Syntax, Type};
use dimexpr::{
    BinaryOp, Condition, ConditionNode, Dim, DimNode, Expr, Result, Scope, Shape, ShapeNode, Slice,
};

use crate::{parsed, refusal};

#[test]
fn operators_build_what_the_language_says() {
    let (n, rows) = (Dim::symbol("n"), 3_usize);
    let mut assigned = n.clone();
    assigned += 1;
    assigned /= &n;
    let cases = [
        (2 * &n - 1, "2 * n - 1"),
        (rows % n.clone(), "3 % n"),
        (7_i64 / -&n, "7 // -n"),
        ((&n << 1) >> 2, "n << 1 >> 2"),
        ((&n & 3) | (4 ^ &n), "n & 3 | xor(4, n)"),
        (assigned, "(n + 1) // n"),
        (n.min(1).max(rows).align(8), "align(max(min(n, 1), 3), 8)"),
        (n.div_ceil(2).div_exact(3).pow(4), "exactdiv(ceildiv(n, 2), 3) ** 4"),
        (n.gcd(4).lcm(6), "lcm(gcd(n, 4), 6)"),
        (n.isqrt().floor_log2().ceil_log2(), "ceil(log2(floor(log2(isqrt(n)))))"),
        (n.abs().next_power_of_two(), "next_power_of_2(abs(n))"),
        ((n.lt(1) & !n.le(2) | n.gt(3)).select(0, &n), "0 if n < 1 and not n <= 2 or n > 3 else n"),
        ((n.ge(1) ^ n.not_equals(2)).select(0, 1), "0 if (n >= 1) != (n != 2) else 1"),
        ([&n, &n].into_iter().sum(), "n + n"),
        ([2, 3].into_iter().product(), "2 * 3"),
        (std::iter::empty::<Dim>().product(), "1"),
        (Dim::tensor(u64::MAX >> 1, 1), "tensor(9223372036854775807).d1"),
        (Dim::symbol("batch `size`"), "`batch ``size```"),
    ];
    for (built, text) in cases {
        assert_eq!(built, parsed(text));
    }
}

#[test]
fn a_host_can_match_on_nodes() -> Result<()> {
    let x = Shape::input(2);
    assert_eq!(x.dim(-1).node(), DimNode::Input { index: 2, axis: -1 });
    assert_eq!(Dim::tensor(u64::MAX, 1).node(), DimNode::Tensor { id: u64::MAX, axis: 1 });
    assert_eq!(x.numel().node(), DimNode::Numel(x.clone()));
    assert_eq!(x.rank().node(), DimNode::Rank(x.clone()));
    assert_eq!(x.node(), ShapeNode::Input(2));
    assert_eq!(Shape::tensor(9).node(), ShapeNode::Tensor(9));
    assert_eq!(Shape::from([4]).node(), ShapeNode::List(vec![4.into()]));
    assert_eq!(x.slice(1..)?.node(), ShapeNode::Other);
    assert_eq!(x.equals(&x).node(), ConditionNode::Other);

    let DimNode::Binary(BinaryOp::Add, rounded, _) = parsed::<Dim>("floor(n / 2) + 1").node()
    else {
        panic!()
    };
    assert_eq!(rounded.node(), DimNode::Other);
    assert_eq!(Scope::new().lower(&rounded)?, Dim::symbol("n") / 2);
    assert_eq!(parsed::<Dim>("n / 2 // 3").node(), DimNode::Other);
    assert_eq!(parsed::<Condition>("n < 1.5").node(), ConditionNode::Other);
    Ok(())
}

#[test]
fn equality_is_of_structure_until_made_canonical() -> Result<()> {
    let (h, w) = (Dim::symbol("h"), Dim::symbol("w"));
    assert_eq!(HashSet::from([&h * &w, parsed("h * w"), &w * &h]).len(), 2);
    assert_eq!(Scope::new().canonical(&(&h * &w))?, Scope::new().canonical(&(&w * &h))?);
    assert_ne!(Scope::new().canonical(&(&h * &w))?, Scope::new().canonical(&(&w + &h))?);
    Ok(())
}

#[test]
fn text_keeps_all_of_the_language() -> Result<()> {
    let texts = [
        "floor(float32(n) * 0.7) + round(sqrt(n))",
        "[*in0[1:-1], in1.shape[-1], sum(in0), max(in0, default=0)]",
        "as_strides([n, -1])",
        "in0 == []",
        "[n, ?]",
    ];
    for text in texts {
        assert_eq!(parsed::<Expr>(text).to_string(), text);
    }
    assert_eq!(parsed::<Dim>("floor(n * 0.7)").eval_with(&[], &[("n", 10)])?, 7);
    assert_eq!(parsed::<Dim>("in0.d0 / 2").eval(&[&[6]])?, 3);
    refusal(ErrorKind::Domain, parsed::<Dim>("in0.d0 / 2").eval(&[&[7]]));
    assert_eq!(format!("{:>4}", Dim::from(7)), "   7");
    Ok(())
}

#[test]
fn unusual_trees_read_back() -> Result<()> {
    let (x, less) = (Shape::input(0), Dim::symbol("n") - 1);
    let list = Shape::from([less.clone(), x.dim(-3)]);
    let joined = Shape::join(&[x.slice(1..)?, list.clone()])?;
    let deep = (0..200).fold(less.clone(), |size, _| size / 2);
    let names = ["L['k']", "None", "max", "let", "x.shape", "in0", "größe", "a#b"];
    let mut trees: Vec<Expr> = vec![
        Dim::tensor(u64::MAX, 0).into(),
        Dim::from(i64::MIN).pow(-1).into(),
        list.numel().into(),
        list.rank().into(),
        (list.numel() + Shape::from([&less - 5, &less / 2 - 9]).numel()).into(),
        x.slice(1..)?.dim(2).into(),
        joined.numel().into(),
        joined.dim(3).into(),
        x.equals(&list).into(),
        list.equals(&list).into(),
        Shape::from([deep.clone(), deep]).into(),
        Shape::from([less.div_exact(&less * 2)]).into(),
        Shape::strides([-less]).into(),
        list.slice(1..)?.into(),
        list.into(),
        joined.into(),
    ];
    trees.extend(names.map(|name| Expr::from(Dim::symbol(name) + 1)));
    for tree in trees {
        assert_eq!(tree.to_string().parse(), Ok(tree));
    }
    Ok(())
}

#[test]
fn text_that_says_more_or_something_else_is_refused() {
    assert!(refusal(Syntax, "n given n > 2".parse::<Dim>()).contains("n > 2"));
    assert_eq!(
        refusal(Type, "n > 2".parse::<Dim>()),
        "expected an integer, but found a condition: `n > 2`"
    );

    let error = "1 + ceildvi(n, 8)".parse::<Dim>().unwrap_err();
    assert_eq!(error.span().map(|span| (span.offset, span.length, span.column)), Some((4, 7, 5)));
    assert!(error.report("model.cfg", "1 + ceildvi(n, 8)").starts_with("model.cfg:1:5: error: "));
    assert!(error.report("", "é").contains(error.message()));
}

#[test]
fn evaluation_names_what_is_wrong() -> Result<()> {
    let (x, n) = (Dim::input(0, 1), Dim::symbol("n"));

    assert!(refusal(DivisionByZero, (6_i64 / &x).eval(&[&[1, 0]])).contains("6 // 0"));
    assert!(refusal(Name, (&x + &n).eval(&[&[1, 0]])).starts_with("n has no value"));
    assert!(refusal(Name, x.eval(&[])).contains("in0.d1"));
    assert!(refusal(Name, Dim::tensor(7, 0).eval(&[&[1]])).contains("tensor(7)"));
    assert!(refusal(Axis, x.eval(&[&[1]])).contains("in0"));
    assert!(refusal(ErrorKind::Shape, (&x - 3).eval(&[&[1, 0]])).contains("-3"));
    refusal(Axis, Condition::from(true).select(1, &x).eval(&[&[1]]));
    refusal(ErrorKind::Shape, Shape::new([-1]).eval_signed(&[], &[]));

    assert_eq!(Shape::strides([-&n]).eval_signed(&[], &[("n", 2)])?, [-2]);
    assert_eq!(n.equals(0).select(0, 6 / &n).eval_with(&[], &[("n", 0), ("unused", 1)])?, 0);
    assert_eq!(n.lt(5).select(&n - 5, (&n - 5).isqrt()).eval_signed(&[], &[("n", 1)])?, -4);
    assert_eq!(Shape::from([&n, &x]).numel().eval_with(&[&[1, 3]], &[("n", 2)])?, 6);
    refusal(ErrorKind::Shape, Shape::from([-1, -1]).numel().eval(&[]));
    assert!(!(x.gt(0) & Dim::from(6).is_multiple_of(&x)).eval(&[&[1, 0]])?);
    Ok(())
}

#[test]
fn shapes_of_any_rank_evaluate() -> Result<()> {
    let x = Shape::input(0);
    let split = Shape::join(&[x.slice(..-1)?, [x.dim(-1) / 2, 2.into()].into()])?;

    assert_eq!(split.eval(&[&[5, 3, 8]])?, [5, 3, 4, 2]);
    assert_eq!(x.slice(Slice::new(.., -1))?.eval(&[&[5, 3, 8]])?, [8, 3, 5]);
    assert_eq!((x.rank() + x.numel()).eval(&[&[1 << 31, 1 << 31, 1 << 31, 0]])?, 4);
    assert_eq!(Shape::new([0; 0]).eval(&[])?, [0; 0]);
    Ok(())
}

#[test]
fn tensors_map_to_inputs() -> Result<()> {
    let size = Dim::tensor(7, 0) * Dim::tensor(3, 1) + Dim::symbol("n");

    assert_eq!((size.tensors()?, size.symbols()?), (vec![7, 3], vec!["n".to_owned()]));
    assert_eq!(size.map_tensors(&[3, 7])?, parsed("in1.d0 * in0.d1 + n"));
    assert_eq!(size.map_tensors(&[3, 7])?.inputs()?, [1, 0]);
    assert!(refusal(Name, size.map_tensors(&[7])).contains('3'));
    assert_eq!(size.substitute(&[(Dim::tensor(3, 1), 2.into())])?, parsed("tensor(7).d0 * 2 + n"));
    refusal(Type, size.substitute::<Expr>(&[(parsed("n"), parsed("true"))]));
    Ok(())
}

#[test]
fn malformed_trees_are_errors_and_still_display() {
    let cases = [
        (Dim::symbol(""), Name),
        (Dim::symbol("two\nlines"), Name),
        (Dim::input(usize::MAX, 0), Limit),
        (Dim::input(0, usize::MAX), Axis),
        (Dim::hole() + 1, Type),
        (Shape::new([1; 1000]).numel(), Limit),
    ];
    for (size, kind) in cases {
        let message = refusal(kind, size.eval(&[&[1]]));
        assert_eq!(size.to_string(), format!("<{message}>"));
        refusal(kind, Scope::new().simplify(&size));
    }
    assert_eq!(Shape::from([1]).dim(i64::MIN).eval(&[]).unwrap_err().kind(), Axis);
    refusal(Overflow, Dim::from(u64::MAX).eval(&[]));
    if size_of::<usize>() == 8 {
        refusal(Overflow, Dim::input(0, 0).eval(&[&[usize::MAX]]));
    }
}

fn on_a_small_stack(work: fn() -> Result<()>) -> Result<()> {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap()
}

#[test]
fn a_deep_tree_needs_no_stack() -> Result<()> {
    on_a_small_stack(|| {
        let chain = |start| (0..30_000).fold(start, |size, _| 1 + size);
        let size: Dim = chain(Dim::input(0, 0));

        assert!(size == chain(Dim::input(0, 0)) && size != chain(Dim::input(0, 1)));
        assert_eq!(size.eval(&[&[5]])?, 30_005);
        assert!(size.to_string().parse::<Dim>()? == size);
        assert_eq!(Scope::new().simplify(&size)?.eval(&[&[5]])?, 30_005);
        Ok(())
    })
}

#[test]
fn a_shared_tree_is_never_unfolded() -> Result<()> {
    on_a_small_stack(|| {
        let doubled = || (0..100).fold(Dim::input(0, 0), |size, _| (&size + &size) / 2);
        let size = doubled();

        assert!(size == doubled());
        assert_eq!(size.eval(&[&[5]])?, 5);
        assert!(size.to_string().len() < 10_000 && size.to_string().parse::<Dim>()? == size);
        Ok(())
    })
}

#[cfg(feature = "serde")]
#[test]
fn serde_stores_text() -> serde_json::Result<()> {
    let stored = r#"["in0.d0 // 2","n > 1","[n, 4]","{gpu: 8}"]"#;
    let values: (Dim, Condition, Shape, dimexpr::Extent) = serde_json::from_str(stored)?;

    assert_eq!(values.0, Dim::input(0, 0) / 2);
    assert_eq!(serde_json::to_string(&values)?, stored);
    assert!(serde_json::from_str::<Dim>(r#""n +""#).is_err());
    assert!(serde_json::to_string(&Dim::symbol("")).is_err());
    assert!(serde_json::to_string(&Shape::new([2]).dim(1)).is_err());
    assert_eq!(serde_json::to_string(&Shape::new([Dim::hole()]))?, r#""[?]""#);
    Ok(())
}
