//! The files that are written in TOML.

use attrib_core::Error;
use serde::de::DeserializeOwned;

/// An error shows its line, unless that would flood the screen.
pub(crate) fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    const LONGEST: usize = 1_000;
    toml::from_str(text).map_err(|error| {
        let whole = error.to_string();
        if whole.len() <= LONGEST {
            return Error::invalid(whole.trim_end());
        }
        let place = whole.lines().next().unwrap_or_default();
        Error::invalid(format!("{place}: {:.LONGEST$}", error.message()))
    })
}
