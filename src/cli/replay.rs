//! `replay`: runs one fault's tests against its plain patch, and compares with the stored result.

use super::arguments::Replay;
use super::draft::Draft;
use super::options::How;
use super::output::{Output, shown};
use super::session::Session;
use super::{Exit, console, ownership};
use crate::evidence::{Bundle, Evidence, Expected, FaultEntry};
use crate::exec::Lab;
use crate::faults;
use crate::model::{Cause, RunOptions, Verdict, nearest};
use crate::project::read::decode;
use crate::report::{is_called, label};
use crate::run::Job;
use crate::schedule::{Event, Phase, Replayed, Rerun};
use anyhow::{Result, anyhow, bail, ensure};
use camino::Utf8Path;
use itertools::Itertools;

pub fn replay(arguments: &Replay) -> Result<Exit> {
    let mut session = Session::load(&arguments.stored.project)?;
    let output = Output::of_last_run(&session, &arguments.stored);
    let (subject, out) = (arguments.subject.as_str(), output.folder().to_owned());
    let bundle = if Utf8Path::new(subject).is_file() {
        Bundle::parse(subject, &decode(&fs_err::read(subject)?).0)?
    } else {
        let evidence = output.read()?;
        Bundle::of(&evidence, find(&evidence, subject)?)?
    };
    if let Some(file) = &arguments.export {
        return export(&bundle, file);
    }

    ensure!(
        session.sources_hash(&session.lab(&out)?) == bundle.sources,
        "`{}` was judged on other sources than these\nhelp: check out the commit that was judged, or run `cargo touchstone mutate` again",
        bundle.name
    );
    let toolchain = session.rustc_version();
    if toolchain != bundle.toolchain {
        let stored = &bundle.toolchain;
        console::warning(&format!("it was judged with {stored}; this is {toolchain}"));
    }
    let edits = faults::edits_of(&session.project, &bundle.patch)
        .map_err(|why| anyhow!("the stored patch does not apply: {why}"))?;
    let packages = bundle
        .tests
        .iter()
        .filter_map(|it| it.key.split(' ').next());
    (session.project).build_as(&bundle.cargo_arguments, packages.collect());
    session.test_as(&bundle.test_arguments, &bundle.nextest_arguments);

    let _lock = session.lock()?;
    let lab = session.lab_in("replay", &out)?;
    let title = format!("{} {}\n{}", bundle.id, bundle.name, bundle.patch);
    console::print(&console::harmless(&title));
    let job = Job {
        project: &session.project,
        faults: &[],
        branches: &[],
        checks: &faults::checks(&session.project, &session.config.config),
        options: &options(&session, &bundle, arguments)?,
        lab: &lab,
        on_event: &announce,
    };
    let keys = Vec::from_iter(bundle.tests.iter().map(|test| test.key.as_str()));
    let replayed = job.replay(&edits, &keys);
    if !arguments.keep {
        lab.discard_copy()?;
    }
    let replayed = replayed?;
    let exit = compare(&bundle, &replayed);
    if arguments.keep {
        tell_of_copy(&lab, &bundle, &replayed);
    }
    Ok(exit)
}

fn find<'a>(evidence: &'a Evidence, subject: &str) -> Result<&'a FaultEntry> {
    let meant = evidence.faults.iter().filter(|it| is_called(it, subject));
    match meant.collect_vec()[..] {
        [fault] => Ok(fault),
        [] => {
            let names = evidence.faults.iter().flat_map(|it| [&*it.id, &it.name]);
            let near = nearest(subject, names).map(|it| format!("\nhelp: the nearest is `{it}`"));
            let near = near.unwrap_or_default();
            bail!("`{subject}` is no file, and no fault of the stored evidence{near}")
        }
        ref several => {
            let line = |it: &&FaultEntry| format!("\n  {} {}", it.id, label(it));
            let lines = several.iter().map(line).join("");
            bail!("`{subject}` names several faults:{lines}\nhelp: name one by its id")
        }
    }
}

fn export(bundle: &Bundle, file: &Utf8Path) -> Result<Exit> {
    let folder = file.parent().filter(|folder| *folder != "");
    let Some(name) = file.file_name() else {
        bail!("`{file}` is not a file's name");
    };
    ownership::ensure_replaceable([file])?;
    Draft::of_text(folder.unwrap_or(".".into()), name, &bundle.print())?.commit()?;
    console::status("Wrote", file.as_str());
    Ok(Exit::Holds)
}

fn options(session: &Session, bundle: &Bundle, arguments: &Replay) -> Result<RunOptions> {
    let mut options = session.run_options(&How {
        no_doctests: !bundle.tests.iter().any(|test| test.is_doctest),
        timeout: arguments.timeout,
        ..How::default()
    })?;
    options.rebuild_only = true;
    options.tests.skip.clear();
    options.seeds.extend(bundle.seeds.clone());
    Ok(options)
}

fn announce(event: &Event) {
    match event {
        Event::Entered(Phase::Baseline) => console::status("Running", "its tests with no fault"),
        Event::Entered(Phase::Rebuild) => console::status("Running", "them with the patch"),
        Event::Notice(notice) => console::warning(notice),
        _ => {}
    }
}

/// Shows what each test printed, and every way in which the replay differs from the stored result.
fn compare(bundle: &Bundle, replayed: &Replayed) -> Exit {
    let mut differences = Vec::new();
    let (agrees, seen) = match replayed {
        Replayed::Unviable(report) => {
            console::print(&console::harmless(report));
            (bundle.verdict == Verdict::Unviable, "does not build")
        }
        Replayed::Ran(reruns) => {
            for (test, rerun) in bundle.tests.iter().zip(reruns) {
                differences.extend(show(test, rerun));
            }
            match reruns.iter().any(|rerun| rerun.fails.is_some()) {
                true => (bundle.verdict.is_caught(), "is caught"),
                false if reruns.is_empty() => (false, "builds, and meets no test"),
                false => (bundle.verdict.is_survivor(), "survives"),
            }
        }
    };
    let stored = bundle.verdict.as_str();
    differences.extend((!agrees).then(|| format!("it {seen}, but was stored as {stored}")));
    console::print(&console::harmless(
        &match differences.join("\n  ").as_str() {
            "" => format!("The replay agrees with the stored result: {stored}."),
            all => format!("The replay differs from the stored result:\n  {all}"),
        },
    ));
    Exit::holds_if(differences.is_empty())
}

/// Gives the difference, if there is one.
fn show(test: &Expected, rerun: &Rerun) -> Option<String> {
    let told = |fails: Option<Cause>| match fails {
        None => "passes".to_owned(),
        Some(cause) => format!("fails ({cause:?})").to_lowercase(),
    };
    let (name, seen, stored) = (&test.name, told(rerun.fails), told(test.fails));
    let text = format!("\n---- {name} {seen} ----\n{}", rerun.output.trim());
    console::print(&console::harmless(&text));
    (!test.agrees_with(rerun.fails)).then(|| format!("`{name}` {seen}; as stored, it {stored}"))
}

fn tell_of_copy(lab: &Lab, bundle: &Bundle, replayed: &Replayed) {
    let mut text = format!("The patched copy is kept in {}", shown(lab.copy()));
    if let Replayed::Ran(reruns) = replayed
        && let Some(Rerun { command, .. }) = reruns.first()
    {
        let seeds = bundle.seeds.iter();
        let seeds = String::from_iter(seeds.map(|(name, seed)| format!("{name}={seed} ")));
        text += &format!("\nTo run its first test there: {seeds}{command}");
    }
    console::print(&console::harmless(&text));
}
