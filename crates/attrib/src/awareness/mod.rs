//! An awareness programme's files, reports and forecasts, around [`bandit`](crate::bandit).
//!
//! ```
//! use attrib::awareness::{Ledger, Report};
//!
//! let mut ledger = Ledger::new("email\nu1@example.org\nu2@example.org".as_bytes(), ["invoice"])?;
//! ledger.add_results("user,type,round,responded\nU2@example.org,invoice,1,yes".as_bytes(), None)?;
//! let programme = ledger.programme(0.3)?;
//! assert_eq!(programme.plan(&attrib::bandit::Shared, 1, 0)?.len(), 1);
//! println!("{}", Report::new(&programme));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod exports;
mod forecast;
mod html;
mod ledger;
mod report;
mod stamp;

pub use self::forecast::{Curve, Forecast, Schedule};
pub use self::ledger::Ledger;
pub use self::report::{Line, Report, Total};
