-- Times are seconds since 1970, UTC. Hashes are 64 bits, stored as signed integers.

-- Single values, as JSON.
CREATE TABLE meta (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE feeds (
    number  INTEGER PRIMARY KEY,
    key     TEXT NOT NULL UNIQUE,  -- the first id; a rename keeps it
    id      TEXT NOT NULL,
    address TEXT NOT NULL,         -- as in feeds.toml, variables unexpanded
    title   TEXT,                  -- from feeds.toml
    folders TEXT NOT NULL,         -- JSON
    dormant INTEGER NOT NULL,
    state   TEXT NOT NULL          -- JSON: validators, health, schedule and identity strategy
) STRICT;

CREATE TABLE hosts (
    name  TEXT PRIMARY KEY,
    state TEXT NOT NULL            -- JSON: the last request, and limits that the host has set
) STRICT, WITHOUT ROWID;

CREATE TABLE fetches (
    feed     INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    record   TEXT NOT NULL,        -- JSON: time, status, bytes, new and updated items
    PRIMARY KEY (feed, sequence)
) STRICT, WITHOUT ROWID;

-- Every entry that a feed ever listed. A pruned one is its item's tombstone.
CREATE TABLE known (
    feed         INTEGER NOT NULL,
    id           INTEGER NOT NULL,
    standing     INTEGER NOT NULL, -- 0 published, 1 held, 2 pruned
    fingerprint  INTEGER NOT NULL,
    edition      INTEGER NOT NULL,
    words        INTEGER NOT NULL,
    declared     INTEGER NOT NULL,
    link         INTEGER NOT NULL,
    path         INTEGER NOT NULL,
    title        INTEGER NOT NULL,
    date         INTEGER NOT NULL,
    text         INTEGER NOT NULL,
    title_sketch INTEGER NOT NULL,
    text_sketch  INTEGER NOT NULL,
    links_home   INTEGER NOT NULL,
    media        INTEGER NOT NULL,
    date_moves   INTEGER NOT NULL,
    PRIMARY KEY (feed, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE held (
    feed INTEGER NOT NULL,
    id   INTEGER NOT NULL,
    post TEXT NOT NULL,            -- JSON
    UNIQUE (feed, id)
) STRICT;

CREATE TABLE items (
    n           INTEGER PRIMARY KEY,  -- arrival number; never used twice
    id          INTEGER NOT NULL UNIQUE,
    feed        INTEGER NOT NULL,
    time        INTEGER NOT NULL,     -- river time
    muted       INTEGER NOT NULL,
    story       INTEGER,              -- n of the story's first item
    alerted     INTEGER NOT NULL,
    tags        TEXT,                 -- JSON
    rule        TEXT,
    summary     TEXT,                 -- JSON
    title       TEXT NOT NULL,
    untitled    INTEGER NOT NULL,
    url         TEXT,
    author      TEXT,
    published   INTEGER,
    updated     INTEGER,
    image       TEXT,
    warning     TEXT,
    enclosures  TEXT,                 -- JSON
    categories  TEXT,                 -- JSON
    declared_id TEXT,
    excerpt     TEXT NOT NULL,
    words       INTEGER NOT NULL,
    revised     INTEGER,
    images      TEXT                  -- JSON; null unless its pictures are kept here
) STRICT;

-- Covers ordering and counting, so neither reads an item.
CREATE INDEX items_by_feed ON items (feed, time, muted, story, id);
CREATE INDEX items_by_story ON items (story) WHERE story IS NOT NULL;
CREATE INDEX items_with_images ON items (n) WHERE images IS NOT NULL;
CREATE INDEX items_awaiting_summary ON items (n) WHERE summary = '"pending"';

CREATE TABLE bodies (
    n            INTEGER PRIMARY KEY,
    content      TEXT NOT NULL,    -- sanitised HTML
    feed_content TEXT              -- the feed's own, where `content` is the full text
) STRICT;

-- Named by a hash of their content.
CREATE TABLE images (
    name  TEXT NOT NULL UNIQUE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE image_sources (
    url  TEXT PRIMARY KEY,
    name TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Items whose full text or pictures are still to be fetched.
CREATE TABLE chores (
    n         INTEGER PRIMARY KEY,
    full_text INTEGER NOT NULL,
    may_alert INTEGER NOT NULL,
    failures  INTEGER NOT NULL
) STRICT;

-- The last few versions of each scraped page, and the last good one.
CREATE TABLE snapshots (
    number INTEGER PRIMARY KEY,
    feed   INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    good   INTEGER NOT NULL,
    url    TEXT NOT NULL,
    page   BLOB NOT NULL           -- gzipped UTF-8
) STRICT;

CREATE TABLE robots (
    origin  TEXT PRIMARY KEY,
    fetched INTEGER NOT NULL,
    rules   BLOB NOT NULL
) STRICT;

-- Hashes of links, titles and text, by which another feed's copy of a story finds the first.
CREATE TABLE story_keys (
    key  INTEGER NOT NULL,
    time INTEGER NOT NULL,
    n    INTEGER NOT NULL,
    PRIMARY KEY (key, time, n)
) STRICT, WITHOUT ROWID;

-- Merging the shards gives the marks. Those with `copies` hold the stars' copies, by their ids' first digit.
CREATE TABLE marks (
    copies INTEGER NOT NULL,
    number INTEGER NOT NULL,
    hash   INTEGER NOT NULL,
    marks  TEXT NOT NULL,          -- JSON
    UNIQUE (copies, number)
) STRICT;

-- Items changed or deleted since the site was built.
CREATE TABLE changed (
    n      INTEGER PRIMARY KEY,
    feed   INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    edited INTEGER NOT NULL        -- its words changed, so it is indexed again
) STRICT;

CREATE TABLE rule_tallies (
    name         TEXT PRIMARY KEY,
    definition   TEXT NOT NULL,    -- a changed rule starts counting again
    matched      INTEGER NOT NULL,
    acted        INTEGER NOT NULL,
    overruled_by TEXT,
    over_cap     INTEGER NOT NULL
) STRICT;

-- Waiting for the channel's next batch.
CREATE TABLE alerts (
    channel TEXT NOT NULL,
    n       INTEGER NOT NULL,
    rule    TEXT,                  -- null where the feed has `notify`
    PRIMARY KEY (channel, n)
) STRICT;

CREATE TABLE alarms (
    channel TEXT NOT NULL,
    feed    INTEGER NOT NULL,
    text    TEXT NOT NULL,
    PRIMARY KEY (channel, feed)
) STRICT;

-- Finished messages, deleted once delivered.
CREATE TABLE outbox (
    number  INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    message TEXT NOT NULL          -- JSON
) STRICT;

-- By a hash of the text that was summarised.
CREATE TABLE summaries (
    content  INTEGER PRIMARY KEY,
    attempts INTEGER NOT NULL,
    summary  TEXT NOT NULL         -- JSON
) STRICT;
