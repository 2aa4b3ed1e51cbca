//! Tools for testing attributors: proptest strategies, and a check of the trait's contract.
//!
//! ```
//! use attrib_core::{Candidates, Indicator, Opinion, testing};
//!
//! let candidates = Candidates::new(["a", "b"])?;
//! let attributor = testing::Fixed::new("mine", Opinion::from_weights(&candidates, [3.0, 1.0])?);
//! let vocabulary = ["T1059", "T1566"].map(Indicator::technique);
//! testing::check(&attributor, &vocabulary)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod conformance;
mod fixed;
mod strategies;

pub use conformance::{Violation, check, check_prior};
pub use fixed::Fixed;
pub use strategies::{candidates, distance, incidents, opinions, positive_opinions};
