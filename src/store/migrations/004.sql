-- Items that have left a story. Devices may have marks on them, which still apply to the story.
CREATE TABLE former_members (
    id         INTEGER NOT NULL,
    successor  INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,  -- n of an item that is still in the story
    feed_key   TEXT NOT NULL,
    time       INTEGER NOT NULL,           -- river time
    removed_at INTEGER,                    -- milliseconds; null until a build publishes the removal
    deleted    INTEGER NOT NULL DEFAULT 0, -- it was pruned or purged; set together with removed_at
    PRIMARY KEY (id, successor)
) STRICT, WITHOUT ROWID;

CREATE INDEX former_members_by_successor ON former_members (successor);
CREATE INDEX former_members_by_removal ON former_members (removed_at);
