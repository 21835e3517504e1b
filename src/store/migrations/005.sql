-- A deleted item takes its story keys and its cached summary with it.

DELETE FROM story_keys WHERE n NOT IN (SELECT n FROM items);
CREATE INDEX story_keys_by_item ON story_keys (n);
CREATE TRIGGER delete_story_keys AFTER DELETE ON items BEGIN
    DELETE FROM story_keys WHERE n = old.n;
END;

ALTER TABLE summaries ADD COLUMN n INTEGER REFERENCES items ON DELETE CASCADE;  -- the item that it was requested for
UPDATE summaries SET n = item.n
FROM (SELECT summary, max(n) AS n FROM items WHERE summary IS NOT NULL GROUP BY summary) AS item
WHERE item.summary = summaries.summary;
DELETE FROM summaries WHERE n IS NULL;
CREATE INDEX summaries_by_item ON summaries (n);

-- What became of a rule's alerts. An item has each outcome at most once, however many channels there are.

CREATE TABLE alert_outcomes (
    n       INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    outcome TEXT NOT NULL,  -- 'sent' or 'over cap'
    rule    TEXT NOT NULL,
    PRIMARY KEY (n, outcome)
) STRICT, WITHOUT ROWID;

ALTER TABLE rule_tallies ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;

-- The item was stored before `full_text` was turned on, so its rules are not evaluated again.
ALTER TABLE chores ADD COLUMN backfill INTEGER NOT NULL DEFAULT 0;

-- JSON: which `[[mirror]]` queries the feed's last settings allowed. Null if no settings were recorded.
ALTER TABLE feeds ADD COLUMN mirror_permission TEXT;
