//! The one fetcher: HTTP and HTTPS behind an address guard, with a cache and local stand-ins.
//!
//! A [`Fetcher`] does nothing until its first request, so a tool that reads only files pays nothing.
//! Bodies are handed on as they came; [`crate::input::Download`] undoes their content codings.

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

pub use error::Error;
pub use fetcher::{Fetcher, Options, Policy, REDIRECT_LIMIT, user_agent};
pub use guard::HostPattern;
pub use mapping::Mapping;
pub(crate) use memo::Memo;
pub use message::{Accept, Request, Response, Standing, Step, is_web_url, public_form};
pub use robots::{ROBOTS_LIMIT, Robots};
