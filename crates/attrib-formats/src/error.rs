/// Why input could not be read. The caller knows the file, and should name it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source failed. Nothing more comes from it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One record is wrong. Those after it are still read.
    #[error("line {line}: {cause}")]
    Record {
        /// The line, from 1.
        line: usize,
        /// What is wrong.
        cause: String,
    },
    /// The file as a whole cannot be used.
    #[error("{0}")]
    File(String),
}

impl From<Error> for attrib_core::Error {
    fn from(error: Error) -> Self {
        Self::failed(error)
    }
}
