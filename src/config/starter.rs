//! The feeds that a new river subscribes to.

pub struct StarterFeed {
    pub id: &'static str,
    pub url: &'static str,
    pub title: &'static str,
    pub folder: &'static str,
}

pub const STARTER_FEEDS: [StarterFeed; 3] = [
    StarterFeed {
        id: "hacker-news",
        url: "https://news.ycombinator.com/rss",
        title: "Hacker News",
        folder: "Tech",
    },
    StarterFeed {
        id: "bbc-news",
        url: "https://feeds.bbci.co.uk/news/rss.xml",
        title: "BBC News",
        folder: "News",
    },
    StarterFeed {
        id: "the-verge",
        url: "https://www.theverge.com/rss/index.xml",
        title: "The Verge",
        folder: "Tech",
    },
];
