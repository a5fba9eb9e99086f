//! A small tracer. It runs a model once, on tensors that have no data, and gets a graph whose
//! `reshape` holds expressions of the input's sizes. That one graph then runs on other shapes.

use dimexpr::{Condition, Dim, ErrorKind, Program, Result, Scope, Shape};

#[derive(Debug, PartialEq)]
struct Tensor {
    shape: Vec<usize>,
    data: Vec<f32>,
}

/// Each operation reads the result of the one before. It keeps its sizes as plain values, and needs
/// no context to run.
#[derive(Debug)]
enum Operation {
    Reshape(Vec<Dim>),
    SumLastAxis,
}

/// The sizes of a tensor while it is traced.
struct Traced(Vec<Dim>);

struct Tracer {
    scope: Scope,
    operations: Vec<Operation>,
}

impl Tracer {
    fn reshape(&mut self, x: Traced, target: impl Into<Shape>) -> Result<Traced> {
        let shape = self.scope.reshape(&x.0.into(), &target.into())?;
        let sizes = self.scope.dims(&shape)?;
        self.operations.push(Operation::Reshape(sizes.clone()));
        Ok(Traced(sizes))
    }

    fn sum_last_axis(&mut self, x: Traced) -> Result<Traced> {
        let shape = self.scope.reduce(&x.0.into(), &[-1])?;
        self.operations.push(Operation::SumLastAxis);
        Ok(Traced(self.scope.dims(&shape)?))
    }

    fn branch(&mut self, condition: Condition) -> Result<bool> {
        self.scope.decide(&condition)
    }
}

/// Sums neighbours in pairs, and flattens a batch of more than one row.
fn model(tracer: &mut Tracer, x: Traced) -> Result<Traced> {
    let (rows, columns) = (x.0[0].clone(), x.0[1].clone());

    tracer.scope.set_origin("pairs");
    let pairs = tracer.reshape(x, [rows.clone(), columns / 2, 2.into()])?;
    let sums = tracer.sum_last_axis(pairs)?;
    tracer.scope.set_origin("flatten");
    if tracer.branch(rows.gt(1))? { tracer.reshape(sums, [Dim::hole()]) } else { Ok(sums) }
}

struct Graph {
    guards: Program,
    operations: Vec<Operation>,
}

impl Graph {
    fn trace(example: &[usize]) -> Result<Self> {
        const ID: u64 = 7;
        let mut tracer = Tracer { scope: Scope::new(), operations: Vec::new() };
        let x = tracer.scope.trace_tensor(ID, example)?;
        let x = Traced(tracer.scope.dims(&x)?);

        model(&mut tracer, x)?;

        // Only now is it known which tensors are the inputs.
        let Tracer { mut scope, mut operations } = tracer;
        scope.map_inputs(&[ID])?;
        for operation in &mut operations {
            if let Operation::Reshape(sizes) = operation {
                *sizes = sizes.iter().map(|size| scope.mapped(size)).collect::<Result<_>>()?;
            }
        }
        Ok(Self { guards: scope.compile()?, operations })
    }

    fn run(&self, input: &Tensor) -> Result<Tensor> {
        let inputs = [input.shape.as_slice()];
        let (mut shape, mut data) = (input.shape.clone(), input.data.clone());

        self.guards.run(&inputs, &[], &mut self.guards.work())?;
        for operation in &self.operations {
            match operation {
                Operation::Reshape(sizes) => {
                    shape = sizes.iter().map(|size| size.eval(&inputs)).collect::<Result<_>>()?;
                }
                Operation::SumLastAxis => {
                    let length = shape.pop().expect("the trace has checked the rank");
                    let rows = 0..shape.iter().product();
                    data = rows
                        .map(|row: usize| data[row * length..][..length].iter().sum())
                        .collect();
                }
            }
        }
        Ok(Tensor { shape, data })
    }
}

fn counting(rows: usize, columns: usize) -> Tensor {
    Tensor { shape: vec![rows, columns], data: (0..rows * columns).map(|i| i as f32).collect() }
}

fn main() -> Result<()> {
    let graph = Graph::trace(&[2, 4])?;

    println!("{:?}", graph.operations);
    for input in [counting(2, 4), counting(3, 6), counting(1, 4), counting(2, 3)] {
        match graph.run(&input) {
            Ok(output) => println!("{:?} gives {output:?}", input.shape),
            Err(error) if error.kind() == ErrorKind::Miss => {
                let output = Graph::trace(&input.shape)?.run(&input)?;
                println!("{:?} needs another trace, which gives {output:?}", input.shape);
            }
            Err(error) => println!("{:?} is refused: {error}", input.shape),
        }
    }
    Ok(())
}

#[test]
fn one_trace_serves_several_shapes() -> Result<()> {
    let graph = Graph::trace(&[2, 4])?;

    assert_eq!(
        graph.run(&counting(2, 4))?,
        Tensor { shape: vec![4], data: vec![1.0, 5.0, 9.0, 13.0] }
    );
    assert_eq!(graph.run(&counting(3, 2))?, Tensor { shape: vec![3], data: vec![1.0, 5.0, 9.0] });
    assert_eq!(graph.run(&counting(1, 4)).unwrap_err().kind(), ErrorKind::Miss);
    assert_eq!(graph.run(&counting(2, 3)).unwrap_err().kind(), ErrorKind::Shape);
    main()
}
