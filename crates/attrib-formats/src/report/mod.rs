//! What an attributor makes of a record, and the forms in which that is shown.

mod assessment;
mod findings;
mod json;
mod text;
mod tree;
mod words;

pub use assessment::{Assessment, Detail};
pub use words::{Likelihood, percent, plain_text};
