use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Opinion};

/// How many of its own leaders an attributor explains.
const EXPLAINED_LEADERS: usize = 3;

/// What a caller passes down through nested attributors: budget, cancellation and progress.
///
/// ```
/// use std::sync::{Arc, atomic::{AtomicBool, Ordering}};
/// let stop = Arc::new(AtomicBool::new(false));
/// let context = attrib_core::Context::default().with_cancellation(stop.clone());
/// assert!(context.check().is_ok());
/// stop.store(true, Ordering::Relaxed);
/// assert!(context.check().is_err());
/// ```
#[derive(Clone, Default)]
pub struct Context {
    deadline: Option<Instant>,
    steps: Option<u64>,
    cancelled: Option<Arc<AtomicBool>>,
    listener: Option<Arc<Listener>>,
    focus: Vec<String>,
}

type Listener = dyn Fn(Progress<'_>) + Send + Sync;

/// How far a long task has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done.
    pub task: &'a str,
    /// The share that is done, from 0 to 1.
    pub done: f64,
}

impl Context {
    /// The limit on steps of the methods that search: a few seconds, and under a gigabyte.
    pub const DEFAULT_STEPS: u64 = 300_000_000;

    /// Ends the budget this long from now.
    #[must_use]
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.deadline = Instant::now().checked_add(limit);
        self
    }

    /// Limits each search to this many steps, in place of its method's default. Unlike a time
    /// limit, this gives the same answer on every machine. Methods that can fall back on a wider
    /// interval keep the default for what they cannot do without; see [`for_setup`](Self::for_setup).
    #[must_use]
    pub fn with_step_limit(mut self, steps: u64) -> Self {
        self.steps = Some(steps);
        self
    }

    /// Stops the work once `flag` is set.
    #[must_use]
    pub fn with_cancellation(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancelled = Some(flag);
        self
    }

    /// Calls `listener`, from any thread, as long tasks advance.
    #[must_use]
    pub fn with_progress(
        mut self,
        listener: impl Fn(Progress<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Asks every attributor to give reasons about these candidates too, not only its own leaders.
    #[must_use]
    pub fn with_focus(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.focus = ids.into_iter().map(Into::into).collect();
        self
    }

    /// This context with only a share, from 0 to 1, of the time that is left, for a first attempt
    /// that must leave room for a second.
    #[must_use]
    pub fn share(&self, share: f64) -> Self {
        let now = Instant::now();
        let part = |deadline: Instant| {
            Duration::try_from_secs_f64(deadline.duration_since(now).as_secs_f64() * share.min(1.0))
        };
        Self {
            deadline: self.deadline.map(|deadline| now + part(deadline).unwrap_or_default()),
            ..self.clone()
        }
    }

    /// This context with at least the default limit on steps. A small limit is meant for a search,
    /// and must not make the work before it fail.
    #[must_use]
    pub fn for_setup(&self) -> Self {
        self.clone().with_step_limit(self.steps.unwrap_or(0).max(Self::DEFAULT_STEPS))
    }

    /// The time until the limit, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The caller's limit on steps, if any.
    pub fn step_limit(&self) -> Option<u64> {
        self.steps
    }

    /// Says whether to go on. Long computations call this now and then.
    ///
    /// # Errors
    /// [`Error::Cancelled`], or [`Error::OverBudget`] past the time limit.
    pub fn check(&self) -> Result<(), Error> {
        if self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Err(Error::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::OverBudget("the time limit has passed".to_owned()))
        } else {
            Ok(())
        }
    }

    /// Tells the caller that the share `done` of `task` is finished.
    pub fn report(&self, task: &str, done: f64) {
        if let Some(listener) = &self.listener {
            listener(Progress { task, done });
        }
    }

    /// The positions of the candidates that an explanation of `opinion` should speak of: the
    /// caller's focus, then the opinion's own leaders.
    pub fn focus(&self, opinion: &Opinion) -> Vec<usize> {
        let mut focus: Vec<usize> =
            self.focus.iter().filter_map(|id| opinion.candidates().position(id)).collect();
        for leader in opinion.top(EXPLAINED_LEADERS) {
            if !focus.contains(&leader) {
                focus.push(leader);
            }
        }
        focus
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("deadline", &self.deadline)
            .field("steps", &self.steps)
            .field("focus", &self.focus)
            .finish_non_exhaustive()
    }
}
