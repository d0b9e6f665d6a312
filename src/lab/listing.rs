//! Finds the tests of a build.

use super::bench::Bench;
use super::build::{DOC, Doctest, Launch, Program, Selector};
use super::cells::{Habits, Limits, Request, Worker};
use super::test_arguments::TestArguments;
use crate::model::{Stop, Test, TestKind, names_test};
use crate::runtime::layout::NONE;
use anyhow::Result;
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Listing {
    pub tests: Vec<(Test, Launch)>,
    /// Names, with the reason.
    pub left_out: Vec<(String, String)>,
}

pub fn list(
    bench: &Bench,
    programs: &[Program],
    doctests: Vec<(Test, Option<Launch>)>,
) -> Result<Listing> {
    let mut found: Vec<(Test, Option<Launch>)> = Vec::new();
    for tests in bench
        .pool
        .each(programs, |worker, program| tests_of(bench, worker, program))?
    {
        found.extend(tests);
    }
    let config = &bench.job.options.tests;
    let filter = TestArguments::of(&config.args);
    found.extend(doctests.into_iter().filter(|(test, launch)| {
        filter.admits(&test.name) && !(filter.only_ignored && launch.is_some())
    }));

    let skipped = &config.skip;
    let is_unused = |pattern: &&String| !found.iter().any(|(test, _)| matches(pattern, test));
    let serial = config.serial.iter().flatten().filter(is_unused);
    let unused = (skipped.iter().filter(is_unused).map(|it| (it, "skip")))
        .chain(serial.map(|it| (it, "run in a serial group")));
    for (pattern, purpose) in unused {
        bench.job.notice(format!(
            "no test is named `{pattern}`, so there is none to {purpose}"
        ));
    }
    let mut listing = Listing {
        tests: Vec::new(),
        left_out: Vec::new(),
    };
    for (test, launch) in found {
        match launch {
            None => listing
                .left_out
                .push((test.stable_name, "ignored".to_owned())),
            Some(_) if skipped.iter().any(|pattern| matches(pattern, &test)) => listing
                .left_out
                .push((test.stable_name, "skipped".to_owned())),
            Some(launch) => listing.tests.push((test, launch)),
        }
    }
    Ok(listing)
}

/// Whether a name from the config, where `*` is any text, is the end of a test's path.
pub fn matches(pattern: &str, test: &Test) -> bool {
    if !pattern.contains('*') {
        return names_test(pattern, &test.binary, &test.stable_name) || pattern == test.name;
    }
    let expression = format!("(^|::| - ){}$", regex::escape(pattern).replace(r"\*", ".*"));
    Regex::new(&expression).is_ok_and(|expression| {
        expression.is_match(&format!("{}::{}", test.binary, test.stable_name))
    })
}

pub fn of_doctest(doctest: Doctest) -> (Test, Option<Launch>) {
    let Doctest {
        name,
        stable_name,
        package,
        target,
        launch,
    } = doctest;
    let test = Test {
        name,
        stable_name,
        package,
        binary: target,
        target_kind: DOC.to_owned(),
        kind: TestKind::Doctest,
        ..Test::default()
    };
    (test, launch)
}

fn tests_of(
    bench: &Bench,
    worker: &mut Worker,
    program: &Program,
) -> Result<Vec<(Test, Option<Launch>)>> {
    let user_arguments = &bench.job.options.tests.args;
    let habits = Habits::default();
    let mut list = |arguments: &[&str]| -> Result<Result<BTreeSet<String>, String>> {
        let arguments = ["--list", "--format", "terse"]
            .iter()
            .chain(arguments)
            .map(|word| (*word).to_owned());
        let selector = Selector::Whole(arguments.collect());
        let limits = Limits::of_baseline(bench.job.options.timeout);
        let request = Request {
            program,
            selector: &selector,
            active: NONE,
            mode: 0,
            limits,
            memory: 0,
            system_temp: false,
        };
        let ran = bench.pool.run(worker, &request, &habits)?;
        let name = |line: &str| {
            line.strip_suffix(": test")
                .or(line.strip_suffix(": benchmark"))
                .map(str::to_owned)
        };
        Ok(if ran.exited_well() {
            Ok(ran.output.lines().filter_map(name).collect())
        } else {
            Err(ran.output)
        })
    };
    let kind = if program.target_kind == "test" {
        TestKind::Integration
    } else {
        TestKind::Unit
    };
    let test = |name: &str| Test {
        name: name.to_owned(),
        stable_name: name.to_owned(),
        package: program.package.clone(),
        binary: program.target.clone(),
        target_kind: program.target_kind.clone(),
        kind,
        ..Test::default()
    };
    let launch = |program: Arc<Program>, selector: Selector| Launch::Run {
        program,
        selector,
        must_fail: false,
    };

    // A program with its own `main` can list its tests only if it also heeds a filter.
    let can_list = program.uses_libtest
        || (list(&["--exact", "touchstone-no-test"])?.is_ok_and(|names| names.is_empty())
            && list(&[])?.is_ok_and(|names| !names.is_empty()));
    if !can_list {
        let whole = launch(
            Arc::new(program.clone()),
            Selector::Whole(user_arguments.clone()),
        );
        return Ok(vec![(test(&program.target), Some(whole))]);
    }
    let cannot_list = |output| {
        Stop::Baseline(format!(
            "`{}` cannot list its tests:\n{output}",
            program.target
        ))
    };
    let filter = TestArguments::of(user_arguments);
    let chosen = filter.for_listing();
    let names = list(&Vec::from_iter(chosen.iter().map(String::as_str)))?.map_err(cannot_list)?;
    let mut ignored = if filter.only_ignored || filter.also_ignored || names.is_empty() {
        BTreeSet::new()
    } else {
        list(&["--ignored"])?.unwrap_or_default()
    };
    // A harness that does not know the flag lists every test.
    if !program.uses_libtest && ignored.is_superset(&names) {
        ignored.clear();
    }
    let skipped = &bench.job.options.tests.skip;
    let is_taken = |name: &&String| !skipped.iter().any(|it| matches(it, &test(name)));
    let program = Arc::new(Program {
        tests: names
            .difference(&ignored)
            .filter(is_taken)
            .cloned()
            .collect(),
        ..program.clone()
    });
    let entry = |name: &String| {
        let selector = (!ignored.contains(name)).then(|| Selector::Name(name.clone()));
        (test(name), selector.map(|it| launch(program.clone(), it)))
    };
    Ok(names.iter().map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_end_of_a_path() {
        let test = Test {
            stable_name: "db::connects".into(),
            binary: "api".into(),
            ..Test::default()
        };
        for (pattern, expected) in [
            ("connects", true),
            ("api::db::connects", true),
            ("db::*", true),
            ("nects", false),
            ("b::*", false),
        ] {
            assert_eq!(matches(pattern, &test), expected, "{pattern}");
        }
    }
}
