//! `check`: whether the config, the specs and every anchor are sound, with no build.

use super::arguments::Where;
use super::session::Session;
use super::{Exit, console};
use crate::faults;
use crate::model::{FileStatus, Problems};
use crate::report::words::count;
use anyhow::Result;

pub fn check(place: &Where) -> Result<Exit> {
    let session = Session::load(place)?;
    let (project, config) = (&session.project, &session.config);
    // Named faults are checked even if the config's families leave them out.
    let found = faults::named(project, config)
        .and_then(|named| Ok((named, faults::discover(project, config, None)?)));
    let ((named, found), rulebook) = match (found, faults::rules(project, config)) {
        (Ok(found), Ok(rulebook)) => (found, rulebook),
        (found, rules) => {
            return Err(Problems(
                [found.err(), rules.err()]
                    .into_iter()
                    .flatten()
                    .flat_map(|problems| problems.0)
                    .collect(),
            )
            .into());
        }
    };
    session.accepted()?;
    project
        .notices
        .iter()
        .for_each(|notice| console::warning(notice));
    rulebook
        .specs
        .unknown_tags
        .iter()
        .for_each(|tag| console::warning(&format!("{}:{}: {tag}", tag.file, tag.line)));
    for file in found
        .files
        .iter()
        .filter(|file| file.status == FileStatus::Unparsed)
    {
        console::warning(&format!(
            "{} could not be parsed: {}",
            file.path,
            file.reason.as_deref().unwrap_or_default()
        ));
    }
    let counts = [
        count(named.len(), "named fault"),
        count(config.config.pattern.len(), "pattern"),
        count(rulebook.rules.len(), "rule"),
    ];
    console::print(&format!("The config is sound: {}.", counts.join(", ")));
    Ok(Exit::Holds)
}
