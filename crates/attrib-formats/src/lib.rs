#![doc = include_str!("../README.md")]

mod draft;
mod error;
mod read;
mod record;
mod report;
mod source;
mod table;
mod tlp;
mod workbook;

pub use error::Error;
pub use read::{Inference, Missing, OpinionRecord, Part, Parts, Reader, read, read_examples};
pub use record::Record;
pub use report::{Assessment, Detail, Format, Likelihood, Rendered, Writer, percent, plain_text};
pub use table::{Row, Table, csv_line};

/// Pieces of the HTML report, for other pages in the same style.
pub mod html {
    pub use crate::report::html::{STYLE, document, interval_bar, tree};
}
