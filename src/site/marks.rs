//! Publishes the database's marks, as one data file for each shard.

use std::collections::BTreeMap;

use anyhow::Result;

use super::build_cache::BuildCache;
use super::data_file::DataFile;
use super::output::Output;
use crate::domain::marks::{FORMAT, MarksFile, VERSION};
use crate::store::{MarkShard, ShardKind, Store};

#[derive(Default)]
pub struct PublishedMarks {
    pub mark_shards: Vec<DataFile>,
    /// The copies of starred items, by the first hexadecimal digit of the item's id.
    pub copy_shards: BTreeMap<String, DataFile>,
}

impl PublishedMarks {
    pub fn iter_data_files(&self) -> impl Iterator<Item = DataFile> {
        self.mark_shards.iter().chain(self.copy_shards.values()).copied()
    }
}

/// Writes the shards that changed or are missing from the site, and returns all of them.
pub fn write_marks(store: &Store, cache: &mut BuildCache, output: &Output) -> Result<PublishedMarks> {
    let previous_shards = std::mem::take(&mut cache.mark_shards);
    let mut published = PublishedMarks::default();
    for shard in store.list_mark_shards()? {
        let file = match previous_shards.get(&shard.hash) {
            Some(&file) if output.has_data_file(file) => file,
            _ => write_shard(store, output, shard)?,
        };
        cache.mark_shards.insert(shard.hash, file);
        match shard.kind {
            ShardKind::Marks => published.mark_shards.push(file),
            ShardKind::StarCopies => {
                published.copy_shards.insert(format!("{:x}", shard.number), file);
            }
        }
    }
    Ok(published)
}

fn write_shard(store: &Store, output: &Output, shard: MarkShard) -> Result<DataFile> {
    let marks_file = MarksFile {
        format: FORMAT.to_owned(),
        version: VERSION,
        river: store.get_river_id()?,
        marks: store.load_mark_shard(shard.kind, shard.number)?,
    };
    output.write_data_file(&serde_json::to_vec(&marks_file)?)
}
