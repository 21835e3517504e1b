-- Items keep their earlier versions, and the decisions that were made about them.

ALTER TABLE items  ADD COLUMN edited    INTEGER;  -- when the publisher last changed the title or text
ALTER TABLE bodies ADD COLUMN revisions TEXT;     -- JSON: the earlier versions, oldest first
ALTER TABLE known  ADD COLUMN listed    INTEGER NOT NULL DEFAULT 1;  -- the feed's last document listed the entry
ALTER TABLE held   ADD COLUMN decision  TEXT;     -- JSON: when and why it was held

-- `known.standing` gains the value 3: held, and then discarded.

CREATE TABLE decisions (
    n        INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    number   INTEGER NOT NULL,  -- counts the item's decisions, from 0
    decision TEXT NOT NULL,     -- JSON
    PRIMARY KEY (n, number)
) STRICT, WITHOUT ROWID;

-- Items that the site had when the database was lost or restored, until their feed is fetched again.
CREATE TABLE lost_items (
    feed  INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    id    INTEGER NOT NULL,
    time  INTEGER NOT NULL,  -- river time
    url   TEXT,
    title TEXT NOT NULL,
    PRIMARY KEY (feed, id)
) STRICT, WITHOUT ROWID;
