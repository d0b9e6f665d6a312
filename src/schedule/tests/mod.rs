//! The rules that decide a verdict, on scripted observations. Nothing is built or run.

mod baselines;
mod budget;
mod constants;
mod isolation;
mod kills;
mod optimised;
mod queue;
mod script;
mod seeds;
mod self_check;
mod simulation;
mod world;
