//! Compiled programs, and running them.

use std::fmt;
use std::ops::Range;

use crate::error::{Error, ErrorKind, Result, to_size, to_sizes, to_words};
use crate::expression::Type;
use crate::sys::{self, Dims, NamedValue, OwnedProgram, Status, Text};

/// A compiled scope: it checks the inputs and guards, and computes every output.
///
/// It never changes, and serves any number of threads, each with a [`Work`] of its own.
///
/// ```
/// use dimexpr::Program;
///
/// let program = Program::compile("reshape(in0, [rows, -1])")?;
/// let mut work = program.work();
/// assert_eq!(program.run(&[&[2, 3, 4]], &[4], &mut work)?.shape(0)?, [4, 6]);
/// # Ok::<(), dimexpr::Error>(())
/// ```
pub struct Program {
    compiled: OwnedProgram,
    work_count: usize,
    inputs: Vec<Port>,
    parameters: Vec<Port>,
    outputs: Vec<Port>,
}

/// An input, parameter or output of a [`Program`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// It may be empty.
    pub name: String,
    /// What it holds.
    pub value_type: Type,
    /// Of a shape, unless that varies.
    pub rank: Option<usize>,
    /// False for an input that is never looked at, or a parameter that is never used.
    pub is_read: bool,
    /// For a parameter: it may be negative.
    pub is_signed: bool,
    /// For a parameter: it depends on data, so [`Program::run_partial`] can do without it.
    pub is_data: bool,
    offset: usize,
}

/// The memory of a run, to be used again. It grows to fit any program, and then a run that succeeds
/// allocates nothing.
#[derive(Default)]
pub struct Work(sys::Work);

/// What a run computed, by the index of each output.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    ports: &'a [Port],
    work: &'a sys::Work,
}

impl From<sys::Port<'_>> for Port {
    fn from(port: sys::Port<'_>) -> Self {
        let value_type = Type::from_c(port.r#type).unwrap_or(Type::Dim);
        Self {
            name: port.name.to_lossy_string(),
            value_type,
            rank: port.rank.try_into().ok().filter(|_| value_type == Type::Shape),
            is_read: port.is_read,
            is_signed: port.is_signed,
            is_data: port.is_data,
            offset: port.offset as usize,
        }
    }
}

fn to_input_words(inputs: &[&[usize]]) -> Result<Vec<Vec<i64>>> {
    inputs.iter().map(|shape| to_words(shape)).collect()
}

fn borrow_each(inputs: &[Vec<i64>]) -> Vec<Dims<'_>> {
    inputs.iter().map(|shape| Dims::new(shape)).collect()
}

impl Program {
    pub(crate) fn new(compiled: OwnedProgram) -> Self {
        let program = &*compiled;
        let ports = |count, port: &dyn Fn(usize) -> Port| (0..count).map(port).collect();
        Self {
            work_count: <sys::Work>::count_for(program),
            inputs: ports(sys::dx_input_count(program), &|i| sys::dx_input_port(program, i).into()),
            parameters: ports(sys::dx_parameter_count(program), &|i| {
                sys::dx_parameter_port(program, i).into()
            }),
            outputs: ports(sys::dx_output_count(program), &|i| {
                sys::dx_output_port(program, i).into()
            }),
            compiled,
        }
    }

    fn made_by(make: impl FnOnce(&mut sys::Error) -> Option<OwnedProgram>) -> Result<Self> {
        let mut error = sys::Error::default();
        make(&mut error).map(Self::new).ok_or_else(|| Error(Box::new(error)))
    }

    /// Compiles a query to a program with one output, or a `.dx` text to one with its outputs.
    pub fn compile(text: &str) -> Result<Self> {
        Self::made_by(|error| OwnedProgram::from_text(text, error))
    }

