//! Accepts connections until a signal comes, and then lets the running requests finish.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{self, Runtime};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{Semaphore, watch};

use super::failure::Failure;
use super::job::Shared;
use super::socket::Socket;
use super::{Service, routes};

/// The most that a connection buffers, and so the longest head of a request.
const BUFFER_LIMIT: usize = 256 << 10;
/// The connections past the limit that are told so. Further ones are just closed.
const REFUSALS: usize = 64;
/// The pause after running out of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// No less than the tools have on their main thread. Only what is used counts as memory.
const WORKER_STACK: usize = 16 << 20;

/// A server that has its address, and is not answering yet.
pub(crate) struct Server {
    listener: TcpListener,
    signals: Signals,
    runtime: Runtime,
}

struct Signals([Signal; 2]);

impl Signals {
    async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

impl Server {
    /// Listens on `address`, and takes over SIGTERM and SIGINT.
    pub fn bind(address: &str) -> io::Result<Self> {
        // A connection may need a file too. If this fails, accepting pauses when none is left.
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });

        let runtime = runtime::Builder::new_current_thread().enable_all().thread_stack_size(WORKER_STACK).build()?;
        let _context = runtime.enter();
        let signals = Signals([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]);
        let listener = runtime.block_on(TcpListener::bind(address));
        let listener = listener.map_err(|error| io::Error::other(format!("cannot listen on {address}: {error}")))?;
        Ok(Self { listener, signals, runtime })
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until a signal has come and the running requests are done. A second signal is an error.
    ///
    /// The process's [installed](crate::web::Fetcher::installed) fetcher becomes one for strangers.
    pub fn run(self, service: Service) -> io::Result<()> {
        let Self { listener, mut signals, runtime } = self;
        let shared = Arc::new(Shared::new(service));
        shared.fetcher.clone().install();
        let outcome = runtime.block_on(async {
            let (stop, stopping) = watch::channel(());
            tokio::select! {
                outcome = accept(listener, shared, stopping) => outcome?,
                () = signals.next() => {}
            }
            stop.send_replace(());
            tokio::select! {
                () = stop.closed() => Ok(()),
                () = signals.next() => Err(io::Error::other("stopped by a second signal, with requests still running")),
            }
        });
        // A worker whose client has left may still be waiting for another server.
        runtime.shutdown_background();
        outcome
    }
}

/// What a connection is served with.
struct Connection {
    shared: Arc<Shared>,
    is_on_loopback: bool,
    is_past_limit: bool,
    /// Held until the connection is closed.
    stopping: watch::Receiver<()>,
}

async fn accept(listener: TcpListener, shared: Arc<Shared>, stopping: watch::Receiver<()>) -> io::Result<()> {
    let is_on_loopback = listener.local_addr()?.ip().to_canonical().is_loopback();
    let [served, refused] = [shared.service.limits.connections, REFUSALS].map(|count| Arc::new(Semaphore::new(count)));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let permit = served.clone().try_acquire_owned();
        let is_past_limit = permit.is_err();
        let Ok(permit) = permit.or_else(|_| refused.clone().try_acquire_owned()) else { continue };
        let connection =
            Connection { shared: shared.clone(), is_on_loopback, is_past_limit, stopping: stopping.clone() };
        tokio::spawn(async move {
            connection.serve(stream).await;
            drop(permit);
        });
    }
}

impl Connection {
    async fn serve(self, stream: TcpStream) {
        let Self { shared, is_on_loopback, is_past_limit, mut stopping } = self;
        let (shared, patience) = (&shared, shared.service.limits.patience);
        let answer = service_fn(|request| async move {
            if is_past_limit {
                let mut response = routes::explain(&Failure::unavailable("connection-limit: the server is busy"));
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                return Ok(response);
            }
            Ok::<_, Infallible>(routes::answer(shared, is_on_loopback, request).await)
        });
        let mut socket = Socket::new(stream, patience);
        let outcome = {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(BUFFER_LIMIT);
            let mut exchange = pin!(http.serve_connection(TokioIo::new(&mut socket), answer));
            tokio::select! {
                biased;
                outcome = &mut exchange => outcome,
                _ = stopping.changed() => {
                    exchange.as_mut().graceful_shutdown();
                    exchange.await
                }
            }
        };
        let failure = outcome.as_ref().err().and_then(|error| error.source()?.downcast_ref::<Failure>());
        if let Some(failure) = failure {
            (shared.service.log)(&format!("an answer was broken off: {failure}"));
        }
        if failure.is_some() || socket.is_stalled() {
            socket.break_off();
        } else {
            socket.close().await;
        }
    }
}
