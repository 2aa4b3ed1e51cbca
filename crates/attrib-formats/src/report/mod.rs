//! What an attributor makes of a record, and the forms in which that is shown.

mod assessment;
mod findings;
pub(crate) mod html;
mod json;
mod layer;
mod page;
mod stix;
mod text;
mod tree;
mod words;
mod writer;

pub use assessment::{Assessment, Detail};
pub use words::{Likelihood, percent, plain_text};
pub use writer::{Format, Rendered, Writer};
