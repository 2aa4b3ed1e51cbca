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

pub use attack_kb;
pub use attrib_core;
pub use attrib_text;
pub use error::Error;
pub use read::{Inference, Missing, OpinionRecord, Part, Parts, Reader, read, read_examples};
pub use record::Record;
pub use report::{Assessment, Detail, Format, Likelihood, Rendered, Writer, percent};
#[doc(hidden)]
pub use {
    report::plain_text,
    table::{Row, Table, csv_line},
};

/// Pieces of the HTML report, for other pages in the same style.
#[doc(hidden)]
pub mod html {
    pub use crate::report::html::{STYLE, document, interval_bar, tree};
}
