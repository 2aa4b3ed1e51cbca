//! Limits on work. Whatever takes memory costs steps too, so the one limit bounds both.

use attrib_core::Context;

use crate::Error;

pub(crate) const DEFAULT_STEPS: u64 = Context::DEFAULT_STEPS;
/// The cost of keeping something for good: a literal, a ground rule, an entry of a cache.
pub(crate) const KEPT: usize = 100;
const BETWEEN_CHECKS: u64 = 1 << 16;

pub(crate) struct Budget {
    context: Context,
    limit: u64,
    spent: u64,
    next_check: u64,
}

/// The work must end. Each level that knows what it was doing may say so, the innermost winning.
#[derive(Debug)]
pub(crate) struct Stop(Box<Cause>);

#[derive(Debug)]
enum Cause {
    Cancelled,
    Spent(Option<String>),
}

impl Budget {
    pub(crate) fn new(context: &Context) -> Self {
        Self {
            context: context.clone(),
            limit: context.step_limit().unwrap_or(DEFAULT_STEPS),
            spent: 0,
            next_check: 0,
        }
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.spent += steps as u64;
        if self.spent < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<(), Stop> {
        match self.context.check() {
            Err(attrib_core::Error::Cancelled) => Err(Stop(Box::new(Cause::Cancelled))),
            Ok(()) if self.spent <= self.limit => {
                self.next_check = (self.spent + BETWEEN_CHECKS).min(self.limit.saturating_add(1));
                Ok(())
            }
            _ => Err(Stop(Box::new(Cause::Spent(None)))),
        }
    }
}

impl Stop {
    pub(crate) fn during(mut self, task: impl FnOnce() -> String) -> Self {
        if let Cause::Spent(slot @ None) = &mut *self.0 {
            *slot = Some(task().chars().take(400).collect());
        }
        self
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match *stop.0 {
            Cause::Cancelled => Self::Cancelled,
            Cause::Spent(task) => {
                Self::OverBudget(task.unwrap_or_else(|| "the query is too large".to_owned()))
            }
        }
    }
}

/// Runs one level of a recursion whose depth the input decides, on a new stack if this one is low.
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
