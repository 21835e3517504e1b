//! Read access to a river's database.

use std::fs;

use rusqlite::Connection;
use rusqlite::types::Value;

use super::River;

/// A copy of a database, so that a query neither recovers nor checkpoints the original.
pub struct DatabaseCopy {
    pub connection: Connection,
    _directory: tempfile::TempDir,
}

impl DatabaseCopy {
    /// Returns the single value that `sql` selects, or 0 if it is null or the database has no tables.
    #[track_caller]
    pub fn query_number(&self, sql: &str) -> i64 {
        let select = |sql| self.connection.query_row(sql, [], |row| row.get::<_, Option<i64>>(0)).unwrap();
        if select("SELECT count(*) FROM sqlite_schema") == Some(0) {
            return 0;
        }
        select(sql).unwrap_or(0)
    }

    /// Returns one line for each row of each table, and of the schema.
    pub fn dump_rows(&self) -> Vec<String> {
        let mut tables =
            self.connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
        let table_names = tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
        let mut lines = Vec::new();
        for table in table_names.chain(["sqlite_schema".to_owned()]) {
            let mut statement = self.connection.prepare(&format!("SELECT * FROM {table}")).unwrap();
            let column_count = statement.column_count();
            let mut rows = statement.query([]).unwrap();
            while let Some(row) = rows.next().unwrap() {
                let values: Vec<Value> = (0..column_count).map(|index| row.get(index).unwrap()).collect();
                lines.push(format!("{table}: {values:?}"));
            }
        }
        lines
    }
}

impl River {
    /// Copies the database and asserts that the copy passes SQLite's integrity check.
    #[track_caller]
    pub fn copy_database(&self) -> DatabaseCopy {
        let directory = tempfile::tempdir().unwrap();
        for name in ["riverlet.db", "riverlet.db-wal", "riverlet.db-journal"] {
            if let Ok(bytes) = fs::read(self.get_path("data").join(name)) {
                fs::write(directory.path().join(name), bytes).unwrap();
            }
        }
        let connection = Connection::open(directory.path().join("riverlet.db")).unwrap();
        let result: String = connection.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
        assert_eq!(result, "ok");
        DatabaseCopy { connection, _directory: directory }
    }

    #[track_caller]
    pub fn check_database_integrity(&self) {
        self.copy_database();
    }
}
