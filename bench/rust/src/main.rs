//! dimexpr-bench SIMPLIFY_TABLE PROVE_TABLE measures the crate beside its peers, for rust_rows.cpp.
//!
//! Each race is on the queries that the peer can express. It prints one line: the work, the peer,
//! the target, our nanoseconds in each pass, the peer's, how many of our answers are wrong and of
//! how many, and a note.

mod cases;
mod engines;

use std::cell::RefCell;
use std::collections::HashSet;
use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use cases::{Case, Term};
use dimexpr::{Condition, Dim, Work};
use engines::{Dimexpr, Engine, Rten, Tract};

/// Our nanoseconds in each pass, and the peer's.
type Passes = (Vec<f64>, Vec<f64>);

fn report(
    work: &str,
    peer: &str,
    target: u32,
    (ours, theirs): Passes,
    [wrong, count]: [usize; 2],
    note: &str,
) {
    let join = |times: Vec<f64>| Vec::from_iter(times.iter().map(f64::to_string)).join(" ");
    println!(
        "{work}\t{peer}\t{target}\t{}\t{}\t{wrong}\t{count}\t{note}",
        join(ours),
        join(theirs)
    );
}

fn nanoseconds_of(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e9
}

/// Every attempt has a new engine that knows the facts already, so no answer comes from a cache.
/// The least of a few is kept, since the first warms the processor.
fn time_of<E: Engine, T>(case: &Case, mut attempt: impl FnMut(&mut E) -> T) -> f64 {
    const SLOW: f64 = 1e6;
    let mut least = f64::INFINITY;

    for _ in 0..3 {
        let mut engine = E::new(case);
        least = least.min(nanoseconds_of(|| drop(black_box(attempt(&mut engine)))));
        if least > SLOW {
            break;
        }
    }
    least
}

/// The two take turns at each item. A pass's figure is its median item's.
fn race<T>(items: &[T], times_of: impl Fn(&T) -> (f64, f64)) -> Passes {
    let median =
        |mut times: Vec<f64>| *times.select_nth_unstable_by(items.len() / 2, f64::total_cmp).1;
    let pass = |_| {
        let (ours, theirs) = items.iter().map(&times_of).unzip();
        (median(ours), median(theirs))
    };
    (0..3).map(pass).unzip()
}

struct Sample<'a> {
    case: &'a Case,
    term: Term,
    values: Vec<i64>,
    right: i64,
}

fn sizes_for<E: Engine>(cases: &[Case]) -> Vec<Sample<'_>> {
    let sized = cases.iter().filter_map(|case| {
        let term = case.term_of(&Dim::try_from(case.goal.clone()).ok()?)?;
        let (values, right) = case.sample()?;
        E::new(case).build(&term).map(|_| Sample { case, term, values, right })
    });
    sized.collect()
}

fn simplified<E: Engine>(engine: &mut E, term: &Term) -> E::Size {
    engine.simplify(engine.build(term).expect("the others were left out"))
}

fn evaluators<'a, E: Engine>(
    sizes: &[Sample<'a>],
) -> Vec<impl FnMut() -> Option<i64> + use<'a, E>> {
    let evaluator = |size: &Sample<'a>| {
        let mut engine = E::new(size.case);
        let simplest = simplified(&mut engine, &size.term);
        engine.evaluator(simplest, size.case.named(&size.values))
    };
    sizes.iter().map(evaluator).collect()
}

/// These check no facts, since the peers' evaluators do not.
fn programs<'a>(
    sizes: &[Sample<'_>],
    work: &'a RefCell<Work>,
) -> Vec<impl FnMut() -> Option<i64> + use<'a>> {
    let program = |size: &Sample<'_>| {
        let mut scope = Dimexpr::without_facts(size.case).scope;
        scope.add_output("", &simplified(&mut Dimexpr::new(size.case), &size.term)).unwrap();
        let (program, values) = (scope.compile().unwrap(), size.values.clone());
        move || program.run(&[], &values, &mut work.borrow_mut()).ok()?.value(0).ok()
    };
    sizes.iter().map(program).collect()
}

