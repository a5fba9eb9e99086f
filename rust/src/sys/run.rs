//! Running programs. The calls that read a run's results trust the work array, so none of them is
//! given an array that anyone else could have touched since.

use std::ops::Range;
use std::slice;

use super::constants::{DX_OK, DX_TYPE_LIST, DYNAMIC, Status};
use super::functions::*;
use super::types::{Dims, Error, NamedValue, Program};

const IS_USIZE_A_WORD: bool =
    size_of::<usize>() == size_of::<i64>() && align_of::<usize>() == align_of::<i64>();

/// The memory of a run. Where a `usize` is not laid out as an `i64` is, sizes are copied.
#[derive(Default)]
pub struct Work<const COPIES: bool = { !IS_USIZE_A_WORD }> {
    words: Vec<i64>,
    /// These point to the caller's shapes, and so are good only during a run.
    inputs: Vec<Dims<'static>>,
    copied_inputs: Vec<i64>,
    copied_words: Vec<usize>,
}

// SAFETY: the pointers in `inputs` are replaced before each run, and never read after it.
unsafe impl<const COPIES: bool> Send for Work<COPIES> {}
// SAFETY: likewise.
unsafe impl<const COPIES: bool> Sync for Work<COPIES> {}

impl<const COPIES: bool> Work<COPIES> {
    pub fn count_for(program: &Program) -> usize {
        dx_work_count(program)
    }

    #[cold]
    pub fn grow(&mut self, word_count: usize, input_count: usize) {
        self.words.resize(word_count.max(self.words.len()), 0);
        self.inputs.reserve(input_count);
        if COPIES {
            self.copied_words.resize(self.words.len(), 0);
            self.copied_inputs.reserve(input_count * super::MAX_RANK);
        }
    }

    /// A size past `i64::MAX` reaches the program as a negative one, which it refuses.
    #[inline]
    fn point_to(&mut self, shapes: &[&[usize]]) {
        const { assert!(COPIES || IS_USIZE_A_WORD) };
        self.inputs.clear();
        if COPIES {
            self.copied_inputs.clear();
            self.copied_inputs.extend(shapes.iter().copied().flatten().map(|&size| size as i64));
        }
        let mut copied = self.copied_inputs.as_ptr();
        self.inputs.extend(shapes.iter().map(|shape| {
            let sizes = if COPIES { copied } else { shape.as_ptr().cast() };
            copied = copied.wrapping_add(shape.len());
            // SAFETY: that many words are there until the run ends: the shape's, or their copies.
            unsafe { Dims::from_raw(sizes, shape.len()) }
        }));
    }

    #[inline]
    pub fn run(&mut self, program: &Program, shapes: &[&[usize]], parameters: &[i64]) -> Status {
        self.point_to(shapes);
        let Self { words, inputs, .. } = self;
        // SAFETY: each count is its array's, the program checks them, and none overlaps `words`.
        let status = unsafe {
            let (work, given) = (words.as_mut_ptr(), parameters.as_ptr());
            dx_run(
                program,
                inputs.as_ptr(),
                inputs.len(),
                given,
                parameters.len(),
                work,
                words.len(),
                None,
            )
        };
        if COPIES {
            for (copy, &word) in self.copied_words.iter_mut().zip(&self.words) {
                *copy = word as usize;
            }
        }
        status
    }

    #[inline]
    pub fn check(&mut self, program: &Program, shapes: &[&[usize]], parameters: &[i64]) -> Status {
        self.point_to(shapes);
        let Self { words, inputs, .. } = self;
        // SAFETY: as in `run`.
        unsafe {
            let (work, given) = (words.as_mut_ptr(), parameters.as_ptr());
            dx_accepts(
                program,
                inputs.as_ptr(),
                inputs.len(),
                given,
                parameters.len(),
                work,
                words.len(),
            )
        }
    }

    #[inline]
    pub fn words(&self) -> &[i64] {
        &self.words
    }

    /// Some of the words, if each is a `usize`.
    #[inline]
    pub fn sizes(&self, range: Range<usize>) -> Option<&[usize]> {
        let words = self.words.get(range.clone())?;
        if words.iter().any(|&word| usize::try_from(word).is_err()) {
            return None;
        }
        if COPIES {
            return self.copied_words.get(range);
        }
        // SAFETY: the two types are laid out alike, and any bits are a value of both.
        Some(unsafe { slice::from_raw_parts(words.as_ptr().cast(), words.len()) })
    }
}

