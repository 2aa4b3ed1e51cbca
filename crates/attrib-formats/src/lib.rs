#![doc = include_str!("../README.md")]

mod error;
mod read;
mod record;
mod report;

pub use error::Error;
pub use read::{Missing, OpinionRecord, Part, Parts, read};
pub use record::Record;
pub use report::{Assessment, Detail, Likelihood, percent, plain_text};
