//! Which sizes work: what a scope's program accepts, said one size at a time.

use super::{Bounds, Scope};
use crate::error::{Result, mirrored_enum};
use crate::sys::{self, Handle};
use crate::{Condition, Dim};

/// A condition that a scope's program puts on one size, or on several together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SizeRule {
    /// A symbol or an axis, unless the rule is about several.
    pub size: Option<Dim>,
    /// Such as `h >= 188 and h % 16 == 12`.
    pub condition: Condition,
    /// Of the guard that sets the limit, or empty.
    pub origin: String,
    /// The least and greatest values that fit. Without a period, these only enclose them.
    pub bounds: Bounds,
    /// With which its highest values repeat.
    pub period: Option<i64>,
    /// It is about a size that depends on data.
    pub uses_data: bool,
}

mirrored_enum! {
    /// Which way to look for a size that fits.
    pub enum Direction: sys::Direction {
        /// As to crop.
        Down = DX_DOWN,
        /// As to pad.
        Up = DX_UP,
    }
}

/// A rule that no longer borrows its scope, with the handles that it is still to be given.
fn detach(rule: &sys::SizeRule<'_>) -> (SizeRule, Handle, Handle) {
    let detached = SizeRule {
        size: None,
        condition: true.into(),
        origin: rule.origin.to_lossy_string(),
        bounds: rule.range.into(),
        period: (rule.period != 0).then_some(rule.period),
        uses_data: rule.uses_data,
    };
    (detached, rule.size, rule.condition)
}

/// Which sizes work.
impl Scope {
    fn receive_rule(
        &mut self,
        (rule, size, condition): (SizeRule, Handle, Handle),
    ) -> Result<SizeRule> {
        let size = self.bridge.receive_if_valid(size)?;
        Ok(SizeRule { size, condition: self.bridge.receive(condition)?, ..rule })
    }

    /// A rule for each size that is restricted, and then those that relate several. Together they
    /// accept what the scope's program does, overflow apart.
    pub fn size_rules(&mut self) -> Result<Vec<SizeRule>> {
        let rules: Vec<_> = sys::size_rules(self.raw()).iter().map(detach).collect();
        self.bridge.check()?;
        rules.into_iter().map(|rule| self.receive_rule(rule)).collect()
    }

    /// The rule for one symbol or axis, narrowed by what the rules on several sizes imply.
    pub fn size_rule(&mut self, size: &Dim) -> Result<SizeRule> {
        let (size, mut rule) = (self.bridge.send(size), sys::SizeRule::default());
        sys::dx_size_rule_for(self.raw(), size, &mut rule);
        let rule = detach(&rule);
        self.receive_rule(rule)
    }

    /// The nearest value of a size, from `value` on, that satisfies a condition on that size alone,
    /// such as its rule's. This is the size to pad or crop to.
    pub fn nearest_size(
        &mut self,
        size: &Dim,
        condition: &Condition,
        value: i64,
        direction: Direction,
    ) -> Result<Option<i64>> {
        let size = self.bridge.send(size);
        let (nearest, is_found) =
            self.ask(condition, |scope, condition, _, (nearest, is_found)| {
                sys::dx_nearest_size(
                    scope,
                    size,
                    condition,
                    value,
                    direction.to_c(),
                    nearest,
                    is_found,
                )
            })?;
        Ok(is_found.then_some(nearest))
    }
}
