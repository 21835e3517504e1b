//! Local copies of images, named by a hash of their content.

use anyhow::Result;

use super::Store;
use crate::domain::item::{FeedNumber, Sequence};

pub struct ImageFile {
    pub name: String,
    pub byte_count: u32,
}

impl Store {
    /// Switches a feed's items to local images. Returns the items that changed.
    pub fn enable_local_images(&self, feed: FeedNumber) -> Result<Vec<Sequence>> {
        self.query_column(
            "UPDATE items SET images = '[]' WHERE feed = ? AND images IS NULL RETURNING n",
            [feed],
        )
    }

    /// Switches a feed's items to the publisher's images, and deletes the copies. Returns the items that changed.
    pub fn disable_local_images(&self, feed: FeedNumber) -> Result<Vec<Sequence>> {
        let sql = "UPDATE items SET images = NULL WHERE feed = ? AND images IS NOT NULL RETURNING n";
        let changed_items = self.query_column(sql, [feed])?;
        self.delete_unused_images()?;
        Ok(changed_items)
    }

    /// Returns the name of the image that was downloaded from `url`.
    pub fn find_image_name(&self, url: &str) -> Result<Option<String>> {
        self.query_optional_value("SELECT name FROM image_sources WHERE url = ?", [url])
    }

    pub fn insert_image(&self, url: &str, name: &str, bytes: &[u8]) -> Result<()> {
        self.execute_sql("INSERT OR IGNORE INTO images (name, bytes) VALUES (?, ?)", (name, bytes))?;
        self.execute_sql("REPLACE INTO image_sources (url, name) VALUES (?, ?)", (url, name))
    }

    /// Returns no bytes for an unknown name.
    pub fn load_image(&self, name: &str) -> Result<Vec<u8>> {
        Ok(self.query_optional_value("SELECT bytes FROM images WHERE name = ?", [name])?.unwrap_or_default())
    }

    /// Returns every stored image, newest first.
    pub fn list_images(&self) -> Result<Vec<ImageFile>> {
        let sql = "SELECT name, length(bytes) AS byte_count FROM images ORDER BY rowid DESC";
        self.query_rows(sql, [], |row| {
            Ok(ImageFile { name: row.get_value("name")?, byte_count: row.get_value("byte_count")? })
        })
    }

    pub(super) fn delete_unused_images(&self) -> Result<()> {
        let sql = "DELETE FROM images WHERE name NOT IN (
            SELECT pair.value ->> 1 FROM items, json_each(items.images) AS pair WHERE items.images IS NOT NULL
        )";
        self.execute_sql(sql, [])?;
        if self.connection.changes() > 0 {
            self.execute_sql("DELETE FROM image_sources WHERE name NOT IN (SELECT name FROM images)", [])?;
        }
        Ok(())
    }
}
