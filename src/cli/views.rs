//! `report`, `gate`, `specs` and `tests`: views of stored evidence, with no build.

use super::arguments::{Gate, Report, Specs, StoredEvidence, Tests};
use super::output::Output;
use super::session::Session;
use super::stored::read_evidence;
use super::{Exit, console};
use crate::analysis;
use crate::report::json::{GateRecord, Records};
use crate::report::{self, Format, Gated, nextest, terminal};
use anyhow::{Context, Result, bail};

pub fn report(arguments: &Report) -> Result<Exit> {
    let session = Session::load(&arguments.stored.project)?;
    if arguments.check {
        return check_documents(&session, &arguments.stored);
    }
    let output = Output::of_last_run(&session, &arguments.stored);
    let evidence = output.read_to_show()?;
    if let Some(old) = &arguments.against {
        console::print(&terminal::comparison(&read_evidence(old)?, &evidence));
        return Ok(Exit::Holds);
    }
    let mut formats = arguments.formats.clone();
    formats.extend(arguments.open.then_some(Format::Html));
    formats.extend(formats.is_empty().then_some(Format::Terminal));
    let accepted = session.accepted()?;
    let gate = session.gate(&evidence, &accepted);
    output.publish(&Gated::new(&evidence, &gate, &accepted), &formats)?;
    if let Some(name) = Format::Html.file_name().filter(|_| arguments.open) {
        let page = output.folder().join(name);
        opener::open_browser(&page)
            .with_context(|| format!("cannot open `{page}` in a browser"))?;
    }
    Ok(Exit::Holds)
}

fn check_documents(session: &Session, stored: &StoredEvidence) -> Result<Exit> {
    let output = Output::of_full_run(session, stored);
    let evidence = output.read()?;
    let accepted = session.accepted()?;
    let gate = session.gate(&evidence, &accepted);
    let stale = output.stale_pages(&Gated::new(&evidence, &gate, &accepted));
    let mut complaints = Vec::from_iter(output.staleness(&evidence)?);
    complaints.extend(stale.iter().map(|page| {
        format!("`{page}` is stale; `cargo touchstone report --format markdown` rewrites it")
    }));
    complaints.iter().for_each(|it| console::error(it));
    if complaints.is_empty() {
        console::status("Checked", "the documents are up to date");
    }
    Ok(Exit::holds_if(complaints.is_empty()))
}

pub fn gate(arguments: &Gate) -> Result<Exit> {
    let session = Session::load(&arguments.stored.project)?;
    let output = Output::of_last_run(&session, &arguments.stored);
    let (evidence, accepted) = (output.read()?, session.accepted()?);
    let mut gate = session.gate(&evidence, &accepted);
    gate.refusals.extend(output.staleness(&evidence)?);
    let run = Gated::new(&evidence, &gate, &accepted);
    if arguments.json {
        console::reserve_stdout();
        console::print_json(&GateRecord::of(&run))?;
    } else {
        console::print(&report::gate_text(&gate));
    }
    output.publish(&run, &output.with_ci(&arguments.formats))?;
    Ok(Exit::of_gate(&gate))
}

pub fn specs(Specs { json, stored }: &Specs) -> Result<Exit> {
    let session = Session::load(&stored.project)?;
    if session.config.config.specs.is_none() {
        bail!(
            "the config names no specs\nhelp: add `[specs]` with `files = [\"specs/*.md\"]` to `mutants.toml`"
        );
    }
    let evidence = Output::of_last_run(&session, stored).read_to_show()?;
    match json {
        true => console::print_json(&Records::of(&evidence).specs())?,
        false => console::print(&report::specs_text(&evidence)),
    }
    Ok(Exit::Holds)
}

pub fn tests(arguments: &Tests) -> Result<Exit> {
    let session = Session::load(&arguments.stored.project)?;
    let evidence = Output::of_last_run(&session, &arguments.stored).read_to_show()?;
    let ranking = analysis::rank(&evidence, arguments.budget);
    let ranking = ranking.context("tests cannot be ranked from first kills\nhelp: run `cargo touchstone mutate` without --first-kill")?;
    if arguments.json {
        console::print_json(&ranking)?;
    } else if arguments.nextest {
        let chosen = match arguments.budget {
            Some(_) => ranking.ranked.chosen(),
            None => &ranking.covering_set,
        };
        let filter = nextest::filter(&evidence, chosen);
        if !filter.doctests.is_empty() {
            console::warning(&format!(
                "nextest cannot run these doctests, which are among the tests chosen: {}",
                filter.doctests.join(", ")
            ));
        }
        console::print(&filter.expression);
    } else {
        console::print(&terminal::tests(&evidence, &ranking));
    }
    Ok(Exit::Holds)
}
