//! The store, shared by the threads that process responses.
//!
//! Several feeds share one transaction, because each commit rewrites most pages of every index. After a write
//! fails, the transaction is rolled back and every later access fails with the same error.

use std::error::Error;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Result, anyhow};

use crate::store::Store;

/// Every thread gets the first error, because any thread's error may be the one that is reported.
#[derive(Clone, Debug)]
struct WriteError {
    cause: Arc<anyhow::Error>,
}

impl fmt::Display for WriteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("cannot store what was fetched")
    }
}

impl Error for WriteError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&**self.cause)
    }
}

struct SharedState<'a> {
    store: &'a mut Store,
    first_error: Option<WriteError>,
}

pub struct SharedStore<'a> {
    state: Mutex<SharedState<'a>>,
}

impl<'a> SharedStore<'a> {
    pub fn new(store: &'a mut Store) -> Self {
        Self { state: Mutex::new(SharedState { store, first_error: None }) }
    }

    fn lock_state(&self) -> Result<MutexGuard<'_, SharedState<'a>>> {
        let state = self.state.lock().map_err(|_| anyhow!("an earlier write to the database failed"))?;
        match &state.first_error {
            Some(error) => Err(error.clone().into()),
            None => Ok(state),
        }
    }

    pub fn read_with<T>(&self, operation: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        operation(self.lock_state()?.store)
    }

    /// Runs `operation` in the shared transaction, which it starts if none is open.
    pub fn write_with<T>(&self, operation: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let mut state = self.lock_state()?;
        match state.store.begin_transaction().and_then(|()| operation(state.store)) {
            Ok(value) => Ok(value),
            Err(cause) => {
                let error = WriteError { cause: Arc::new(cause) };
                state.first_error = Some(error.clone());
                state.store.roll_back_transaction()?;
                Err(error.into())
            }
        }
    }
}
