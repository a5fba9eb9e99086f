//! The public API, as one program so that it links once.

mod allocations;
mod arithmetic;
mod expressions;
mod layouts;
mod programs;
mod scopes;

use std::fmt::Debug;

use dimexpr::{Error, ErrorKind};

fn parsed<T: std::str::FromStr<Err = Error>>(text: &str) -> T {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// The message of an error, which must be of this kind.
#[track_caller]
fn refusal(kind: ErrorKind, result: Result<impl Debug, Error>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    error.to_string()
}

#[test]
fn values_cross_threads() {
    fn is_shared<T: Send + Sync + 'static>() {}
    fn is_sent<T: Send + 'static>() {}

    is_shared::<(dimexpr::Dim, dimexpr::Condition, dimexpr::Shape, Error)>();
    is_shared::<(dimexpr::Program, dimexpr::Work, dimexpr::Region, dimexpr::Positions)>();
    is_sent::<dimexpr::Scope>();
}
