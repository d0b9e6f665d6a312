//! `check`: whether the config, the specs and every anchor are sound, with no build.

use super::options::Where;
use super::session::Session;
use super::{Exit, console};
use crate::faults;
use crate::model::Problems;
use crate::report::unparsed;
use crate::report::words::count;
use anyhow::{Result, bail};

pub fn check(place: &Where) -> Result<Exit> {
    let session = Session::load(place)?;
    let (project, config) = (&session.project, &session.config);
    // Named faults are checked even if the config's families leave them out.
    let found = faults::named(project, config)
        .and_then(|named| Ok((named, faults::discover(project, config, None)?)));
    let ((named, found), rulebook) = match (found, faults::rules(project, config)) {
        (Ok(found), Ok(rulebook)) => (found, rulebook),
        (Err(one), Err(other)) => bail!(Problems([one.0, other.0].concat())),
        (Err(problems), _) | (_, Err(problems)) => bail!(problems),
    };
    session.accepted()?;
    console::warnings(&project.notices);
    let tags = rulebook.specs.unknown_tags.iter();
    console::warnings(tags.map(|tag| format!("{}:{}: {tag}", tag.file, tag.line)));
    console::warnings(unparsed(&found.files));
    let counts = [
        count(named.len(), "named fault"),
        count(config.config.pattern.len(), "pattern"),
        count(rulebook.rules.len(), "rule"),
    ];
    console::print(&format!("The config is sound: {}.", counts.join(", ")));
    Ok(Exit::Holds)
}