    /// Verifies and loads what [`save`](Self::save) wrote, in this release or an earlier one.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Self::made_by(|error| OwnedProgram::load(bytes, error))
    }

    /// The stored form, which is the same on every machine, and from C and Python.
    pub fn save(&self) -> Vec<u8> {
        self.compiled.save(0)
    }

    /// The stored form without the texts of errors, which keep their kinds and numbers.
    pub fn save_stripped(&self) -> Vec<u8> {
        self.compiled.save(sys::SAVE_STRIPPED)
    }

    /// The shapes that a run takes, in order.
    pub fn inputs(&self) -> &[Port] {
        &self.inputs
    }

    /// The integers that a run takes, as declared or first written.
    pub fn parameters(&self) -> &[Port] {
        &self.parameters
    }

    /// The names in the inputs' signatures, which [`complete_inputs`](Self::complete_inputs) takes.
    pub fn axis_names(&self) -> Vec<String> {
        let names = (0..).map(|index| sys::dx_axis_name(&self.compiled, index).to_lossy_string());
        names.take_while(|name| !name.is_empty()).collect()
    }

    /// What a run gives, in order.
    pub fn outputs(&self) -> &[Port] {
        &self.outputs
    }

    /// The index of the input with this name.
    pub fn find_input(&self, name: &str) -> Option<usize> {
        let mut index = 0;
        sys::dx_find_input(&self.compiled, Text::new(name), &mut index).then_some(index)
    }

    /// The index of the parameter with this name.
    pub fn find_parameter(&self, name: &str) -> Option<usize> {
        let mut index = 0;
        sys::dx_find_parameter(&self.compiled, Text::new(name), &mut index).then_some(index)
    }

    /// The index of the output with this name.
    pub fn find_output(&self, name: &str) -> Option<usize> {
        let mut index = 0;
        sys::dx_find_output(&self.compiled, Text::new(name), &mut index).then_some(index)
    }

    /// Memory that fits this program already.
    pub fn work(&self) -> Work {
        let mut work = Work::default();
        work.0.grow(self.work_count, self.inputs.len());
        work
    }

    #[inline]
    fn fit(&self, work: &mut Work) {
        if work.0.words().len() < self.work_count {
            work.0.grow(self.work_count, self.inputs.len());
        }
    }

    /// Checks the inputs and guards, and computes every output. A traced decision that does not
    /// hold is [`ErrorKind::Miss`].
    #[inline]
    pub fn run<'a>(
        &'a self,
        inputs: &[&[usize]],
        parameters: &[i64],
        work: &'a mut Work,
    ) -> Result<Outputs<'a>> {
        self.fit(work);
        match work.0.run(&self.compiled, inputs, parameters) {
            sys::DX_OK => Ok(Outputs { ports: &self.outputs, work: &work.0 }),
            status => Err(self.explain(status, inputs, parameters)),
        }
    }

    /// Runs only the checks, for a cache of traces: false, with no allocation, if a decision does
    /// not hold. Inputs that are wrong in another way are an error.
    #[inline]
    pub fn accepts(
        &self,
        inputs: &[&[usize]],
        parameters: &[i64],
        work: &mut Work,
    ) -> Result<bool> {
        self.fit(work);
        match work.0.check(&self.compiled, inputs, parameters) {
            sys::DX_OK => Ok(true),
            sys::DX_MISS => Ok(false),
            status => Err(self.explain(status, inputs, parameters)),
        }
    }

    /// A run is given no room for a message, which would cost more than most runs do.
    #[cold]
    fn explain(&self, status: Status, inputs: &[&[usize]], parameters: &[i64]) -> Error {
        let mut error = Box::new(sys::Error::new(status, "the program refuses these inputs"));
        match to_input_words(inputs) {
            Ok(words) => {
                sys::explain_run(&self.compiled, &borrow_each(&words), parameters, &mut error)
            }
            Err(too_large) => return too_large,
        };
        Error(error)
    }

    /// Runs before the data is seen: a parameter that depends on data may be `None`.
    ///
    /// It gives the elements of each output, where a number or condition has one, and `None` for
    /// each that needs what is missing. An output is `None` if even its rank does.
    pub fn run_partial(
        &self,
        inputs: &[&[usize]],
        parameters: &[Option<i64>],
    ) -> Result<Vec<PartialOutput>> {
        let words = to_input_words(inputs)?;
        Error::or_result(|outputs, error| {
            sys::run_partial(&self.compiled, &borrow_each(&words), parameters, outputs, error)
        })
    }

    /// Works out the inputs that are `None`, from their signatures, the other inputs, and the
    /// `values` of parameters and of names such as `batch`.
    pub fn complete_inputs(
        &self,
        inputs: &[Option<&[usize]>],
        values: &[(&str, i64)],
    ) -> Result<Vec<Vec<usize>>> {
        let mut shapes: Vec<_> =
            inputs.iter().map(|input| input.map(to_words).transpose()).collect::<Result<_>>()?;
        let values =
            Vec::from_iter(values.iter().map(|&(name, value)| NamedValue::new(name, value)));

        Error::unless_ok(|error| {
            sys::complete_inputs(&self.compiled, &mut shapes, &values, error)
        })?;
        let completed = shapes.iter().enumerate().map(|(index, shape)| match shape {
            Some(words) => to_sizes(words),
            None => Err(Error::new(
                ErrorKind::Argument,
                format_args!("the program has no input {index} to work out"),
            )),
        });
        completed.collect()
    }
}

