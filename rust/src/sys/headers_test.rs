//! Has the C compiler hold every declaration of this module to the headers.

use std::ffi::c_void;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::ptr::NonNull;

use super::{MAX_MESSAGE, MAX_RANK, SAVE_STRIPPED, constants, functions, types};

pub trait CType {
    fn c_name() -> String;
}

c_name!(bool, "bool");
c_name!(c_void, "void");
c_name!(f64, "double");
c_name!(i32, "int32_t");
c_name!(i64, "int64_t");
c_name!(u8, "uint8_t");
c_name!(u32, "uint32_t");
c_name!(u64, "uint64_t");
c_name!(usize, "size_t");

macro_rules! pointers {
    ($suffix:literal: $($pointer:ty),*) => {$(
        impl<T: CType> CType for $pointer {
            fn c_name() -> String {
                T::c_name() + $suffix
            }
        }
    )*};
}
pointers!(" const *": &T, *const T, Option<&T>);
pointers!(" *": &mut T, *mut T, Option<&mut T>, Option<NonNull<T>>);

impl CType for () {
    fn c_name() -> String {
        c_void::c_name()
    }
}

impl<T: CType, const COUNT: usize> CType for [T; COUNT] {
    fn c_name() -> String {
        format!("{}[{COUNT}]", T::c_name())
    }
}

fn has_type(value: &str, c_type: &str) -> String {
    format!("__builtin_types_compatible_p(__typeof__({value}), {c_type})")
}

pub fn field_claim(owner: &str, field: &str, c_type: &str, offset: usize) -> String {
    let field = field.trim_start_matches("r#");
    let is_typed = has_type(&format!("(({owner} *)0)->{field}"), c_type);
    format!("offsetof({owner}, {field}) == {offset} && {is_typed}")
}

pub fn function_claim(name: &str, parameters: &[String], result: &str) -> String {
    has_type(name, &format!("{result}({})", parameters.join(", ")))
}

/// Gives the compiler's complaints unless all the claims hold.
fn check(claims: &[String]) -> Result<(), String> {
    let header = Path::new(env!("DIMEXPR_HEADER"));
    let mut compiler = Command::new("cc")
        .args(["-std=c11", "-fsyntax-only", "-xc", "-", "-include"])
        .arg(header)
        .arg("-I")
        .arg(header.ancestors().nth(2).unwrap())
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut source = compiler.stdin.take().unwrap();
    for claim in claims {
        writeln!(source, "_Static_assert({claim}, {claim:?});").unwrap();
    }
    drop(source);
    let output = compiler.wait_with_output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[test]
fn declarations_match_the_headers() {
    let limits = vec![
        format!("DX_MAX_RANK == {MAX_RANK}"),
        format!("DX_MAX_MESSAGE == {MAX_MESSAGE}"),
        format!("DX_SAVE_STRIPPED == {SAVE_STRIPPED}"),
        format!("DX_DEFAULT_ALIGNMENT == {}", super::DEFAULT_ALIGNMENT),
        format!("DX_LEFT_OUT == {}U", types::Dims::LEFT_OUT),
        format!("DX_DYNAMIC == {}", super::DYNAMIC),
    ];
    let claims = [limits, constants::claims(), types::claims(), functions::claims()].concat();
    check(&claims).unwrap_or_else(|complaints| panic!("{complaints}"));
}

#[test]
fn a_wrong_declaration_is_caught() {
    let free = |parameter| function_claim("dx_program_free", &[parameter], "void");
    assert!(check(&[free(<&mut types::Program>::c_name())]).is_ok());
    assert!(check(&[free(<&types::Program>::c_name())]).is_err());
    assert!(check(&[field_claim("dx_range", "high", "int64_t", 8)]).is_ok());
    assert!(check(&[field_claim("dx_range", "high", "uint64_t", 8)]).is_err());
}

#[test]
fn the_version_is_the_headers() {
    let header = Path::new(env!("DIMEXPR_HEADER"));
    let text = std::fs::read_to_string(header.with_file_name("core.h"))
        .or_else(|_| std::fs::read_to_string(header));
    let line = format!("#define DX_VERSION \"{}\"", env!("CARGO_PKG_VERSION"));
    assert!(text.unwrap().contains(&line), "Cargo.toml needs the version of core.h");
}
