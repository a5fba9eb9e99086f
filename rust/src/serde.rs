//! Values are stored as their text, which every later release reads.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::expression::print;
use crate::{Condition, Dim, Expr, Expression, Extent, Point, Region, Result, Shape};

macro_rules! as_text {
    ($print:expr; $($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&$print(self).map_err(ser::Error::custom)?)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

/// A tree that can never have a value, such as `[2].d1`, prints but does not parse. It is refused
/// now, and not when the stored text is all that is left.
fn print_readably(e: &impl Expression) -> Result<String> {
    let text = print(e)?;
    text.parse::<Expr>().map(|_| text)
}

fn display(value: &impl ToString) -> Result<String> {
    Ok(value.to_string())
}

as_text!(print_readably; Dim, Condition, Shape, Expr);
as_text!(display; Extent, Point, Region);
