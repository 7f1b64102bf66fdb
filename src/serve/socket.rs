//! What HTTP leaves to the socket: giving up on a client that does not read, and closing well.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep, timeout};

/// A client that is silent for this long has no more to send.
const LAST_WORDS: Duration = Duration::from_millis(250);

/// A connection on which a write that stalls for `patience` fails.
pub(super) struct Socket {
    stream: TcpStream,
    patience: Duration,
    stall: Option<Pin<Box<Sleep>>>,
}

impl Socket {
    pub fn new(stream: TcpStream, patience: Duration) -> Self {
        // Without it, answers are only slower.
        let _ = stream.set_nodelay(true);
        Self { stream, patience, stall: None }
    }

    /// Whether the last write could not be done.
    pub fn is_stalled(&self) -> bool {
        self.stall.is_some()
    }

    /// Closes with a reset, which even a client of HTTP/1.0 cannot take for the end of an answer.
    pub fn break_off(self) {
        // It fails if the connection is broken already.
        let _ = self.stream.set_zero_linger();
    }

    /// Closes once the client has stopped sending. Unread bytes would cause a reset, and a client that
    /// was refused in mid-body would never see why.
    pub async fn close(mut self) {
        let drain = async {
            let (mut bytes, _) = (vec![0; 16 << 10], self.stream.shutdown().await);
            while let Ok(Ok(1..)) = timeout(LAST_WORDS, self.stream.read(&mut bytes)).await {}
        };
        let _ = timeout(self.patience, drain).await;
    }
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, out: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, out)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, patience, stall } = self.get_mut();
        let written = Pin::new(stream).poll_write_vectored(context, slices);
        if written.is_ready() {
            *stall = None;
            return written;
        }
        let stall = stall.get_or_insert_with(|| Box::pin(sleep(*patience)));
        stall.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Left to [`Self::close`].
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
