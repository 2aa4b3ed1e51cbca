#![doc = include_str!("../README.md")]

mod attributor;
mod classic;
mod hierarchy;
mod mdp;
mod policy;
mod programme;
mod risk;
mod simulation;

pub use attrib_core;
pub use attrib_core::Error;
pub use attributor::Responders;
pub use classic::Classic;
pub use mdp::Mdp;
pub use policy::{Count, Policy, Shared, Tally};
pub use programme::{Outcome, Programme, Test, User};
pub use risk::{Risk, Standing, UserRisk};
pub use simulation::{ErrorRates, Organisation, Population};

type Rng = rand::rngs::Xoshiro256PlusPlus;
