//! Answers every use of a path by builds and cells. It keeps them from writing to the user's
//! files, undoes what cells leave elsewhere, and notes what they read.

mod conduct;
mod leftovers;
mod policy;
mod reads;
mod unguarded;
mod zones;

pub use conduct::Places;
pub use leftovers::put_back;
pub use policy::{Supervised, Supervisor};
pub use unguarded::Unguarded;
