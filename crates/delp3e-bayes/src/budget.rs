use crate::{Context, Error};

pub(crate) const DEFAULT_STEPS: u64 = Context::DEFAULT_STEPS;

/// Counts the steps of one computation.
pub(crate) struct Budget<'a> {
    context: &'a Context,
    left: u64,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(context: &'a Context) -> Self {
        Self { context, left: context.step_limit().unwrap_or(DEFAULT_STEPS) }
    }

    pub(crate) fn context(&self) -> &Context {
        self.context
    }

    /// Called before the work, and not for each single step.
    pub(crate) fn spend(&mut self, steps: f64) -> Result<(), Error> {
        /// Whatever the limit, no one table may be this large.
        const TOO_LARGE: f64 = 1e9;
        self.context.check()?;
        let left =
            self.left.checked_sub((steps as i64).unsigned_abs()).filter(|_| steps < TOO_LARGE);
        self.left = left.ok_or_else(too_entangled)?;
        Ok(())
    }
}

pub(crate) fn too_entangled() -> Error {
    Error::OverBudget("the network is too entangled for exact inference".to_owned())
}
