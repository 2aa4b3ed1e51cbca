#![doc = include_str!("../README.md")]

mod arguments;
mod assets;
mod fault;
mod guard;
mod incidents;
mod scenarios;
mod uncertainty;
mod work;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use attrib::Model;
use attrib::formats::Reader;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;

use self::work::Workers;

/// The largest request: one that holds a file of incidents, and any other.
const FILE_BYTES: usize = 64 << 20;
const JSON_BYTES: usize = 8 << 20;

/// A server that is bound to its port, and not yet running.
#[derive(Debug)]
pub struct Workbench {
    listener: TcpListener,
    address: SocketAddr,
    model: Model,
    reader: Reader,
}

/// What every request can use. Nothing of a request is kept.
struct Shared {
    model: Model,
    reader: Reader,
    /// Rankings have workers of their own, so that no query can hold them up.
    ranking: Workers,
    reasoning: Workers,
}

type State = axum::extract::State<Arc<Shared>>;

impl Workbench {
    /// Binds a port on 127.0.0.1. Port 0 picks a free one.
    ///
    /// # Errors
    /// If the port is taken.
    pub fn bind(model: Model, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            reader: Reader::new(model.base()),
            model,
        })
    }

    /// Sets how files are read. It must have the model's base.
    #[must_use]
    pub fn with_reader(self, reader: Reader) -> Self {
        Self { reader, ..self }
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the process ends.
    ///
    /// # Errors
    /// If the system refuses the threads or the socket.
    pub fn run(self) -> io::Result<()> {
        let Self { listener, model, reader, .. } = self;
        let shared =
            Shared { model, reader, ranking: Workers::default(), reasoning: Workers::default() };
        listener.set_nonblocking(true)?;
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_all().thread_stack_size(16 << 20).build()?.block_on(async {
            // Without this, each line of a stream waits for the last to be acknowledged.
            let listener = tokio::net::TcpListener::from_std(listener)?
                .tap_io(|stream| _ = stream.set_nodelay(true));
            axum::serve(listener, routes().with_state(Arc::new(shared))).await
        })
    }
}

fn routes() -> Router<Arc<Shared>> {
    let of_files = Router::new()
        .route("/api/read", post(incidents::read))
        .route("/api/rank", post(incidents::rank))
        .layer(DefaultBodyLimit::max(FILE_BYTES));
    Router::new()
        .route("/api/ping", get(StatusCode::NO_CONTENT))
        .route("/api/base", get(incidents::base))
        .route("/api/delp", post(arguments::answers))
        .route("/api/delp/trees", post(arguments::trees))
        .route("/api/delp/graph", post(arguments::graph))
        .route("/api/intervals", post(uncertainty::intervals))
        .route("/api/scenarios", post(uncertainty::scenarios))
        .layer(DefaultBodyLimit::max(JSON_BYTES))
        .merge(of_files)
        .fallback(assets::find)
        .layer(axum::middleware::from_fn(guard::guard))
}