/// An output of [`Program::run_partial`].
pub type PartialOutput = Option<Vec<Option<i64>>>;

impl<'a> Outputs<'a> {
    #[inline]
    fn port(&self, index: usize, wanted: Type) -> Result<&'a Port> {
        let port = self.ports.get(index).filter(|port| port.value_type == wanted);
        port.ok_or_else(|| refuse_output(self.ports, index, wanted))
    }

    #[inline]
    fn range_of_list(&self, index: usize) -> Result<Range<usize>> {
        let &Port { offset, rank, .. } = self.port(index, Type::Shape)?;
        Ok(match rank {
            Some(rank) => offset..offset + rank,
            None => offset + 1..offset + 1 + to_size(self.work.words()[offset])?,
        })
    }

    /// An integer, which may be negative.
    #[inline]
    pub fn value(&self, index: usize) -> Result<i64> {
        Ok(self.work.words()[self.port(index, Type::Dim)?.offset])
    }

    /// An integer as a size: a negative one is an error.
    #[inline]
    pub fn size(&self, index: usize) -> Result<usize> {
        to_size(self.value(index)?)
    }

    /// A condition.
    #[inline]
    pub fn holds(&self, index: usize) -> Result<bool> {
        Ok(self.work.words()[self.port(index, Type::Condition)?.offset] != 0)
    }

    /// A list, whose elements may be negative, as strides are.
    #[inline]
    pub fn list(&self, index: usize) -> Result<&'a [i64]> {
        Ok(&self.work.words()[self.range_of_list(index)?])
    }

    /// A list as sizes: a negative one is an error.
    #[inline]
    pub fn shape(&self, index: usize) -> Result<&'a [usize]> {
        let range = self.range_of_list(index)?;
        self.work.sizes(range.clone()).ok_or_else(|| {
            to_sizes(&self.work.words()[range]).expect_err("one of the words is no size")
        })
    }
}

#[cold]
fn refuse_output(ports: &[Port], index: usize, wanted: Type) -> Error {
    match ports.get(index) {
        Some(port) => Error::new(
            ErrorKind::Type,
            format_args!("output {index} is {}, not {wanted}", port.value_type),
        ),
        None => Error::new(
            ErrorKind::Argument,
            format_args!("there is no output {index}: the program has {}", ports.len()),
        ),
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("inputs", &self.inputs)
            .field("parameters", &self.parameters)
            .field("outputs", &self.outputs)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Work").finish_non_exhaustive()
    }
}

impl fmt::Debug for Outputs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        for (index, port) in self.ports.iter().enumerate() {
            match (self.list(index), self.holds(index)) {
                (Ok(elements), _) => list.entry(&elements),
                (_, Ok(holds)) => list.entry(&holds),
                _ => list.entry(&self.work.words()[port.offset]),
            };
        }
        list.finish()
    }
}
