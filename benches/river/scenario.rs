//! The benchmark scenarios: the size, text and default peers of each.

use std::fs;

use anyhow::Result;

use crate::corpus;
use crate::options::Options;
use crate::programs::Peer;
use crate::publishers::{DatasetSize, Publishers, TextSource};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Scenario {
    /// 30 feeds, 750 items
    Small,
    /// 300 feeds, 20,000 items
    Usual,
    /// 300 feeds, 200,000 items
    Large,
    /// 3,000 feeds, 2,000,000 items; requires 6 GB of memory and 8 GB of disk
    Tenfold,
    /// 5,000 items whose bodies are long real articles
    Articles,
    /// 20,000 items in Chinese and Japanese characters
    Cjk,
    /// The size of `usual`, with latency and unresponsive hosts
    SlowHosts,
    /// Real list pages and articles, read from files
    Scraping,
}

impl Scenario {
    pub fn get_size(self) -> DatasetSize {
        let (feed_count, item_count) = match self {
            Self::Small => (30, 750),
            Self::Usual | Self::Cjk | Self::SlowHosts => (300, 20_000),
            Self::Large => (300, 200_000),
            Self::Tenfold => (3_000, 2_000_000),
            Self::Articles => (100, 5_000),
            Self::Scraping => (0, 0),
        };
        DatasetSize { feed_count, item_count }
    }

    /// Returns the peers that this scenario's targets refer to. The others take minutes on a large river.
    pub fn get_default_peers(self) -> &'static [Peer] {
        match self {
            Self::Small => &[Peer::Sfeed, Peer::Newsboat, Peer::Reader],
            Self::Usual => &[Peer::Sfeed, Peer::Newsboat, Peer::Reader, Peer::Pagefind],
            Self::Large | Self::Articles | Self::Cjk => &[Peer::Sfeed],
            Self::Tenfold | Self::SlowHosts | Self::Scraping => &[],
        }
    }

    /// Generates this scenario's feeds and starts serving them.
    pub fn start_publishers(self, options: &Options) -> Result<Publishers> {
        eprintln!("Generating {} items", self.get_size().item_count);
        let text_source = match self {
            Self::Articles => {
                let paths = corpus::list_article_files(&options.corpus, "expected.html")?;
                TextSource::Articles(paths.iter().map(fs::read_to_string).collect::<Result<_, _>>()?)
            }
            Self::Cjk => TextSource::Cjk,
            _ => TextSource::Latin,
        };
        Publishers::start_serving(self.get_size(), text_source, options.seed)
    }
}
