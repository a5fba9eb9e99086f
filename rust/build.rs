//! Compiles the C core: the two files that a release has in `core/`, or else the checkout around
//! this crate.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The core's hosts, and the part of its C emitter that needs a table from CMake.
const LEFT_OUT: [&str; 3] = ["cli", "onnx", "c_helpers.c"];

fn sources_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if LEFT_OUT.iter().any(|name| path.ends_with(name)) {
            continue;
        }
        if path.is_dir() {
            sources.extend(sources_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "c") {
            sources.push(path);
        }
    }
    sources.sort();
    Ok(sources)
}

fn run(command: &mut Command) -> Result<()> {
    let tool = command.get_program().to_string_lossy().into_owned();
    let status = command.status().map_err(|error| {
        format!(
            "cannot run `{tool}`: {error}. From a checkout or a git URL, dimexpr needs re2c and \
             Lemon (Debian's `re2c` and `lemon`); the released crate needs neither."
        )
    })?;
    if status.success() { Ok(()) } else { Err(format!("`{tool}` failed: {status}").into()) }
}

/// Returns the header that declares everything.
fn add_checkout(build: &mut cc::Build, root: &Path) -> Result<PathBuf> {
    let generated = PathBuf::from(env::var("OUT_DIR")?);
    let (lexer, parser) = (generated.join("lexer.c"), generated.join("parser.c"));

    for folder in ["grammar", "include", "src"] {
        println!("cargo::rerun-if-changed={}", root.join(folder).display());
    }
    run(Command::new("re2c")
        .args(["--no-generation-date", "-o"])
        .args([&lexer, &root.join("grammar/lexer.re")]))?;
    run(Command::new("lemon")
        .arg(format!("-d{}", generated.display()))
        .arg(root.join("grammar/parser.y")))?;
    build.includes([root.join("include"), root.join("src"), generated]);
    build.files(sources_in(&root.join("src"))?).files([lexer, parser]);
    Ok(root.join("include/dimexpr/dimexpr.h"))
}

fn compile() -> Result<()> {
    let folder = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let joined = folder.join("core/dimexpr.c");
    let mut build = cc::Build::new();

    let header = if joined.exists() {
        build.file(&joined);
        joined.with_extension("h")
    } else {
        add_checkout(&mut build, folder.parent().ok_or("the crate is in no checkout")?)?
    };
    println!("cargo::rustc-env=DIMEXPR_HEADER={}", header.display());

    // The core is tuned for -O2. Hidden functions may be inlined, and stay out of a host's exports.
    if env::var("OPT_LEVEL")? == "3" {
        build.opt_level(2);
    }
    build.define("DX_API", "").flag_if_supported("-fvisibility=hidden");
    Ok(build.std("c11").warnings(false).try_compile("dimexpr")?)
}

fn main() -> ExitCode {
    match compile() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
