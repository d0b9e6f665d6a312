//! The whole suite, as one binary so that it links once.

mod conformance;
mod cost;
mod differential;
mod laws;
mod rivalry;
mod schemas;
mod support;
mod syntax;
mod values;
