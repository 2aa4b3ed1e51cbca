//! Limits on the work that requests start.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use attrib::Context;
use axum::http::StatusCode;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

use crate::fault::Fault;

const AT_ONCE: usize = 8;
const TIME_LIMIT: Duration = Duration::from_mins(1);
/// How long a request waits for a worker.
const PATIENCE: Duration = Duration::from_secs(5);

/// Each job gets a thread, so a slow one does not hold up a quick one.
pub(crate) struct Workers(Arc<Semaphore>);

/// Dropping it cancels the job. That happens when the client goes away.
pub(crate) struct Job<T> {
    thread: JoinHandle<T>,
    cancelled: Arc<AtomicBool>,
}

impl Default for Workers {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(AT_ONCE)))
    }
}

impl Workers {
    pub(crate) async fn start<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Context) -> T + Send + 'static,
    ) -> Result<Job<T>, Fault> {
        let Ok(Ok(permit)) = tokio::time::timeout(PATIENCE, self.0.clone().acquire_owned()).await
        else {
            let fault = Fault::new(format!(
                "{AT_ONCE} requests are running already; stop one, or try again later"
            ));
            return Err(fault.with_status(StatusCode::TOO_MANY_REQUESTS));
        };
        let cancelled = Arc::new(AtomicBool::new(false));
        let context =
            Context::default().with_time_limit(TIME_LIMIT).with_cancellation(cancelled.clone());
        let thread = tokio::task::spawn_blocking(move || {
            let _held_to_the_end = permit;
            job(&context)
        });
        Ok(Job { thread, cancelled })
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Context) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let mut job = self.start(job).await?;
        (&mut job.thread)
            .await
            .map_err(|error| Fault::from(error).with_status(StatusCode::INTERNAL_SERVER_ERROR))?
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
