//! `mutate`: judges the faults, writes the evidence, applies the gate.

use super::announcer::Announcer;
use super::arguments::{Arguments, EngineChoice, MessageFormat, Mutate};
use super::choice::{Chosen, has_work};
use super::incremental::{self, Judged, reuse_line, what_is_left};
use super::output::Output;
use super::progress::Progress;
use super::session::Session;
use super::{Exit, baseline, cargo_mutants, changes, console};
use crate::evidence::{BASELINE_FILE, BranchEntry, Evidence, FORMAT, Fingerprint, Matrix, Scope};
use crate::model::{Fault, RunOptions, Stop};
use crate::run::Job;
use crate::schedule::Event;
use crate::{analysis, exec, faults};
use anyhow::{Result, bail};
use camino::Utf8Path;
use itertools::Itertools;
use std::time::Instant;

pub fn mutate(arguments: &Mutate) -> Result<Exit> {
    let (start, flags) = (Instant::now(), &arguments.cargo_mutants);
    if flags.shows_version {
        console::print(&Arguments::definition().render_version());
        return Ok(Exit::Holds);
    }
    exec::exit_on_interrupt()?;
    if arguments.message_format != MessageFormat::Human {
        console::send_messages(
            arguments.message_format == MessageFormat::JsonDiagnosticRenderedAnsi,
        );
    }
    let progress = Progress::new(start);
    let mut session = load(arguments)?;
    let chosen = session.choose(&arguments.which, arguments.out.as_deref())?;
    if flags.list || flags.list_files {
        return cargo_mutants::list(flags, &session.project, &chosen).map(|()| Exit::Holds);
    }
    let (project, config) = (&session.project, &session.config);
    let (rulebook, accepted) = (faults::rules(project, config)?, session.accepted()?);
    let checks = match chosen.is_idle {
        true => Vec::new(),
        false => faults::checks(project, &config.config),
    };
    let planned: Vec<&Fault> = chosen.found.faults.iter().collect();
    let to_judge = chosen.to_judge();
    if !chosen.is_idle && !has_work(&chosen.found.faults) {
        bail!(chosen.nothing_to_judge());
    }

    let is_whole = chosen.scope.left_out.is_empty() && chosen.scope.other_families.is_empty();
    let usual_out = match is_whole {
        true => session.full_out(),
        false => session.partial_out(),
    };
    let _lock = session.lock()?;
    project.syntax.store()?;
    let output = Output::prepare(&session, arguments.out.clone().unwrap_or(usual_out))?;
    match arguments.baseline_only {
        true => output.claim([BASELINE_FILE])?,
        false => output.claim_reports(&arguments.formats)?,
    }
    let lab = session.lab(output.folder())?;
    let options = RunOptions {
        rebuild_only: arguments.engine == EngineChoice::Rebuild,
        first_kill: arguments.first_kill,
        is_narrowed: chosen.is_narrowed,
        deadline: arguments
            .budget
            .and_then(|budget| start.checked_add(budget)),
        ..session.run_options(&arguments.how)?
    };
    let sources = session.sources_hash(&lab);
    let fingerprint = Fingerprint::of_run(&sources, project, &options);
    let announcer = Announcer::new(project, &planned, &accepted);
    let job = Job {
        lab: &lab,
        project,
        faults: &to_judge,
        checks: &checks,
        branches: &chosen.found.branches,
        options: &options,
        on_event: &|event| {
            if let Event::Judged(fault, judgement) = event {
                announcer.judged(to_judge[*fault], judgement);
            }
            progress.show(event);
        },
    };
    if arguments.baseline_only {
        let recorded = job.record_baseline();
        console::warnings(progress.finish());
        baseline::write(output.folder(), fingerprint, &recorded?)?;
        return Ok(Exit::Holds);
    }
    let read = |folder: &Utf8Path| baseline::read(folder, &fingerprint);
    let shared = arguments.baseline_from.as_deref().map(read).transpose()?;
    let judged = match chosen.is_idle {
        true => Judged::default(),
        false => incremental::judge(
            &job,
            &session,
            output.folder(),
            shared.as_ref(),
            arguments.fresh,
            &progress,
        )?,
    };
    let may_stop_early = options.deadline.is_some() || judged.is_interrupted;
    let left = what_is_left(&to_judge, &judged, arguments.fresh).filter(|_| may_stop_early);
    if let Some(left) = left.as_ref().filter(|_| judged.judgements.is_empty()) {
        console::print(left);
        return Ok(Exit::Interrupted);
    }
    // Results that were all recalled have not been told of yet.
    for fault in &to_judge {
        if let Some(judgement) = judged.judgements.get(&fault.id) {
            announcer.tell_programs(fault, judgement.outcome.verdict());
        }
    }

    let matrix = Matrix::new(project, &planned, &checks, &judged.suite, judged.judgements);
    if left.is_none() && matrix.faults.len() != planned.len() {
        let (planned, judged) = (planned.len(), matrix.faults.len());
        bail!(Stop::Bug(format!(
            "{planned} faults were planned, and {judged} judged"
        )));
    }
    let mut evidence = Evidence {
        branches: BranchEntry::all(project, &chosen.found.branches, &judged.suite),
        format: FORMAT,
        fingerprint,
        complete: left.is_none(),
        scope: Scope {
            sources,
            tests_left_out: judged.suite.left_out.into_iter().map_into().collect(),
            ..scope(&session, &chosen, &options)
        },
        tests: matrix.tests,
        faults: matrix.faults,
        assertions: matrix.assertions,
        files: chosen.found.files.clone(),
        campaigns: config.config.campaign.clone(),
        notices: [project.notices.clone(), judged.notices].concat(),
        ..Evidence::default()
    };
    analysis::link(&mut evidence, &rulebook);
    analysis::analyse(&mut evidence);

    if let Some(left) = left {
        // It must not take the place of evidence that is complete.
        let output = Output::prepare(&session, session.partial_out())?;
        output.conclude(&evidence, None, &accepted, &[])?;
        console::print(&reuse_line(&judged.reuse));
        console::print(&left);
        return Ok(Exit::Interrupted);
    }
    let earlier = changes::last_whole_run(&session, chosen.earlier, &evidence.scope);
    let conclude = || output.conclude(&evidence, earlier.as_ref(), &accepted, &arguments.formats);
    let exit = exec::with_interrupts_held(conclude)?;
    console::print(&reuse_line(&judged.reuse));
    if arguments.timings {
        console::complain(&progress.timings());
    }
    Ok(exit)
}

fn load(arguments: &Mutate) -> Result<Session> {
    let (flags, which, tests) = (&arguments.cargo_mutants, &arguments.which, &arguments.tests);
    let mut session = Session::load_for(&arguments.project, which, tests, flags.no_config)?;
    session.annotates = flags.annotates().unwrap_or(session.annotates);
    let generate = &mut session.config.config.generate;
    generate.skip_calls.extend_from_slice(&flags.skip_calls);
    generate.skip_calls_defaults = flags.skip_calls_defaults.or(generate.skip_calls_defaults);
    if flags.json && !(flags.list || flags.list_files) {
        console::note(
            "`--json` changes only `--list`; `--message-format json` gives the verdicts to a program",
        );
    }
    Ok(session)
}

fn scope(session: &Session, chosen: &Chosen, options: &RunOptions) -> Scope {
    let project = &session.project;
    Scope {
        cargo_arguments: project.cargo_arguments.clone(),
        test_arguments: options.tests.args.clone(),
        nextest_arguments: options.tests.nextest.clone(),
        doctests: options.doctests,
        first_kill: options.first_kill,
        toolchain: session.rustc_version().to_owned(),
        seeds: options.seeds.clone(),
        ..chosen.scope.clone()
    }
}
