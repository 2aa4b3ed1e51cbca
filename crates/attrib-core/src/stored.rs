use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

/// One node of a model file: a registered kind, its state, and the nodes that it is made of.
///
/// ```
/// # use attrib_core::Stored;
/// let stored = Stored::new("my-threshold", &0.25)?;
/// assert_eq!((stored.kind(), stored.state::<f64>()?), ("my-threshold", 0.25));
/// # Ok::<(), attrib_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    kind: String,
    state: serde_json::Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    children: Vec<Stored>,
}

impl Stored {
    /// Stores `state` under `kind`, the name by which a reader finds the code to restore it.
    ///
    /// # Errors
    /// If the state has no JSON form.
    pub fn new(kind: &str, state: &impl Serialize) -> Result<Self, Error> {
        let state = serde_json::to_value(state).map_err(Error::failed)?;
        Ok(Self { kind: kind.to_owned(), state, children: Vec::new() })
    }

    /// Sets the attributors that this one is made of.
    #[must_use]
    pub fn with_children(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }

    /// The registered kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Reads the state back.
    ///
    /// # Errors
    /// If it is not a valid `T`.
    pub fn state<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(&self.state)
            .map_err(|error| Error::invalid(format!("`{}`: {error}", self.kind)))
    }

    /// The attributors that this one is made of.
    pub fn children(&self) -> &[Self] {
        &self.children
    }
}
