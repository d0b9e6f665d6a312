//! The commands, which wire the stages together.

mod accept;
mod arguments;
mod baseline;
mod changes;
mod check;
mod choice;
mod console;
mod draft;
mod explain;
mod help;
mod init;
mod lasting;
mod list;
#[cfg(test)]
mod manual;
mod merge;
mod mutate;
mod output;
mod progress;
mod replay;
mod session;
mod setup;
mod stored;
mod verify;
mod views;

use crate::model::{Problems, Stop};
use crate::{lab, project, report};
use anyhow::Result;
use arguments::{Arguments, Command};
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Holds = 0,
    BadInput = 1,
    Fails = 2,
    BrokenProject = 4,
    Bug = 70,
    Interrupted = 130,
}

pub fn run() -> ExitCode {
    if let Some(result) = lab::run_if_shim() {
        return result.unwrap_or_else(|error| ExitCode::from(complain(&error) as u8));
    }
    // Before the arguments are read, since help and usage errors have colour too.
    if let Err(error) = console::follow_cargo() {
        return ExitCode::from(complain(&error) as u8);
    }
    let arguments = match Arguments::of_this_process() {
        Ok(arguments) => arguments,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() {
                Exit::BadInput
            } else {
                Exit::Holds
            } as u8);
        }
    };
    console::set_up(arguments.color, arguments.quiet);
    project::start_workers();
    // On a worker, whose stack is deep enough for any source that is accepted.
    let command = std::panic::AssertUnwindSafe(|| rayon::scope(|_| dispatch(arguments.command)));
    let result = std::panic::catch_unwind(command)
        .unwrap_or_else(|_| Err(Stop::Bug("Touchstone panicked".into()).into()));
    ExitCode::from(result.unwrap_or_else(|error| complain(&error)) as u8)
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Mutate(arguments) => mutate::mutate(&arguments),
        Command::Merge(arguments) => merge::merge(&arguments),
        Command::Replay(arguments) => replay::replay(&arguments),
        Command::Verify(arguments) => verify::verify(&arguments),
        Command::List(arguments) => list::list(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Explain(arguments) => explain::explain(&arguments),
        Command::Report(arguments) => views::report(&arguments),
        Command::Gate(arguments) => views::gate(&arguments),
        Command::Specs(arguments) => views::specs(&arguments),
        Command::Tests(arguments) => views::tests(&arguments),
        Command::Init(place) => init::init(&place),
        Command::Schema { of } => setup::schema(of),
        Command::Completions { shell } => setup::completions(shell),
        Command::Accept(arguments) => accept::accept(&arguments),
    }
}

fn complain(error: &anyhow::Error) -> Exit {
    match error.downcast_ref::<Problems>() {
        Some(problems) => console::complain(&report::terminal::problems(problems)),
        None => console::error(&format!("{error:#}")),
    }
    match error.downcast_ref::<Stop>() {
        Some(Stop::Baseline(_)) => Exit::BrokenProject,
        Some(Stop::Bug(_)) => Exit::Bug,
        Some(Stop::Interrupted) => Exit::Interrupted,
        None => Exit::BadInput,
    }
}
