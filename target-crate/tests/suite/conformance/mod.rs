//! What every backend must do. Each test here runs on both, against values worked out by hand.

mod cycles;
mod floats;
mod formulas;
mod hiding;
mod reads;
mod refusals;
