use dimexpr::ErrorKind::{Argument, Format, Miss, Overflow, Rank, Shape, Syntax};
use dimexpr::{ErrorKind, Program, Result, Type, Work};

use crate::refusal;

const SOURCE: &str = "input x: [*lead, width]
param signed shift
guard width > 1, \"model.rs:3\"
output y = [*lead, 2, width]
output moved = width + shift
output steps = as_strides([shift, 1])
output is_even = width % 2 == 0";

#[test]
fn outputs_are_read_by_type() -> Result<()> {
    let (program, mut work) = (Program::compile(SOURCE)?, Work::default());
    let outputs = program.run(&[&[5, 6, 4]], &[-9], &mut work)?;

    assert_eq!(format!("{outputs:?}"), "[[5, 6, 2, 4], -5, [-9, 1], true]");
    assert_eq!((outputs.shape(0)?, outputs.value(1)?), (&[5, 6, 2, 4][..], -5));
    assert_eq!((outputs.list(2)?, outputs.holds(3)?), (&[-9, 1][..], true));
    refusal(Shape, outputs.size(1));
    refusal(Shape, outputs.shape(2));
    assert_eq!(refusal(ErrorKind::Type, outputs.size(0)), "output 0 is a shape, not an integer");
    assert_eq!(refusal(Argument, outputs.shape(4)), "there is no output 4: the program has 4");
    Ok(())
}

#[test]
fn ports_describe_a_program() -> Result<()> {
    let program = Program::compile(SOURCE)?;
    let outputs = Vec::from_iter(program.outputs().iter().map(|port| (port.value_type, port.rank)));

    assert_eq!(
        outputs,
        [(Type::Shape, None), (Type::Dim, None), (Type::Shape, Some(2)), (Type::Condition, None)]
    );
    assert!(program.inputs()[0].name == "x" && program.parameters()[0].is_signed);
    assert_eq!((program.find_input("x"), program.find_parameter("shift")), (Some(0), Some(0)));
    assert_eq!((program.find_output("steps"), program.find_output("x")), (Some(2), None));
    Ok(())
}

#[test]
fn bad_inputs_are_errors() -> Result<()> {
    let program = Program::compile(SOURCE)?;
    // It is used for a smaller program first.
    let mut work = Program::compile("1")?.work();

    let miss = program.run(&[&[1]], &[0], &mut work).unwrap_err();
    assert_eq!((miss.kind(), miss.code(), miss.guard()), (Miss, 1, Some(0)));
    assert!(miss.message().starts_with("model.rs:3: "));
    assert!(
        program.accepts(&[&[2]], &[0], &mut work)? && !program.accepts(&[&[1]], &[0], &mut work)?
    );
    refusal(Rank, program.accepts(&[&[]], &[0], &mut work));
    refusal(Argument, program.run(&[], &[0], &mut work));
    refusal(Argument, program.run(&[&[2]], &[], &mut work));
    refusal(Overflow, program.run(&[&[2]], &[i64::MAX], &mut work));
    assert!(program.run(&[&[2; 1000]], &[0], &mut work).is_err());
    if size_of::<usize>() == 8 {
        refusal(Overflow, program.run(&[&[2, usize::MAX]], &[0], &mut work));
        refusal(Overflow, program.run(&[&[usize::MAX, 2]], &[0], &mut work));
    }
    refusal(Syntax, Program::compile("1 +"));
    Ok(())
}

#[test]
fn a_saved_program_loads_and_a_damaged_one_does_not() -> Result<()> {
    let program = Program::compile(SOURCE)?;
    let (bytes, stripped) = (program.save(), program.save_stripped());

    assert!(stripped.len() < bytes.len());
    for saved in [&bytes, &stripped] {
        assert_eq!(Program::load(saved)?.run(&[&[4]], &[1], &mut program.work())?.size(1)?, 5);
    }
    for length in 0..bytes.len() {
        refusal(Format, Program::load(&bytes[..length]));
    }
    Ok(())
}

#[test]
fn threads_share_a_program() -> Result<()> {
    let program = &Program::compile("in0.d0 * 3")?;
    std::thread::scope(|threads| {
        for start in [0, 1000, 2000] {
            threads.spawn(move || {
                let mut work = program.work();
                for n in start..start + 1000 {
                    assert_eq!(program.run(&[&[n]], &[], &mut work).unwrap().size(0), Ok(3 * n));
                }
            });
        }
    });
    Ok(())
}

#[test]
fn a_partial_run_gives_what_needs_no_data() -> Result<()> {
    let program = Program::compile(
        "input x: [n]\nparam data count <= n\noutput a = [count, n]\noutput b = n - 4\n\
         output c = count\noutput d = [n] if count > 1 else []",
    )?;
    let before = [Some(vec![None, Some(3)]), Some(vec![Some(-1)]), Some(vec![None]), None];

    assert_eq!(program.run_partial(&[&[3]], &[None])?, before);
    assert_eq!(program.run_partial(&[&[3]], &[Some(2)])?[3], Some(vec![Some(3)]));
    refusal(Argument, program.run_partial(&[&[3]], &[]));
    Ok(())
}

#[test]
fn inputs_are_worked_out_from_names() -> Result<()> {
    let program = Program::compile(
        "input ids: [batch, seq]\ninput cache: [batch, past, 64]\noutput n = past",
    )?;
    let inputs = [Some(&[2, 5][..]), None];

    assert_eq!(program.complete_inputs(&inputs, &[("past", 7)])?, [vec![2, 5], vec![2, 7, 64]]);
    assert!(refusal(Argument, program.complete_inputs(&inputs, &[])).contains("past"));
    refusal(Argument, Program::compile("in0.d0")?.complete_inputs(&inputs, &[]));
    assert_eq!(program.axis_names(), ["batch", "seq", "past"]);

    let shifted = Program::compile("param signed k\ninput x: [n + k]\noutput y = n")?;
    assert_eq!(shifted.complete_inputs(&[None], &[("n", 5), ("k", -2)])?, [[3]]);
    Ok(())
}
