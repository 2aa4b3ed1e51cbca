use crate::Constraint;

/// Why a model could not be built, or a query not answered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No distribution satisfies all of these. Within the budget, none of them can be spared.
    #[error("these formulas cannot all hold:{}", .0.iter().map(|one| format!("\n    {one}")).collect::<Vec<_>>().concat())]
    Inconsistent(Vec<Constraint>),
    /// Anything else: syntax, an unknown name, a contradictory world, the budget.
    #[error(transparent)]
    Logic(#[from] delp::Error),
}

impl Error {
    pub(crate) fn invalid(message: String) -> Self {
        delp::Error::Invalid(message).into()
    }
}

impl From<attrib_core::Error> for Error {
    fn from(error: attrib_core::Error) -> Self {
        Self::Logic(error.into())
    }
}

impl From<Error> for attrib_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Logic(error) => error.into(),
            error => Self::failed(error),
        }
    }
}
