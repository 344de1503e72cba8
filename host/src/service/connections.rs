//! Accepting connections. `axum::serve` bounds neither their number nor how long a silent one may stay.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

/// Further ones wait in the kernel's backlog.
const MAX_CONNECTIONS: usize = 4096;
/// For the next request's head. Above the minute for which load balancers usually keep an idle connection.
const IDLE_TIME: Duration = Duration::from_secs(75);
/// For a client that has stopped reading, and so holds a place in the queue.
const STALL_TIME: Duration = Duration::from_secs(30);
/// For the last bytes of answers, once every fetch is done.
const FAREWELL_TIME: Duration = Duration::from_secs(5);

pub async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let mut server = http1::Builder::new();
    // With `writev`, a page is held and not copied until it has been sent.
    server.timer(TokioTimer::new()).header_read_timeout(IDLE_TIME).writev(true);
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let connections = GracefulShutdown::new();
    let mut stop = pin!(stop);
    loop {
        let (seat, stream) = tokio::select! {
            next = async { (room.clone().acquire_owned().await, accept(&listener).await) } => next,
            () = &mut stop => break,
        };
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(STALL_TIME));
        let service = TowerToHyperService::new(router.clone());
        // hyper drops a request's future when its client hangs up, which cancels the fetch.
        let connection = connections.watch(server.serve_connection(TokioIo::new(Box::pin(stream)), service));
        tokio::spawn(async move {
            _ = connection.await;
            drop(seat);
        });
    }
    drop(listener);
    _ = timeout(FAREWELL_TIME, connections.shutdown()).await;
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                _ = stream.set_nodelay(true);
                return stream;
            }
            // Out of file descriptors, until some connection ends.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }
}