fn count_wrong(sizes: &[Sample<'_>], evaluators: &mut [impl FnMut() -> Option<i64>]) -> usize {
    sizes
        .iter()
        .zip(evaluators)
        .map(|(size, evaluate)| usize::from(evaluate() != Some(size.right)))
        .sum()
}

/// A peer's division may round toward zero, where the tables' rounds down.
fn differing(count: usize) -> String {
    if count == 0 { String::new() } else { format!("; it differs on {count}") }
}

fn race_simplifiers<E: Engine>(table: &str, cases: &[Case], target: u32) {
    fn operations_left<E: Engine>(sizes: &[Sample<'_>]) -> usize {
        let left = |size: &Sample<'_>| simplified(&mut E::new(size.case), &size.term);
        sizes.iter().map(|size| E::count_operations(&left(size), &mut HashSet::new())).sum()
    }
    let sizes = sizes_for::<E>(cases);
    let passes = race(&sizes, |Sample { case, term, .. }| {
        (
            time_of::<Dimexpr, _>(case, |ours| simplified(ours, term)),
            time_of::<E, _>(case, |peer| simplified(peer, term)),
        )
    });
    let note = format!(
        "on {} of {} we leave {} operations, it {}{}",
        sizes.len(),
        cases.len(),
        operations_left::<Dimexpr>(&sizes),
        operations_left::<E>(&sizes),
        differing(count_wrong(&sizes, &mut evaluators::<E>(&sizes))),
    );
    let wrong = count_wrong(&sizes, &mut evaluators::<Dimexpr>(&sizes));
    report(
        &format!("Build and simplify `{table}`, median"),
        E::NAME,
        target,
        passes,
        [wrong, sizes.len()],
        &note,
    );
}

fn race_evaluators<E: Engine>(
    work: &str,
    sizes: &[Sample<'_>],
    mut ours: Vec<impl FnMut() -> Option<i64>>,
    target: u32,
) {
    fn time_each(evaluators: &mut [impl FnMut() -> Option<i64>]) -> f64 {
        const REPEATS: usize = 8;
        let time = nanoseconds_of(|| {
            for _ in 0..REPEATS {
                evaluators.iter_mut().for_each(|evaluate| _ = black_box(evaluate()));
            }
        });
        time / (REPEATS * evaluators.len()) as f64
    }
    let mut theirs = evaluators::<E>(sizes);
    let passes = (0..101).map(|_| (time_each(&mut ours), time_each(&mut theirs))).unzip();
    let note = format!("{} sizes{}", sizes.len(), differing(count_wrong(sizes, &mut theirs)));
    report(work, E::NAME, target, passes, [count_wrong(sizes, &mut ours), sizes.len()], &note);
}

fn race_evaluating<E: Engine>(table: &str, cases: &[Case], [compiled, walked]: [u32; 2]) {
    let sizes = sizes_for::<E>(cases);
    race_evaluators::<E>(
        &format!("Evaluate `{table}` in turn, compiled"),
        &sizes,
        programs(&sizes, &RefCell::default()),
        compiled,
    );
    race_evaluators::<E>(
        &format!("Evaluate `{table}` in turn, as trees"),
        &sizes,
        evaluators::<Dimexpr>(&sizes),
        walked,
    );
}

fn race_provers<E: Engine>(table: &str, cases: &[Case], target: u32) {
    let (mut expressible, mut count) = (Vec::new(), 0);
    let (mut right, mut wrong) = ([0; 2], [0; 2]);

    for case in cases {
        let Ok(expected) = case.expected.parse::<bool>() else { continue };
        let goal = Condition::try_from(case.goal.clone()).unwrap();
        let ours = Dimexpr::new(case).decide(&goal);
        let theirs = case.claim_of(&goal).and_then(|claim| {
            let truth = E::new(case).truth(&claim).ok()?;
            expressible.push((case, claim));
            truth
        });
        for (side, truth) in [ours, theirs].into_iter().enumerate() {
            right[side] += usize::from(truth == Some(expected));
            wrong[side] += usize::from(truth == Some(!expected));
        }
        count += 1;
    }
    let passes = race(&expressible, |(case, claim)| {
        (
            time_of::<Dimexpr, _>(case, |ours| ours.truth(claim)),
            time_of::<E, _>(case, |peer| peer.truth(claim)),
        )
    });
    let note = format!("of {count} we decide {}, it {}{}", right[0], right[1], differing(wrong[1]));
    report(
        &format!("Build and decide `{table}`, median"),
        E::NAME,
        target,
        passes,
        [wrong[0], count],
        &note,
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let [simplify, prove] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        return Err("usage: dimexpr-bench SIMPLIFY_TABLE PROVE_TABLE".into());
    };
    let name_of = |path| Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let (sizes, claims) = (Case::read_table(simplify)?, Case::read_table(prove)?);

    race_simplifiers::<Tract>(&name_of(simplify), &sizes, 10);
    race_simplifiers::<Rten>(&name_of(simplify), &sizes, 2);
    race_provers::<Tract>(&name_of(prove), &claims, 20);
    race_provers::<Rten>(&name_of(prove), &claims, 0);
    race_evaluating::<Tract>(&name_of(simplify), &sizes, [4, 1]);
    race_evaluating::<Rten>(&name_of(simplify), &sizes, [0, 0]);
    Ok(())
}
