//! The stored form: a signature, a version, a CRC-32 of the rest, and the tables in postcard.

use super::LinearClassifier;
use crate::Error;

const SIGNATURE: &[u8] = b"attrib-classifier\0";
const VERSION: u8 = 1;

impl LinearClassifier {
    /// The bytes of a classifier file.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let tables = postcard::to_stdvec(&self.tables).map_err(Error::failed)?;
        Ok([SIGNATURE, &[VERSION], &crc32fast::hash(&tables).to_le_bytes(), &tables].concat())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If it is no classifier, is damaged, or comes from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = || Error::invalid("the classifier file is damaged");
        match bytes.strip_prefix(SIGNATURE) {
            None => Err(Error::invalid("it is not a classifier file")),
            Some([VERSION, rest @ ..]) => {
                let (checksum, tables) = rest.split_first_chunk().ok_or_else(damaged)?;
                let is_whole = crc32fast::hash(tables) == u32::from_le_bytes(*checksum);
                is_whole
                    .then(|| Self::new(postcard::from_bytes(tables).ok()?))
                    .flatten()
                    .ok_or_else(damaged)
            }
            Some([version, ..]) => Err(Error::invalid(format!(
                "the classifier file has format version {version}; this release reads {VERSION}"
            ))),
            Some([]) => Err(damaged()),
        }
    }
}
