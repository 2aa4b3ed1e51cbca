#![doc = include_str!("../README.md")]

mod base;
mod bundle;
#[cfg(feature = "capec")]
mod capec;
#[cfg(feature = "download")]
mod download;
mod entry;
mod error;
mod ids;
mod lookup;
mod passages;
mod reports;
mod resolve;
mod tables;

pub use attrib_core;
pub use base::KnowledgeBase;
#[cfg(feature = "capec")]
pub use capec::{Capec, Pattern};
pub use entry::{Entry, Link};
pub use error::Error;
pub use ids::find_ids;
pub use lookup::Lookup;
pub use passages::{Passage, Purpose, passages};
pub use tables::{Kind, Relation, Release, Source};
#[doc(hidden)]
pub use {lookup::folded, resolve::quoted};
