//! The one error type, and the checked conversions of sizes that give it.

use std::fmt;

use crate::sys::{self, Status, Text};

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Defines a public enum whose variants stand for some of the C library's constants.
macro_rules! mirrored_enum {
    ($(#[$attribute:meta])* pub enum $name:ident: $c_type:ty {
        $($(#[$doc:meta])* $variant:ident = $constant:ident,)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        #[allow(dead_code)] // Most cross in one direction only.
        impl $name {
            pub(crate) fn from_c(value: $c_type) -> Option<Self> {
                match value {
                    $($crate::sys::$constant => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn to_c(self) -> $c_type {
                match self {
                    $(Self::$variant => $crate::sys::$constant,)*
                }
            }
        }
    };
}
pub(crate) use mirrored_enum;

mirrored_enum! {
    /// What went wrong.
    #[non_exhaustive]
    pub enum ErrorKind: Status {
        /// A traced decision does not hold for these inputs: trace again.
        Miss = DX_MISS,
        /// The text is not in the language.
        Syntax = DX_ERROR_SYNTAX,
        /// Such as a condition where a number belongs.
        Type = DX_ERROR_TYPE,
        /// A name, label or id is unknown, has no value, or is repeated.
        Name = DX_ERROR_NAME,
        /// The call itself is wrong, such as in its number of inputs.
        Argument = DX_ERROR_ARGUMENT,
        /// A step does not fit in `i64`, or a size in `usize`.
        Overflow = DX_ERROR_OVERFLOW,
        /// A divisor is 0.
        DivisionByZero = DX_ERROR_DIVISION_BY_ZERO,
        /// A negative exponent, a bad alignment, or a number that is not whole.
        Domain = DX_ERROR_DOMAIN,
        /// A rank is wrong, or is needed and not known.
        Rank = DX_ERROR_RANK,
        /// An axis is out of range or repeated.
        Axis = DX_ERROR_AXIS,
        /// A size is negative, or sizes do not fit together.
        Shape = DX_ERROR_SHAPE,
        /// Strides break a rule, or a view needs a copy.
        Strides = DX_ERROR_STRIDES,
        /// A fact or requirement does not hold.
        Requirement = DX_ERROR_REQUIREMENT,
        /// No sizes satisfy the facts.
        Contradiction = DX_ERROR_CONTRADICTION,
        /// Neither a proof nor an example settles it.
        Undecided = DX_ERROR_UNDECIDED,
        /// The input is past a limit, which the message names.
        Limit = DX_ERROR_LIMIT,
        /// The allocator failed.
        Memory = DX_ERROR_MEMORY,
        /// The bytes are not a compiled program, or are a damaged one.
        Format = DX_ERROR_FORMAT,
        /// The program was compiled by a later release.
        Version = DX_ERROR_VERSION,
        /// A stride rule is not defined at this rank.
        UnsupportedRank = DX_ERROR_UNSUPPORTED_RANK,
        /// An index, coordinate or position is outside its layout.
        Range = DX_ERROR_RANGE,
        /// A size is needed and is not known.
        Dynamic = DX_ERROR_DYNAMIC,
    }
}

/// A stretch of source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    /// In bytes.
    pub offset: usize,
    /// In bytes.
    pub length: usize,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

/// Why a call failed. It displays as one line that names the cause and the values.
#[derive(Clone)]
pub struct Error(pub(crate) Box<sys::Error>);

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(sys::Error::new(kind.to_c(), &message.to_string())))
    }

    pub(crate) fn unless_ok(call: impl FnOnce(&mut sys::Error) -> Status) -> Result<()> {
        let mut error = sys::Error::default();
        if call(&mut error) == sys::DX_OK { Ok(()) } else { Err(Self(Box::new(error))) }
    }

    /// What a call writes to its last parameter but one.
    pub(crate) fn or_result<T: Default>(
        call: impl FnOnce(&mut T, &mut sys::Error) -> Status,
    ) -> Result<T> {
        let mut result = T::default();
        Self::unless_ok(|error| call(&mut result, error))?;
        Ok(result)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        ErrorKind::from_c(self.0.code).unwrap_or(ErrorKind::Argument)
    }

    /// The number of the kind, as `dx_status` has it in C.
    pub fn code(&self) -> i32 {
        self.0.code.0
    }

    /// What it displays as.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// Where in the source text, if it came from one.
    pub fn span(&self) -> Option<Span> {
        let sys::Span { offset, length, line, column } = self.0.span;
        let [offset, length, line, column] = [offset, length, line, column].map(|n| n as usize);
        (line > 0).then_some(Span { offset, length, line, column })
    }

    /// The index of the guard that failed.
    pub fn guard(&self) -> Option<usize> {
        self.0.guard.try_into().ok()
    }

    /// The input that is involved.
    pub fn input(&self) -> Option<usize> {
        self.0.input.try_into().ok()
    }

    /// The axis that is involved.
    pub fn axis(&self) -> Option<usize> {
        self.0.axis.try_into().ok()
    }

    /// Such as the two sizes that differ; 0 where there are none.
    pub fn values(&self) -> [i64; 2] {
        self.0.values
    }

    /// The error as a compiler shows one, with the line of `source` underlined.
    pub fn report(&self, file_name: &str, source: &str) -> String {
        sys::print_error(&self.0, Text::new(file_name), Text::new(source))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.kind())
            .field("message", &self.message())
            .finish()
    }
}

/// Errors are equal if their kinds and messages are.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.code(), self.message()) == (other.code(), other.message())
    }
}

impl Eq for Error {}

impl std::error::Error for Error {}

pub(crate) fn to_word(size: usize) -> Result<i64> {
    i64::try_from(size).map_err(|_| {
        Error::new(ErrorKind::Overflow, format_args!("the size {size} does not fit in i64"))
    })
}

#[inline]
pub(crate) fn to_size(word: i64) -> Result<usize> {
    usize::try_from(word).map_err(|_| refuse_size(word))
}

#[cold]
fn refuse_size(word: i64) -> Error {
    if word < 0 {
        Error::new(
            ErrorKind::Shape,
            format_args!("the result is {word}, but a size cannot be negative"),
        )
    } else {
        Error::new(ErrorKind::Overflow, format_args!("the size {word} does not fit in usize"))
    }
}

pub(crate) fn to_words(sizes: &[usize]) -> Result<Vec<i64>> {
    sizes.iter().copied().map(to_word).collect()
}

pub(crate) fn to_sizes(words: &[i64]) -> Result<Vec<usize>> {
    words.iter().copied().map(to_size).collect()
}

/// Of a shape that has `None` for each size that is left open.
pub(crate) fn to_open_words(sizes: &[Option<usize>]) -> Result<Vec<i64>> {
    sizes.iter().map(|size| size.map_or(Ok(sys::DYNAMIC), to_word)).collect()
}
