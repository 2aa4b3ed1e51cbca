//! Model files: a fitted tree of attributors, with the whole knowledge base that it speaks of, so
//! that it predicts the same whichever base a later release embeds.

use std::collections::BTreeSet;
use std::sync::Arc;

use attack_kb::KnowledgeBase;
use attrib_core::{Error, Stored};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Model, Registry};

const FORMAT: &str = "attrib-model";
const VERSION: u64 = 1;

/// Read first and alone, so that a newer file is recognised whatever else has changed.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: String,
    version: u64,
    base_version: String,
    /// The CRC-32 of `content`'s text.
    checksum: u32,
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
struct Content {
    attributor: Stored,
    base: KnowledgeBase,
    learned_from: Arc<BTreeSet<u32>>,
}

impl Model {
    /// The model as a file's contents.
    ///
    /// ```
    /// use attrib::{Model, Registry};
    /// let file = Model::embedded()?.to_bytes()?;
    /// let model = Model::from_bytes(&file, &Registry::default())?;
    /// assert_eq!(model.attributor().name(), "default");
    /// # Ok::<(), attrib::Error>(())
    /// ```
    ///
    /// # Errors
    /// If one of its attributors cannot be [stored](attrib_core::Attributor::store).
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let content = Content {
            attributor: self.attributor().store()?,
            base: self.base().clone(),
            learned_from: self.learned_from.clone(),
        };
        let content = serde_json::value::to_raw_value(&content).map_err(Error::failed)?;
        let envelope = Envelope {
            format: FORMAT.to_owned(),
            version: VERSION,
            base_version: self.base().release().to_string(),
            checksum: crc32fast::hash(content.get().as_bytes()),
            content: &content,
        };
        serde_json::to_vec(&envelope).map_err(Error::failed)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If it is no model file, is damaged, is from a newer release, or has a kind of attributor
    /// that `registry` lacks.
    pub fn from_bytes(bytes: &[u8], registry: &Registry) -> Result<Self, Error> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!(
                "the model file is damaged ({cause}): restore it from a copy, or train it again"
            ))
        };
        let foreign =
            || Error::invalid("this is not a model file: make one with `attributor train`");
        match serde_json::from_slice::<Header>(bytes) {
            Ok(header) if header.format != FORMAT => return Err(foreign()),
            Ok(Header { version, .. }) if version > VERSION => {
                return Err(Error::invalid(format!(
                    "the model file has format version {version}, and this release reads up to {VERSION}: \
                     upgrade attrib, or train the model again"
                )));
            }
            Ok(_) => {}
            Err(cause) if bytes.starts_with(b"{\"format\"") => return Err(damaged(&cause)),
            Err(_) => return Err(foreign()),
        }
        let envelope: Envelope<'_> =
            serde_json::from_slice(bytes).map_err(|cause| damaged(&cause))?;
        if crc32fast::hash(envelope.content.get().as_bytes()) != envelope.checksum {
            return Err(damaged(&"its checksum does not match; even reformatting does that"));
        }
        let content: Content =
            serde_json::from_str(envelope.content.get()).map_err(|cause| damaged(&cause))?;
        let mut model = Self::new(&content.base, registry.restore(&content.attributor)?);
        model.learned_from = content.learned_from;
        Ok(model)
    }
}
