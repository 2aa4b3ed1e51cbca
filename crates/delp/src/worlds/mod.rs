//! Annotated programs: in which worlds is a literal warranted?
//!
//! A world gives each variable a state. It keeps the clauses whose annotations it satisfies, and is
//! judged as that DeLP program. Worlds are never listed: the dialectic runs once, on decision
//! diagrams of sets of worlds.
//!
//! ```
//! use delp::Context;
//! use delp::worlds::{Annotated, Diagrams, Variables};
//!
//! let program = "a -< b.  b @ rain.  ~a -< b, c.  c @ wind.".parse()?;
//! let variables = Variables::events_of(&program);
//! let context = Context::default();
//! let question = Annotated::new(&program)?.question(&["a".parse()?], &variables, &context)?;
//!
//! let mut diagrams = Diagrams::new(&variables, &question.variables(), &context);
//! let warrant = question.compile(&mut diagrams)?.warrants[0];
//! let calm_rain = diagrams.of(&variables.resolve(&"rain and not wind".parse()?)?)?;
//! assert_eq!(warrant.yes, calm_rain);
//! # Ok::<(), delp::Error>(())
//! ```

mod authors;
mod diagrams;
mod order;
mod question;
mod variables;

pub use diagrams::{Diagrams, WorldSet};
#[doc(hidden)]
pub use order::elimination_order;
pub use question::{Annotated, Compiled, Question, Warrant};
pub use variables::{Event, Variables};
