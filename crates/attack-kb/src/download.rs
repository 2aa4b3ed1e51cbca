//! Fetching a newer bundle.

use std::time::Duration;

use crate::{Error, KnowledgeBase};

impl KnowledgeBase {
    /// Where MITRE publishes the newest Enterprise ATT&CK.
    pub const LATEST: &str = "https://raw.githubusercontent.com/mitre-attack/attack-stix-data/master/enterprise-attack/enterprise-attack.json";

    /// Fetches a bundle to succeed this base, and returns it as a base and as its bytes. It makes
    /// `ring` the process's rustls provider, unless the program has already installed one.
    ///
    /// # Errors
    /// If the download fails or is cut short, or is no ATT&CK bundle, or is of another domain, older,
    /// or without most of this base's groups.
    pub fn download_successor(&self, url: &str) -> Result<(Self, Vec<u8>), Error> {
        // This fails only if the program has chosen a provider of its own.
        #[allow(deprecated, reason = "the other provider needs cmake on some targets")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let request = ureq::get(url)
            .config()
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_global(Some(Duration::from_mins(10)))
            .build();
        let body = request.call().and_then(|response| {
            response
                .into_body()
                .into_with_config()
                .limit(crate::bundle::MAX_MIB << 20)
                .read_to_vec()
        });
        let bytes =
            body.map_err(|error| Error::Download(format!("the download failed: {error}")))?;
        let successor = Self::from_bundle(&bytes)?;
        let (old, new) = (self.release(), successor.release());
        let groups = |base: &Self| base.entries(crate::Kind::Group).count();
        let fault =
            if new.domain().is_some_and(|domain| old.domain().is_some_and(|own| own != domain)) {
                "of another domain than"
            } else if new.modified < old.modified {
                "older than"
            } else if 2 * groups(&successor) < groups(self) {
                "far smaller than"
            } else {
                return Ok((successor, bytes));
            };
        Err(Error::Download(format!("{new} is {fault} {old}, which is in use")))
    }
}
