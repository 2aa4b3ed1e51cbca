/// Why an attributor, a learner or one of their values failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value or a composition makes no sense. The text says which, and why.
    #[error("{0}")]
    Invalid(String),
    /// The caller cancelled the work through its [`Context`](crate::Context).
    #[error("cancelled")]
    Cancelled,
    /// The budget ran out before there was a sound answer. The text says on what.
    #[error("no answer within the budget: {0}")]
    OverBudget(String),
    /// A method failed with an error of its own.
    #[error(transparent)]
    Failed(Box<dyn std::error::Error + Send + Sync>),
    /// A member of an aggregator failed.
    #[error("in `{}`: {cause}", path.join(" > "))]
    Member {
        /// The names from the outermost member down to the one that failed.
        path: Vec<String>,
        /// What went wrong there.
        cause: Box<Error>,
    },
}

impl Error {
    /// An [`Invalid`](Self::Invalid) error.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Wraps a method's own error.
    pub fn failed(source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Failed(source.into())
    }

    /// Records that the error arose inside the member called `name`.
    ///
    /// ```
    /// # use attrib_core::Error;
    /// let error = Error::failed("no route").within("dns").within("network");
    /// assert_eq!(error.to_string(), "in `network > dns`: no route");
    /// ```
    #[must_use]
    pub fn within(self, name: &str) -> Self {
        match self {
            Self::Member { mut path, cause } => {
                path.insert(0, name.to_owned());
                Self::Member { path, cause }
            }
            cause => Self::Member { path: vec![name.to_owned()], cause: Box::new(cause) },
        }
    }

    /// The error itself, without the path of members that leads to it.
    pub fn root(&self) -> &Self {
        match self {
            Self::Member { cause, .. } => cause.root(),
            _ => self,
        }
    }
}
