use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Someone who may be behind an incident.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    id: String,
    name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unknown: bool,
}

impl Candidate {
    /// A candidate with a stable id and a name for people to read.
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Self {
        Self { id: id.into(), name: name.into(), unknown: false }
    }

    /// The candidate that stands for "none of the others". Its id is `unknown`.
    pub fn unknown() -> Self {
        Self { unknown: true, ..Self::new("unknown", "an unknown group") }
    }

    /// The stable id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name for people to read.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this candidate stands for "none of the others".
    pub fn is_unknown(&self) -> bool {
        self.unknown
    }
}

impl From<&str> for Candidate {
    fn from(id: &str) -> Self {
        Self::new(id, id)
    }
}

impl From<String> for Candidate {
    fn from(id: String) -> Self {
        Self::new(id.clone(), id)
    }
}

/// An ordered set of candidates, cheap to clone. It dereferences to a slice.
///
/// Two sets are equal if they have the same ids in the same order, and the same unknown candidate.
///
/// ```
/// use attrib_core::{Candidate, Candidates};
/// let candidates = Candidates::new([Candidate::new("G0007", "APT28"), Candidate::unknown()])?;
/// assert_eq!(candidates.position("G0007"), Some(0));
/// assert_eq!(candidates.unknown_position(), Some(1));
/// # Ok::<(), attrib_core::Error>(())
/// ```
#[derive(Clone, Deserialize)]
#[serde(try_from = "Vec<Candidate>")]
pub struct Candidates(Arc<Set>);

struct Set {
    list: Vec<Candidate>,
    positions: HashMap<String, usize>,
    unknown: Option<usize>,
    /// All ids in one block, so that pools compare two sets with one `memcmp`.
    key: Vec<u8>,
}

impl Candidates {
    /// Collects candidates, or plain ids, in the order given.
    ///
    /// # Errors
    /// If there is none, an id is empty or repeated, or two are marked unknown.
    pub fn new<C: Into<Candidate>>(candidates: impl IntoIterator<Item = C>) -> Result<Self, Error> {
        let list: Vec<Candidate> = candidates.into_iter().map(Into::into).collect();
        if list.is_empty() {
            return Err(Error::invalid("there must be at least one candidate"));
        }
        let (mut positions, mut unknown, mut key) = (HashMap::default(), None, Vec::new());
        for (position, candidate) in list.iter().enumerate() {
            if candidate.id.is_empty() {
                return Err(Error::invalid("a candidate has an empty id"));
            }
            if positions.insert(candidate.id.clone(), position).is_some() {
                return Err(Error::invalid(format!(
                    "two candidates have the id `{}`",
                    candidate.id
                )));
            }
            if candidate.unknown && unknown.replace(position).is_some() {
                return Err(Error::invalid("only one candidate may be marked unknown"));
            }
            // 0xFF is in no UTF-8 text, so it separates ids unambiguously.
            key.extend(candidate.id.bytes().chain([0xFF]));
        }
        Ok(Self(Arc::new(Set { list, positions, unknown, key })))
    }

    /// Where the candidate with this id stands.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.0.positions.get(id).copied()
    }

    /// Where the unknown candidate stands, if there is one.
    pub fn unknown_position(&self) -> Option<usize> {
        self.0.unknown
    }

    /// Checks that `other` is the same set.
    ///
    /// # Errors
    /// If it is not, with the first difference.
    pub fn require_same(&self, other: &Self) -> Result<(), Error> {
        if self == other {
            return Ok(());
        }
        let difference =
            if let Some(lacking) = self.iter().find(|c| other.position(&c.id).is_none()) {
                format!("`{}` is missing", lacking.id)
            } else if let Some(extra) = other.iter().find(|c| self.position(&c.id).is_none()) {
                format!("`{}` is extra", extra.id)
            } else {
                "their order or their unknown candidate is not the same".to_owned()
            };
        Err(Error::invalid(format!("the candidates differ: {difference}")))
    }
}

impl Deref for Candidates {
    type Target = [Candidate];

    fn deref(&self) -> &[Candidate] {
        &self.0.list
    }
}

impl PartialEq for Candidates {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.unknown == other.0.unknown && self.0.key == other.0.key)
    }
}

impl Eq for Candidates {}

impl fmt::Debug for Candidates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(Candidate::id)).finish()
    }
}

impl TryFrom<Vec<Candidate>> for Candidates {
    type Error = Error;

    fn try_from(list: Vec<Candidate>) -> Result<Self, Error> {
        Self::new(list)
    }
}

impl Serialize for Candidates {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.list.serialize(serializer)
    }
}