/// Repeats a run that failed, for its message.
pub fn explain_run(
    program: &Program,
    inputs: &[Dims<'_>],
    parameters: &[i64],
    error: &mut Error,
) -> Status {
    let mut words = vec![0; dx_work_count(program)];
    // SAFETY: as in `Work::run`.
    unsafe {
        let (work, given) = (words.as_mut_ptr(), parameters.as_ptr());
        dx_run(
            program,
            inputs.as_ptr(),
            inputs.len(),
            given,
            parameters.len(),
            work,
            words.len(),
            Some(error),
        )
    }
}

/// Each output's elements, where a number has one. A list whose rank is not known is `None`.
pub fn run_partial(
    program: &Program,
    inputs: &[Dims<'_>],
    parameters: &[Option<i64>],
    outputs: &mut Vec<Option<Vec<Option<i64>>>>,
    error: &mut Error,
) -> Status {
    let mut words = vec![0; dx_work_count(program)];
    let (values, is_given): (Vec<i64>, Vec<bool>) =
        parameters.iter().map(|value| (value.unwrap_or(0), value.is_some())).unzip();
    let work = words.as_mut_ptr();
    // SAFETY: as in `Work::run`; `values` and `is_given` have one length.
    let status = unsafe {
        let (given, flags) = (values.as_ptr(), is_given.as_ptr());
        dx_run_partial(
            program,
            inputs.as_ptr(),
            inputs.len(),
            given,
            flags,
            values.len(),
            work,
            words.len(),
            error,
        )
    };
    if status != DX_OK {
        return status;
    }
    outputs.extend((0..dx_output_count(program)).map(|index| {
        let port = dx_output_port(program, index);
        if i64::from(port.rank) == DYNAMIC && words[port.offset as usize] == DYNAMIC {
            return None;
        }
        let work = words.as_ptr();
        // SAFETY: `words` is as this program's successful partial run left it.
        let (value, dims) = unsafe {
            ([dx_output_value(program, work, index)], dx_output_dims(program, work, index))
        };
        let elements = if port.r#type == DX_TYPE_LIST { dims.values()? } else { &value };
        // SAFETY: likewise.
        let is_known = |element| unsafe { dx_output_is_known(program, work, index, element) };
        Some(elements.iter().enumerate().map(|(i, &word)| is_known(i).then_some(word)).collect())
    }));
    DX_OK
}

/// Fills in the `inputs` that are `None`.
pub fn complete_inputs(
    program: &Program,
    inputs: &mut [Option<Vec<i64>>],
    values: &[NamedValue<'_>],
    error: &mut Error,
) -> Status {
    let mut sizes = vec![0; dx_work_count(program)];
    let mut dims: Vec<Dims<'_>> =
        inputs.iter().map(|input| input.as_deref().map_or(Dims::left_out(), Dims::new)).collect();
    // SAFETY: each count is its array's. `dims` then point into `sizes`, which outlives them.
    let status = unsafe {
        let (shapes, room) = (dims.as_mut_ptr(), sizes.as_mut_ptr());
        dx_complete_inputs(
            program,
            shapes,
            dims.len(),
            values.as_ptr(),
            values.len(),
            room,
            sizes.len(),
            error,
        )
    };
    if status == DX_OK {
        let completed: Vec<_> = dims.iter().map(|dims| dims.values().map(Vec::from)).collect();
        inputs.clone_from_slice(&completed);
    }
    status
}

#[cfg(test)]
mod tests {
    use super::super::OwnedProgram;
    use super::*;

    #[test]
    fn copying_sizes_gives_the_same_outputs() {
        let text = "input a: [m, k]\ninput b: [k, n]\noutput c = [m, n, k]";
        let program = OwnedProgram::from_text(text, &mut Error::default()).unwrap();
        let start = dx_output_port(&program, 0).offset as usize;
        let mut work = Work::<true>::default();

        work.grow(dx_work_count(&program), 2);
        assert_eq!(work.run(&program, &[&[2, 3], &[3, 5]], &[]), DX_OK);
        assert_eq!(work.sizes(start..start + 3), Some(&[2, 5, 3][..]));
        assert_ne!(work.check(&program, &[&[2, 3], &[4, 5]], &[]), DX_OK);
    }
}
