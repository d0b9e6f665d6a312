//! `mutate`: judges the faults, writes the evidence, applies the gate.

use super::arguments::{EngineChoice, Mutate};
use super::choice::Chosen;
use super::incremental::{self, Judged, reuse_line, what_is_left};
use super::output::{self, Output};
use super::progress::Progress;
use super::session::Session;
use super::{Exit, baseline, console};
use crate::evidence::{Evidence, FORMAT, Fingerprint, Matrix, Scope};
use crate::model::{Fault, FileStatus, RunOptions, Stop};
use crate::report::Format;
use crate::run::Job;
use crate::{analysis, exec, faults};
use anyhow::{Result, bail};
use camino::Utf8Path;
use std::time::Instant;

pub fn mutate(arguments: &Mutate) -> Result<Exit> {
    let start = Instant::now();
    exec::exit_on_interrupt()?;
    let progress = Progress::new(start);
    let mut session = Session::load(&arguments.project)?;
    let chosen = session.choose_for(&arguments.which, arguments.out.as_deref())?;
    let (project, config) = (&session.project, &session.config);
    let (rulebook, accepted) = (faults::rules(project, config)?, session.accepted()?);
    let checks = match chosen.is_idle {
        true => Vec::new(),
        false => faults::checks(project, &config.config),
    };
    let planned: Vec<&Fault> = chosen.found.faults.iter().collect();
    let to_judge: Vec<&Fault> = planned
        .iter()
        .copied()
        .filter(|fault| fault.needs_judging())
        .collect();
    if !chosen.is_idle && to_judge.is_empty() && planned.iter().all(|fault| fault.claims.is_none())
    {
        bail!(nothing_to_judge(&chosen));
    }

    let is_partial = !chosen.left_out.is_empty() || !chosen.other_families.is_empty();
    let out = arguments.out.clone().unwrap_or_else(|| {
        if is_partial {
            session.partial_out()
        } else {
            session.full_out()
        }
    });
    let _lock = session.lock()?;
    project.syntax.store()?;
    let output = Output::prepare(&session, out)?;
    let lab = session.lab(output.folder())?;
    let options = RunOptions {
        rebuild_only: arguments.engine == EngineChoice::Rebuild,
        first_kill: arguments.first_kill,
        deadline: arguments
            .budget
            .and_then(|budget| start.checked_add(budget)),
        ..session.run_options(&arguments.how)
    };
    let sources = session.sources_hash(&lab);
    let fingerprint = Fingerprint::of_run(&sources, project, &options);
    let job = Job {
        lab: &lab,
        project,
        faults: &to_judge,
        checks: &checks,
        options: &options,
        on_event: &|event| progress.show(event),
    };
    if arguments.baseline_only {
        let recorded = job.record_baseline();
        progress
            .finish()
            .iter()
            .for_each(|notice| console::warning(notice));
        baseline::write(output.folder(), fingerprint, &recorded?)?;
        return Ok(Exit::Holds);
    }
    let read = |folder: &Utf8Path| baseline::read(folder, &fingerprint);
    let shared = arguments.baseline_from.as_deref().map(read).transpose()?;
    let judged = match chosen.is_idle {
        true => Judged::default(),
        false => incremental::judge(&job, &session, shared.as_ref(), arguments.fresh, &progress)?,
    };
    if options.deadline.is_some() && judged.judgements.len() < to_judge.len() {
        console::print(&reuse_line(&judged.reuse));
        console::print(&what_is_left(&to_judge, &judged, arguments.fresh));
        return Ok(Exit::Interrupted);
    }

    let Judged {
        suite,
        judgements,
        notices,
        reuse,
    } = judged;
    let Matrix {
        tests,
        faults,
        assertions,
    } = Matrix::new(project, &planned, &checks, &suite, judgements);
    if faults.len() != planned.len() {
        return Err(Stop::Bug(format!(
            "{} faults were planned, and {} judged",
            planned.len(),
            faults.len()
        ))
        .into());
    }
    let mut evidence = Evidence {
        format: FORMAT,
        fingerprint,
        complete: true,
        scope: Scope {
            sources,
            tests_left_out: suite.left_out.into_iter().map(Into::into).collect(),
            ..scope(&session, &chosen, &options)
        },
        tests,
        faults,
        assertions,
        files: chosen.found.files.clone(),
        campaigns: config.config.campaign.clone(),
        notices: [project.notices.clone(), notices].concat(),
        ..Evidence::default()
    };
    analysis::link(&mut evidence, &rulebook);
    analysis::analyse(&mut evidence);

    let gate = output::gate(&session, &evidence, &accepted);
    let usual = [Format::Json, Format::Markdown, Format::Terminal];
    let formats = [&usual[..], &output::with_ci(&arguments.formats)].concat();
    exec::with_interrupts_held(|| {
        output.publish(&evidence, &gate, &accepted, &formats)?;
        super::changes::remember(&session, &evidence, output.folder())
    })?;
    console::print(&reuse_line(&reuse));
    if arguments.timings {
        console::complain(&progress.timings());
    }
    Ok(output::exit_of(&gate))
}

fn scope(session: &Session, chosen: &Chosen, options: &RunOptions) -> Scope {
    let project = &session.project;
    Scope {
        packages: project
            .packages
            .iter()
            .filter(|package| package.selected)
            .map(|package| package.name.clone())
            .collect(),
        families: chosen.found.families.clone(),
        other_families: chosen.other_families.clone(),
        cargo_arguments: project.cargo_arguments.clone(),
        test_arguments: options.tests.args.clone(),
        doctests: options.doctests,
        first_kill: options.first_kill,
        toolchain: project
            .toolchain
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned(),
        left_out: chosen.left_out.clone(),
        seeds: options.seeds.clone(),
        ..chosen.scope()
    }
}

/// Says where the project's code went.
pub fn nothing_to_judge(chosen: &Chosen) -> String {
    let (faults, files) = (&chosen.found.faults, &chosen.found.files);
    let excluded = faults
        .iter()
        .filter(|fault| fault.excluded.is_some())
        .count();
    let in_macros: u32 = files.iter().filter_map(|file| file.lines_in_macros).sum();
    let unparsed = files
        .iter()
        .filter(|file| file.status == FileStatus::Unparsed);
    let mut notes = chosen.left_out.clone();
    notes.extend((excluded > 0).then(|| format!("{excluded} faults are excluded")));
    notes.extend((faults.len() > excluded).then(|| {
        format!(
            "{} faults are in code that these features and cfgs do not compile",
            faults.len() - excluded
        )
    }));
    notes.extend((in_macros > 0).then(|| {
        format!("{in_macros} lines of code are inside macros, where only named faults reach")
    }));
    notes.extend(unparsed.map(|file| {
        format!(
            "{} could not be parsed: {}",
            file.path,
            file.reason.as_deref().unwrap_or_default()
        )
    }));
    notes.push(format!(
        "the families taken are {}",
        chosen.found.families.join(", ")
    ));
    format!(
        "there is nothing to judge\nnote: {}\nhelp: `cargo touchstone list` accounts for every file",
        notes.join("\nnote: ")
    )
}
