//! Standard error: notes, errors and progress.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use attrib::Context;
use attrib::formats::plain_text;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Quick runs show no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);
const BAR_STEPS: f64 = 1000.0;

#[derive(Clone)]
pub(crate) struct Console {
    failed: Arc<AtomicBool>,
    progress: Progress,
}

#[derive(Clone)]
struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Default for Console {
    fn default() -> Self {
        let bar = ProgressBar::hidden().with_finish(ProgressFinish::AndClear);
        Self { failed: Arc::default(), progress: Progress { bar, started: Instant::now() } }
    }
}

impl Progress {
    fn show(&self, task: &str, done: Option<f64>) {
        if self.started.elapsed() < PATIENCE {
            return;
        }
        if self.bar.is_hidden() {
            // This target draws only on a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        let template = if done.is_some() { "{msg} {bar:30} {percent}%" } else { "{spinner} {msg}" };
        self.bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        self.bar.set_length((BAR_STEPS as i64).unsigned_abs());
        self.bar.set_position(((done.unwrap_or(0.0) * BAR_STEPS) as i64).unsigned_abs());
        self.bar.set_message(task.to_owned());
    }
}

impl Console {
    pub(crate) fn note(&self, message: &str) {
        self.write("\x1b[33mnote\x1b[0m", message);
    }

    /// Also makes the exit status 1.
    pub(crate) fn error(&self, message: &str) {
        self.failed.store(true, Ordering::Relaxed);
        self.write("\x1b[1;31merror\x1b[0m", message);
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }

    pub(crate) fn progress(&self, task: &str, done: Option<f64>) {
        self.progress.show(task, done);
    }

    /// Runs `write` with the progress bar out of the way.
    pub(crate) fn undisturbed<T>(&self, write: impl FnOnce() -> T) -> T {
        self.progress.bar.suspend(write)
    }

    /// A context whose progress shows here.
    pub(crate) fn context(&self) -> Context {
        let progress = self.progress.clone();
        Context::default().with_progress(move |step| progress.show(step.task, Some(step.done)))
    }

    fn write(&self, label: &str, message: &str) {
        let lines: Vec<_> = message.lines().map(plain_text).collect();
        // With standard error gone there is nowhere left to complain.
        _ = self.undisturbed(|| {
            anstream::stderr().write_all(format!("{label}: {}\n", lines.join("\n")).as_bytes())
        });
    }
}
