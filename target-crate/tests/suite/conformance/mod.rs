//! What every backend must do. Each test here runs on both, against worked examples.

mod cycles;
mod floats;
mod formulas;
mod hiding;
mod reads;
mod refusals;
