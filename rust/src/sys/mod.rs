//! The C library, and all of this crate's `unsafe`. Nothing that leaves this module can be misused.
//!
//! A function is declared `safe` where its types say all that it needs: texts and dims borrow
//! their arrays, and the library checks every handle, index and enum. Those that take a pointer and
//! a count are wrapped.

#[macro_use]
mod declare;
mod arrays;
mod constants;
mod functions;
#[cfg(all(test, unix))]
mod headers_test;
mod owners;
mod run;
mod types;

pub use arrays::*;
pub use constants::*;
pub use functions::*;
pub use owners::{OwnedProgram, Session};
pub use run::{Work, complete_inputs, explain_run, run_partial};
pub use types::*;
