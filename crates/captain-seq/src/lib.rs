#![doc = include_str!("../README.md")]

mod baseline;
mod captain;
mod kill_chain;
mod measure;
mod subsequences;

pub use attrib_core;
pub use captain::{Captain, CaptainLearner};
pub use kill_chain::{KillChain, Phase};
pub use measure::Measure;
pub use subsequences::{log_similarity, similarity};
