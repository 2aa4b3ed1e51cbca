#![doc = include_str!("../README.md")]

mod bootstrap;
mod curves;
mod metrics;
mod outcome;
pub mod plot;
mod simulation;
mod study;
mod table;

pub use attrib_core;
pub use bootstrap::Estimate;
pub use curves::{CalibrationBin, Macro, Threshold};
pub use metrics::{FalseFlags, Metrics};
pub use simulation::{Simulated, Simulation};
pub use study::Study;
pub use table::table;
