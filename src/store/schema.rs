//! The schema version and the migrations.

use anyhow::{Result, bail};

use super::Store;
use super::file::CorruptionError;

/// `PRAGMA user_version` is the number of these that a database has had. A released one is never edited.
/// Commands that take no lock do not migrate, so their queries must also work on every earlier schema.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001.sql"),
    include_str!("migrations/002.sql"),
    include_str!("migrations/003.sql"),
    include_str!("migrations/004.sql"),
    include_str!("migrations/005.sql"),
];

/// "RIVR".
const APPLICATION_ID: i32 = 0x5249_5652;

impl Store {
    /// Returns an error for a database of another application or of a newer release.
    pub(super) fn read_schema_version(&self) -> Result<usize> {
        let application_id: i32 = self.query_value("PRAGMA application_id", [])?;
        let version = self.query_value::<u32>("PRAGMA user_version", [])? as usize;
        let object_count: u32 = self.query_value("SELECT count(*) FROM sqlite_schema", [])?;
        if version > MIGRATIONS.len() {
            bail!(
                "it has schema {version}, from a newer Riverlet; this one reads up to {}. Upgrade Riverlet",
                MIGRATIONS.len()
            );
        }
        if object_count > 0 && application_id != APPLICATION_ID {
            bail!(CorruptionError::WrongApplicationId);
        }
        Ok(version)
    }

    /// Applies all pending migrations in one transaction.
    pub(super) fn apply_pending_migrations(&self) -> Result<()> {
        let version = self.read_schema_version()?;
        if version == MIGRATIONS.len() {
            return Ok(());
        }
        self.in_transaction(|| {
            for migration in &MIGRATIONS[version..] {
                self.connection.execute_batch(migration)?;
            }
            self.connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            self.connection.pragma_update(None, "user_version", i32::try_from(MIGRATIONS.len())?)?;
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use rusqlite::{Connection, ErrorCode};

    use super::*;

    /// Returns a schema 1 database after migration. Feed 1 exists, and the item of feed 7 has lost its feed row.
    fn migrate_sample_database() -> Store {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(MIGRATIONS[0]).unwrap();
        connection.pragma_update(None, "application_id", APPLICATION_ID).unwrap();
        connection
            .execute_batch(
                "PRAGMA user_version = 1;
                 INSERT INTO feeds VALUES (1, 'a', 'a', 'https://a.test/', NULL, '[]', 0, '{}');
                 INSERT INTO items (n, id, feed, time, muted, alerted, title, untitled, excerpt, words)
                     VALUES (0, 10, 1, 100, 0, 0, 'First', 0, '', 0), (1, 11, 7, 200, 0, 0, 'Orphan', 0, '', 0);
                 INSERT INTO bodies VALUES (0, '', NULL), (1, '', NULL);
                 INSERT INTO fetches VALUES (1, 1, '{}'), (9, 1, '{}');",
            )
            .unwrap();
        Store::initialize_and_migrate(connection, Path::new("")).unwrap()
    }

    #[test]
    fn migration_gives_orphaned_items_a_dormant_feed() {
        let store = migrate_sample_database();
        let feeds = store.list_feeds().unwrap();
        let recovered = &feeds[1];
        assert_eq!((recovered.number, recovered.id.as_str()), (7, "recovered-feed-7"));
        assert!(recovered.dormant && recovered.has_items());
        assert_eq!(store.query_value::<u32>("SELECT count(*) FROM pragma_foreign_key_check", []).unwrap(), 0);
        assert_eq!(store.query_value::<String>("PRAGMA integrity_check", []).unwrap(), "ok");
    }

    #[test]
    fn foreign_keys_are_enforced_after_migration() {
        let store = migrate_sample_database();
        for rejected_sql in [
            "DELETE FROM feeds WHERE number = 1",
            "UPDATE items SET feed = 2 WHERE n = 0",
            "UPDATE items SET story = 5 WHERE n = 0",
            "INSERT INTO bodies (n, content) VALUES (5, '')",
            "INSERT INTO held (feed, id, post) VALUES (2, 1, '{}')",
        ] {
            let error = store.connection.execute(rejected_sql, []).unwrap_err();
            assert_eq!(error.sqlite_error_code(), Some(ErrorCode::ConstraintViolation), "{rejected_sql}");
        }

        store
            .connection
            .execute_batch("DELETE FROM items WHERE n = 0; DELETE FROM feeds WHERE number = 1")
            .unwrap();
        assert_eq!(store.query_value::<u32>("SELECT count(*) FROM bodies", []).unwrap(), 1);
        assert_eq!(store.query_value::<u32>("SELECT count(*) FROM fetches", []).unwrap(), 0);
    }
}
