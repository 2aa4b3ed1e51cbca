#![doc = include_str!("../README.md")]

#[cfg(feature = "bandit")]
pub mod awareness;
mod corpus;
pub mod default_model;
pub mod experiments;
mod kill_chain;
mod model;
mod model_file;
mod pipeline;
mod settings;
#[cfg(feature = "delp3e")]
mod threat;

pub use attack_kb as kb;
pub use attrib_core::*;
pub use attrib_eval as eval;
pub use attrib_formats as formats;
pub use attrib_learn as learn;
pub use attrib_text as text;
#[cfg(feature = "bandit")]
pub use bandit_testing as bandit;
pub use captain_seq as captain;
pub use corpus::{Corpus, CorpusBuilder};
pub use default_model::DefaultLearner;
#[cfg(feature = "delp")]
pub use delp;
#[cfg(feature = "delp3e")]
pub use delp3e_bayes as delp3e;
#[cfg(feature = "inca")]
pub use inca_em_lp as inca;
pub use kill_chain::kill_chain;
pub use model::Model;
pub use opinion_pools as pools;
pub use pipeline::{Node, Pipeline, Registry};
#[cfg(feature = "delp3e")]
pub use threat::Situation;
