/// Why a knowledge base could not be read or extended.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The gzip stream is damaged.
    #[error("the gzip data is damaged: {0}")]
    Gzip(std::io::Error),
    /// The bundle is larger than any real one.
    #[error("the bundle is larger than the limit of {0} MiB")]
    TooLarge(u64),
    /// The text is not a STIX bundle.
    #[error("not a STIX bundle: {0}")]
    Syntax(String),
    /// The bundle is STIX, but not ATT&CK.
    #[error(
        "the bundle has no ATT&CK techniques or no groups; expected a file such as enterprise-attack.json"
    )]
    NotAttack,
    /// The bundle is STIX, but not CAPEC.
    #[error("the bundle has no CAPEC attack patterns; expected a file such as stix-capec.json")]
    NotCapec,
    /// The table is not the CWE list.
    #[error("not the CWE list as CSV: {0}")]
    NotCwe(String),
    /// A bundle could not be fetched, or would be a step back.
    #[error("{0}")]
    Download(String),
    /// A stored base refers to something that it does not hold.
    #[error("the stored knowledge base is damaged")]
    Damaged,
    /// An entry of one's own cannot have this id.
    #[error("`{0}` cannot be added: it is empty, reserved or already an id")]
    BadId(String),
    /// An id or name means no one entry. The text says why.
    #[error("{0}")]
    NotFound(String),
}

impl From<Error> for attrib_core::Error {
    fn from(error: Error) -> Self {
        Self::failed(error)
    }
}
