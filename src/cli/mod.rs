//! The commands, which wire the stages together.

mod accept;
mod announcer;
mod arguments;
mod baseline;
mod cargo_mutants;
mod changes;
mod check;
mod choice;
mod console;
mod draft;
mod estimate;
mod exit;
mod explain;
mod help;
mod incremental;
mod init;
mod list;
mod log;
#[cfg(test)]
mod manual;
mod merge;
mod mutate;
mod options;
mod output;
mod ownership;
mod progress;
mod replay;
mod session;
mod setup;
mod stored;
mod suggest;
mod verify;
mod views;

use crate::model::{Problems, Stop};
use crate::report::json::Message;
use crate::{exec, report};
use anyhow::Result;
use arguments::{Arguments, Command};
use exit::Exit;
use std::process::ExitCode;

pub fn run() -> ExitCode {
    let own = || run_command().map(|exit| ExitCode::from(exit as u8));
    let result = exec::run_if_shim().unwrap_or_else(own);
    result.unwrap_or_else(|error| ExitCode::from(complain(&error) as u8))
}

fn run_command() -> Result<Exit> {
    // Before the arguments are read, since help and usage errors have colour too.
    console::follow_cargo()?;
    let (arguments, matches) = match Arguments::of_this_process() {
        Ok(arguments) => arguments,
        Err(error) => {
            let _ = error.print();
            return Ok(match error.use_stderr() {
                true => Exit::BadInput,
                false => Exit::Holds,
            });
        }
    };
    console::set_up(arguments.color, arguments.quiet);
    log::start(arguments.verbose);
    if let Some(mutate) = matches.subcommand_matches("mutate") {
        (cargo_mutants::answer(mutate)?.iter()).for_each(|it| console::note(it));
    }
    crate::syntax::start_workers();
    // On a worker, whose stack is deep enough for any source that is accepted.
    let command = std::panic::AssertUnwindSafe(|| rayon::scope(|_| dispatch(arguments.command)));
    let result = std::panic::catch_unwind(command)
        .unwrap_or_else(|_| Err(Stop::Bug("Touchstone panicked".into()).into()));
    let exit = result.unwrap_or_else(|error| complain(&error));
    tracing::debug!("exit code {}", exit as u8);
    console::messages([Message::BuildFinished {
        success: exit == Exit::Holds,
        exit_code: exit as u8,
    }]);
    Ok(exit)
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
        Command::Suggest(arguments) => suggest::suggest(&arguments),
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
    tracing::error!("{error:#}");
    match error.downcast_ref::<Problems>() {
        Some(problems) => console::complain(&report::terminal::problems(problems)),
        None => console::error(&format!("{error:#}")),
    }
    let exit = Exit::after(error);
    if let Some(path) = log::path().filter(|_| exit == Exit::Bug) {
        console::complain(&format!("note: attach the log, `{path}`"));
    }
    exit
}
