//! Runs statements, and converts between columns and Rust values.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{OptionalExtension, Params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use crate::domain::item::ItemId;

/// A result row that is read by column name.
///
/// rusqlite searches the statement's columns for each name of each row. This looks names up in a map that is
/// built once for each query.
pub struct Row<'a> {
    values: &'a rusqlite::Row<'a>,
    column_indexes: &'a HashMap<String, usize>,
}

impl<'a> Row<'a> {
    fn find_column(&self, name: &str) -> rusqlite::Result<usize> {
        self.column_indexes
            .get(name)
            .copied()
            .ok_or_else(|| rusqlite::Error::InvalidColumnName(name.to_owned()))
    }

    pub fn get_value<T: FromSql>(&self, name: &str) -> rusqlite::Result<T> {
        self.values.get(self.find_column(name)?)
    }

    /// Reads a column that a migration added. Returns `None` if the value is NULL or the schema is older.
    pub fn get_added_value<T: FromSql>(&self, name: &str) -> rusqlite::Result<Option<T>> {
        match self.column_indexes.get(name) {
            Some(&index) => self.values.get(index),
            None => Ok(None),
        }
    }

    /// Reads an unsigned 64-bit hash, which is stored as a signed integer.
    pub fn get_hash(&self, name: &str) -> rusqlite::Result<u64> {
        Ok(self.get_value::<i64>(name)?.cast_unsigned())
    }

    /// Parses a JSON column. NULL gives the default value.
    pub fn get_json<T: DeserializeOwned + Default>(&self, name: &str) -> rusqlite::Result<T> {
        Ok(self.get_value::<Option<Json<T>>>(name)?.map_or_else(T::default, |Json(value)| value))
    }

    /// Borrows a text column. On a long text this is several times faster than `get_value`.
    pub fn borrow_text(&self, name: &str) -> rusqlite::Result<&'a str> {
        let bytes = self.values.get_ref(self.find_column(name)?)?.as_bytes()?;
        Ok(simdutf8::basic::from_utf8(bytes).map_err(FromSqlError::other)?)
    }
}

impl Store {
    pub(super) fn execute_sql(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(parameters)?;
        Ok(())
    }

    /// Commands that take no lock also run on an earlier schema, which may lack a table.
    pub(super) fn has_table(&self, name: &str) -> Result<bool> {
        self.query_value("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = ?)", [name])
    }

    /// Returns the result of `read_row` for each row.
    pub(super) fn query_rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        mut read_row: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let column_indexes = statement.column_names().map(str::to_owned).zip(0..).collect();
        let rows = statement
            .query_map(parameters, |values| read_row(&Row { values, column_indexes: &column_indexes }))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Returns the values of a query that selects one column.
    pub(super) fn query_column<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_map(parameters, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Returns the first value of a query that selects one column, or `None` if there is no row.
    pub(super) fn query_optional_value<T: FromSql>(
        &self,
        sql: &str,
        parameters: impl Params,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(parameters, |row| row.get(0)).optional()?)
    }

    /// Returns the value of a query that gives exactly one row of one column.
    pub(super) fn query_value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        Ok(self.connection.prepare_cached(sql)?.query_one(parameters, |row| row.get(0))?)
    }
}

/// A value that is stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        text.to_sql(target)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// Returns `None`, which is stored as NULL, for the default value.
pub fn to_json_or_null<T: Default + PartialEq>(value: &T) -> Option<Json<&T>> {
    if *value == T::default() { None } else { Some(Json(value)) }
}

impl ToSql for ItemId {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        target.assign_int(self.to_bits().cast_signed())
    }
}

impl FromSql for ItemId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self::from_bits(value.as_i64()?.cast_unsigned()))
    }
}
