#![doc = include_str!("../README.md")]

mod anytime;
mod attributor;
mod bif;
mod budget;
mod elimination;
mod evidence;
mod explanation;
mod factor;
mod generator;
mod model;
mod network;
mod trellis;

pub use attrib_core;
pub use attrib_core::{Context, Interval};
pub use attributor::Delp3e;
pub use delp;
pub use delp::Error;
pub use evidence::{Evidence, Scenario};
pub use explanation::{Account, Case, Prospect};
pub use generator::Generator;
pub use model::{Method, Model, Registered, quality};
pub use network::Network;
