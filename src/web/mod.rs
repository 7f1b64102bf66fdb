//! The one fetcher: HTTP and HTTPS behind an address guard, with a cache and local stand-ins.
//!
//! A [`Fetcher`] does nothing until its first request, so a tool that reads only files pays nothing.
//! Give one to [`Sources`](crate::input::Sources), and URLs are read as files are:
//!
//! ```
//! use soupline::input::Sources;
//! use soupline::report::Report;
//! use soupline::web::{Fetcher, Options};
//!
//! let mappings = vec!["http://example.org/=src".parse()?];
//! let fetcher = Fetcher::new(Options { mappings, offline: true, ..Options::default() });
//! let mut sources = Sources::with_fetcher(&["http://example.org/lib.rs".into()], &fetcher);
//! let (source, _bytes) = sources.open_next(&mut Report::default()).ok_or("not found")?;
//! assert_eq!(&*source.name, "http://example.org/lib.rs");
//! # Ok::<(), String>(())
//! ```

mod cache;
mod error;
mod fetcher;
mod guard;
mod mapping;
mod memo;
mod message;
mod proxy;
mod robots;
mod transport;

pub use fetcher::{Fetcher, Options, Policy};
pub use guard::HostPattern;
pub use mapping::Mapping;
pub use message::Accept;
pub use robots::Robots;

pub(crate) use error::Error;
pub(crate) use fetcher::{REDIRECT_LIMIT, user_agent};
pub(crate) use memo::Memo;
pub(crate) use message::{Request, Response, Standing, Step, is_web_url, public_form};
pub(crate) use robots::ROBOTS_LIMIT;
