//! The database's marks. They are stored in the shards that the site publishes, so a new mark rewrites one shard.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};

use super::Store;
use crate::domain::item::ItemId;
use crate::domain::marks::Marks;

/// A shard with this many marks is not written again.
const MAX_MARKS_PER_SHARD: usize = 2000;

/// Beyond this count the shards are compacted into one, which every device then downloads again.
const MAX_SHARD_COUNT: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShardKind {
    /// Everything but the copies of starred items. Shards are numbered in the order of creation.
    Marks,
    /// The copies of the starred items whose ids start with the shard's number, as a hexadecimal digit.
    StarCopies,
}

impl ToSql for ShardKind {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        (*self == Self::StarCopies).to_sql(target)
    }
}

impl FromSql for ShardKind {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(if bool::column_result(value)? { Self::StarCopies } else { Self::Marks })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkShard {
    pub kind: ShardKind,
    pub number: u32,
    /// The hash of its content.
    pub hash: i64,
}

/// The merge of the shards that this connection has read. A shard only grows, so a changed one is merged in again.
#[derive(Default)]
pub(super) struct MarksCache {
    shards: Vec<MarkShard>,
    marks: Arc<Marks>,
}

/// Returns the first hexadecimal digit of `id`.
fn get_copy_shard_number(id: ItemId) -> u32 {
    (id.to_bits() >> 44) as u32
}

impl Store {
    /// Returns the shards of both kinds, ordered by kind and number.
    pub fn list_mark_shards(&self) -> Result<Vec<MarkShard>> {
        self.query_rows("SELECT copies, number, hash FROM marks ORDER BY copies, number", [], |row| {
            Ok(MarkShard {
                kind: row.get_value("copies")?,
                number: row.get_value("number")?,
                hash: row.get_value("hash")?,
            })
        })
    }

    fn load_shard_json(&self, kind: ShardKind, number: u32) -> Result<String> {
        let sql = "SELECT marks FROM marks WHERE copies = ? AND number = ?";
        Ok(self.query_optional_value(sql, (kind, number))?.unwrap_or_else(|| "{}".to_owned()))
    }

    /// Returns empty marks for a shard that does not exist.
    pub fn load_mark_shard(&self, kind: ShardKind, number: u32) -> Result<Marks> {
        Ok(serde_json::from_str(&self.load_shard_json(kind, number)?)?)
    }

    fn save_mark_shard(&self, kind: ShardKind, number: u32, marks: &Marks) -> Result<()> {
        let json = serde_json::to_string(marks)?;
        let hash = xxhash_rust::xxh3::xxh3_64(json.as_bytes()).cast_signed();
        let sql = "REPLACE INTO marks (copies, number, hash, marks) VALUES (?, ?, ?, ?)";
        self.execute_sql(sql, (kind, number, hash, json))
    }

    /// Returns all marks, without the copies of starred items. Parses only the shards that changed since the last call.
    pub fn load_marks(&self) -> Result<Arc<Marks>> {
        let mut cache = self.marks_cache.borrow_mut();
        let shards = self.list_mark_shards()?;
        let mut changed_json = Vec::new();
        for shard in &shards {
            if shard.kind == ShardKind::Marks && !cache.shards.contains(shard) {
                changed_json.push(self.load_shard_json(shard.kind, shard.number)?);
            }
        }
        if !changed_json.is_empty() {
            let changed_marks = changed_json
                .par_iter()
                .map(|json| serde_json::from_str(json))
                .try_reduce(Marks::default, |left, right| Ok(left.merge_with(right)))?;
            let cached_marks = Arc::make_mut(&mut cache.marks);
            *cached_marks = std::mem::take(cached_marks).merge_with(changed_marks);
        }
        cache.shards = shards;
        Ok(Arc::clone(&cache.marks))
    }

    pub fn load_marks_with_copies(&self) -> Result<Marks> {
        let mut marks = Arc::unwrap_or_clone(self.load_marks()?);
        for shard in self.list_mark_shards()? {
            if shard.kind == ShardKind::StarCopies {
                marks = marks.merge_with(self.load_mark_shard(shard.kind, shard.number)?);
            }
        }
        Ok(marks)
    }

    /// Merges `marks` into the stored ones. Call it inside a transaction.
    pub fn add_marks(&self, mut marks: Marks) -> Result<()> {
        let mut copies_by_shard: BTreeMap<u32, Marks> = BTreeMap::new();
        for (id, copy) in std::mem::take(&mut marks.copies) {
            copies_by_shard.entry(get_copy_shard_number(id)).or_default().copies.insert(id, copy);
        }
        for (number, copies) in copies_by_shard {
            let stored_copies = self.load_mark_shard(ShardKind::StarCopies, number)?;
            self.save_mark_shard(ShardKind::StarCopies, number, &stored_copies.merge_with(copies))?;
        }

        marks.retain_changes(&*self.load_marks()?);
        if marks.count_marks() == 0 {
            return Ok(());
        }
        let shards = self.list_mark_shards()?;
        let last_number =
            shards.iter().rfind(|shard| shard.kind == ShardKind::Marks).map_or(0, |shard| shard.number);
        let last_shard = self.load_mark_shard(ShardKind::Marks, last_number)?;
        if last_shard.count_marks() < MAX_MARKS_PER_SHARD {
            self.save_mark_shard(ShardKind::Marks, last_number, &last_shard.merge_with(marks))
        } else if last_number + 1 < MAX_SHARD_COUNT {
            self.save_mark_shard(ShardKind::Marks, last_number + 1, &marks)
        } else {
            self.compact_shards(marks)
        }
    }

    /// Overwrites the copy of a starred item, even with one that would lose a merge.
    pub fn replace_star_copy(&self, id: ItemId, copy: serde_json::Value) -> Result<()> {
        let number = get_copy_shard_number(id);
        let mut shard = self.load_mark_shard(ShardKind::StarCopies, number)?;
        shard.copies.insert(id, copy);
        self.save_mark_shard(ShardKind::StarCopies, number, &shard)
    }

    /// Replaces all shards of marks with one that also holds `new_marks`.
    fn compact_shards(&self, new_marks: Marks) -> Result<()> {
        let mut marks = Arc::unwrap_or_clone(self.load_marks()?).merge_with(new_marks);
        self.marks_cache.take();
        let labels: Vec<_> = self.list_feeds()?.iter().map(|feed| (feed.number, feed.to_label())).collect();
        marks.remove_obsolete_marks(
            &self.list_all_headers()?,
            labels.iter().map(|(number, label)| (*number, label)),
        );
        self.execute_sql("DELETE FROM marks WHERE copies = ?", [ShardKind::Marks])?;
        self.save_mark_shard(ShardKind::Marks, 0, &marks)
    }
}
