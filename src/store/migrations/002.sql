-- Feed numbers are never reused, and rows refer to their feed or item by foreign key.

CREATE TABLE new_feeds (
    number  INTEGER PRIMARY KEY AUTOINCREMENT CHECK (number <= 65535),  -- two bytes in the site's catalog
    key     TEXT NOT NULL UNIQUE,  -- the first id; a rename keeps it
    id      TEXT NOT NULL,
    address TEXT NOT NULL,         -- the URL as in feeds.toml, variables unexpanded
    title   TEXT,                  -- from feeds.toml
    folders TEXT NOT NULL,         -- JSON
    dormant INTEGER NOT NULL,
    state   TEXT NOT NULL          -- JSON: validators, health, schedule and identity strategy
) STRICT;
INSERT INTO new_feeds SELECT number, key, id, address, title, folders, dormant, state FROM feeds;
DROP TABLE feeds;
ALTER TABLE new_feeds RENAME TO feeds;

-- Schema 1 could hold items whose feed row was deleted. They get a dormant feed, which a public site withholds.
INSERT INTO feeds (number, key, id, address, folders, dormant, state)
SELECT feed, 'recovered-feed-' || feed, 'recovered-feed-' || feed, '', '[]', 1,
       json_object('history', json_object('latest_time', max(time)))
FROM items
WHERE feed NOT IN (SELECT number FROM feeds)
GROUP BY feed;

DELETE FROM fetches   WHERE feed NOT IN (SELECT number FROM feeds);
DELETE FROM known     WHERE feed NOT IN (SELECT number FROM feeds);
DELETE FROM held      WHERE feed NOT IN (SELECT number FROM feeds);
DELETE FROM snapshots WHERE feed NOT IN (SELECT number FROM feeds);
DELETE FROM alarms    WHERE feed NOT IN (SELECT number FROM feeds);

-- A foreign key does not change how rows are stored, so the table definitions are edited in place. Copying
-- `items` and `bodies` into new tables would double the size of the file and of every later backup.
-- `changed` and `story_keys` get no foreign key, because their rows outlive the item.
PRAGMA writable_schema = ON;

UPDATE sqlite_schema
SET sql = replace(sql, ') STRICT', ', FOREIGN KEY (feed) REFERENCES feeds ON DELETE CASCADE) STRICT')
WHERE type = 'table' AND name IN ('fetches', 'known', 'held', 'snapshots', 'alarms');

UPDATE sqlite_schema
SET sql = replace(sql, ') STRICT', ', FOREIGN KEY (n) REFERENCES items ON DELETE CASCADE) STRICT')
WHERE type = 'table' AND name IN ('bodies', 'chores', 'alerts');

UPDATE sqlite_schema
SET sql = replace(sql, ') STRICT', ', FOREIGN KEY (feed) REFERENCES feeds, FOREIGN KEY (story) REFERENCES items) STRICT')
WHERE type = 'table' AND name = 'items';

PRAGMA writable_schema = RESET;

-- Deleting an item looks up its alerts.
CREATE INDEX alerts_by_item ON alerts (n);
