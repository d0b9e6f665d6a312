//! The rules of a spec, and the places that name them.
