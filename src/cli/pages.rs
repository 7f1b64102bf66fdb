//! The flags of every tool that reads pages.

use std::path::PathBuf;

use clap::Args;
use encoding_rs::Encoding;

use super::{parse_address, parse_size};
use crate::input::{InputFormat, Pages, ReadOptions, Sources, SplitOptions};
use crate::soup::Dialect;
use crate::tree::limits;

const LARGEST_WINDOW: usize = 256 << 20;

/// The inputs, and how to read them.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading pages")]
pub struct PageFlags {
    /// Files, folders or URLs of HTML, XML, PYX, WARC or ARC, plain or compressed; - or none for standard input
    #[arg(value_name = "INPUT", help_heading = None)]
    pub inputs: Vec<PathBuf>,

    /// What the inputs hold [default: told by their content]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub from: Option<InputFormat>,

    /// The address of a page that has none, or the prefix for paths inside a folder
    #[arg(long, value_name = "URL", value_parser = parse_address)]
    pub base: Option<String>,

    /// Read pages in this encoding, whatever they declare; only a byte order mark overrides it
    #[arg(long, value_name = "LABEL", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,

    /// How much of a page is held at once; a worker needs up to six times this [default: 9M]
    #[arg(long, value_name = "SIZE", value_parser = parse_window)]
    pub window: Option<usize>,
}

impl PageFlags {
    /// The pages in the inputs.
    pub fn pages(&self) -> Pages {
        Pages::new(Sources::new(&self.inputs), self.split_options())
    }

    /// How to take the inputs apart.
    pub fn split_options(&self) -> SplitOptions {
        SplitOptions { format: self.from, base: self.base.clone(), encoding: self.encoding, expects_pyx: false }
    }

    /// How to parse each page.
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions { window: self.window.unwrap_or(limits::WINDOW), dialect: Dialect::default() }
    }
}

pub(super) fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("not an encoding that browsers know")
}

fn parse_window(text: &str) -> Result<usize, String> {
    Some(parse_size(text)?).filter(|size| *size <= LARGEST_WINDOW).ok_or_else(|| "the largest window is 256M".into())
}
