//! A table of cells, totals and formulas, with two backends that must always agree.
//!
//! [`Eager`] recomputes every answer from the stored cells. [`Incremental`] maintains its answers
//! as edits arrive. The numbered rules that both obey are in the repository's `specs/` folder.
//!
//! ```
//! use target_crate::{Backend, Edit, Incremental, Key, Schema};
//!
//! let schema = Schema::default()
//!     .category("Region", &["East", "West"])?
//!     .measure("Revenue")?;
//! let mut table = Incremental::new(schema);
//! table.apply(&Edit::Set(Key::new("Revenue", &["East"]), 30.0.into()))?;
//! table.apply(&Edit::Set(Key::new("Revenue", &["West"]), 10.0.into()))?;
//! table.apply(&Edit::Define("Tax = Revenue / 4".into()))?;
//!
//! assert_eq!(table.read(&Key::new("Tax", &[]))?, Some(10.0.into()));
//! # Ok::<(), target_crate::Error>(())
//! ```

mod aggregation;
mod backend;
mod eager;
mod error;
mod exact;
mod formula;
mod incremental;
mod place;
mod schema;
mod value;

pub use aggregation::Aggregation;
pub use backend::{Backend, Edit, Key};
pub use eager::Eager;
pub use error::Error;
pub use exact::ExactSum;
pub use incremental::{Incremental, Meter};
pub use schema::Schema;
pub use value::{CellError, Number, Value};
