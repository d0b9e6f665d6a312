//! The program's exit codes.

use crate::analysis::{GateReport, GateVerdict};
use crate::model::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Holds = 0,
    BadInput = 1,
    Fails = 2,
    BrokenProject = 4,
    Bug = 70,
    Interrupted = 130,
}

impl Exit {
    pub fn holds_if(holds: bool) -> Exit {
        if holds { Exit::Holds } else { Exit::Fails }
    }

    pub fn of_gate(gate: &GateReport) -> Exit {
        match gate.verdict() {
            GateVerdict::Holds => Exit::Holds,
            GateVerdict::Fails => Exit::Fails,
            GateVerdict::Refused => Exit::BadInput,
        }
    }

    pub fn after(error: &anyhow::Error) -> Exit {
        match error.downcast_ref::<Stop>() {
            Some(Stop::Baseline(_)) => Exit::BrokenProject,
            Some(Stop::Bug(_)) => Exit::Bug,
            Some(Stop::Interrupted) => Exit::Interrupted,
            None => Exit::BadInput,
        }
    }
}
