#![doc = include_str!("../README.md")]

mod adapter;
mod aggregator;
#[cfg(feature = "testing")]
pub mod axioms;
mod combine;
#[cfg(feature = "fit")]
pub mod fit;
mod pool;
mod pools;

pub use adapter::{Adapted, align, smooth, temper};
pub use aggregator::{Aggregator, AggregatorBuilder, Member};
pub use attrib_core;
pub use pool::{Pool, Vote, Votes};
pub use pools::{Contamination, Doubt, Framing, Holder, Linear, Log, Pairing, Product};
