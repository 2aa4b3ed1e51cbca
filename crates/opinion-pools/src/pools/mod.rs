mod classical;
mod contamination;
mod doubt;
mod framing;
mod gram;
mod pairing;

pub use classical::{Holder, Linear, Log, Product};
pub use contamination::Contamination;
pub use doubt::Doubt;
pub use framing::Framing;
pub use pairing::Pairing;
