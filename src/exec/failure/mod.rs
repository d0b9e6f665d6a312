//! Reads from a finished cell whether the test failed, why, and where in the user's source.

mod asked;
mod panics;

use super::build_dir::{TestCrateSources, source_named};
use super::tree::Tree;
use super::worker::{Ran, Termination};
use super::{harness, shim};
use crate::instrument::{Probes, Sources};
use crate::model::{Cause, Check, CheckKind, CheckSyntax, Failure, SourceFile, Test};
use crate::project::{Example, Project};
use crate::schedule::{CellRequest, STACK_OVERFLOW};
use camino::Utf8Path;
use panics::{Panic, decisive_panic, property_check, with_test_crates};

pub struct FailureReader<'a> {
    pub project: &'a Project,
    pub checks: &'a [Check],
    pub tree: &'a Tree,
    pub sources: &'a Sources,
    pub probes: &'a Probes,
    pub test_crates: &'a TestCrateSources,
}

impl FailureReader<'_> {
    pub fn failure(&self, cell: &CellRequest, ran: &Ran) -> Option<Failure> {
        let (test, harness) = (&*cell.test, harness::of(cell.start.program.harness));
        let status = match ran.termination {
            Termination::Exited(status) => status,
            Termination::Deadlocked => {
                return Some(Failure::new(
                    Cause::Hang,
                    Some("every thread waits for another"),
                ));
            }
            Termination::OverLimit => {
                return Some(Failure {
                    unconfirmed: true,
                    ..Failure::new(Cause::Hang, None)
                });
            }
        };

        let (passed, output) = harness.result(cell, status.success(), &ran.output);
        if passed {
            return None;
        }
        if cell.start.must_fail {
            return Some(Failure {
                at: test.doctest_place(),
                ..Failure::new(Cause::Assertion, Some("the doctest did not panic"))
            });
        }
        if let Some(line) = output
            .find("memory allocation of ")
            .and_then(|at| output[at..].lines().next())
        {
            return Some(Failure::new(Cause::Memory, Some(line)));
        }
        if let Some(failure) = self.unmet_should_panic(test, output) {
            return Some(failure);
        }
        let returned = output
            .lines()
            .rev()
            .find(|line| line.starts_with("Error: "));
        let overflowed = output.contains("has overflowed its stack");
        let panic = decisive_panic(output, |panic| self.locate(panic).is_none());
        let begun_at = |panic: Option<&Panic>| {
            begun_on_failed_thread(cell, panic, ran).and_then(|slot| self.probes.check_in(slot))
        };
        let is_asked_for = |it: &Panic| !is_accident(it.message) && self.is_asked_for(it);
        let is_watched = begun_at(panic.as_ref())
            .is_some_and(|it| self.checks[it as usize].kind == CheckKind::Macro);
        let panic = (!is_watched)
            .then(|| with_test_crates(output, is_asked_for))
            .flatten()
            .or(panic);
        let (begun, statement) = (
            begun_at(panic.as_ref()),
            self.statement(ran.header.statement),
        );
        Some(match (panic, returned) {
            _ if overflowed => Failure::new(Cause::Crash, Some(STACK_OVERFLOW)),
            (Some(panic), _) if !is_watched && is_asked_for(&panic) => {
                let place = self.locate(&panic).map(|(file, offset)| {
                    (
                        file.is_test_at(offset),
                        (file.path.clone(), file.text.line_of(offset)),
                    )
                });
                let in_test = place.clone().filter(|it| it.0).map(|it| it.1);
                let message = self.tree.without_its_path(panic.message);
                Failure {
                    at: in_test
                        .or(test.doctest_place())
                        .or(statement)
                        .or(place.map(|it| it.1)),
                    ..Failure::new(Cause::Assertion, Some(&message))
                }
            }
            (Some(panic), _) => self.of_panic(cell, &panic, begun),
            // A test that returns an error, or an own `main` that returns a failure, has looked at something.
            (None, _) if status.code().is_some() && harness.reports_a_failure(output) => {
                let check =
                    begun.filter(|&check| self.checks[check as usize].kind == CheckKind::Try);
                let message = returned.map(|line| self.tree.without_its_path(line));
                let failure = Failure {
                    at: test.doctest_place().or(statement),
                    ..Failure::new(Cause::Assertion, message.as_deref())
                };
                self.at_check(failure, check)
            }
            (None, _) => Failure::new(Cause::Crash, Some(&status.to_string())),
        })
    }

    fn of_panic(&self, cell: &CellRequest, panic: &Panic, begun: Option<u32>) -> Failure {
        let (test, by_accident) = (&*cell.test, is_accident(panic.message));
        let failure = |own: bool| {
            Failure::new(
                if own { Cause::Assertion } else { Cause::Panic },
                Some(&self.tree.without_its_path(panic.message)),
            )
        };
        if panic.file.starts_with("./") && test.is_doctest()
            || panic.file.contains("doctest_bundle_")
        {
            return Failure {
                at: test.doctest_place(),
                below_fence: self.below_fence(cell, panic),
                ..failure(!by_accident)
            };
        }
        // proptest panics where its macro was called, and says where the check was.
        let own_place =
            property_check(panic.message).filter(|_| panic.message.starts_with("Test failed: "));
        if let Some(check) = own_place.and_then(|(file, line)| self.check_on_line(file, line)) {
            return self.at_check(failure(true), Some(check));
        }
        let Some((file, offset)) = self.locate(panic) else {
            // In std or a dependency: an assertion library, if one of its checks was under way.
            let check = begun.filter(|&check| {
                self.checks[check as usize].kind == CheckKind::Macro && !by_accident
            });
            return self.at_check(failure(check.is_some()), check);
        };
        let at = Some((file.path.clone(), file.text.line_of(offset)));
        if !file.is_test_at(offset) || by_accident {
            return Failure {
                at,
                ..failure(false)
            };
        }
        // A helper with `#[track_caller]`, or a macro of the tests' own, reports its caller's place.
        let check = self
            .check_at(&file.path, offset)
            .or(begun.filter(|&check| self.checks[check as usize].kind != CheckKind::Try));
        let is_unwatched_check = || {
            let unwatched = !self.probes.watches_checks();
            calls_a_macro(&file.text.as_str()[offset..])
                || unwatched && reads_as_a_check(panic.message)
        };
        self.at_check(
            Failure {
                at,
                ..failure(check.is_some() || is_unwatched_check())
            },
            check,
        )
    }

    /// A panic names a line of the program that rustdoc made, whose text is kept only for merged doctests.
    fn below_fence(&self, cell: &CellRequest, panic: &Panic) -> Option<u32> {
        let example = Example::of(self.project, &cell.test)?;
        let Ok(program) = std::fs::read_to_string(shim::source_of(&cell.start.program.path)) else {
            return example
                .only_assertion()
                .filter(|_| panic.message.starts_with("assertion "));
        };
        let lines = Vec::from_iter(program.lines().take(panic.line as usize));
        let (code, before) = lines.split_last()?;
        example.find(
            code,
            before
                .rsplit(|it| it.starts_with("pub mod __doctest_"))
                .next()?,
        )
    }

    fn unmet_should_panic(&self, test: &Test, output: &str) -> Option<Failure> {
        let notes = [
            "note: test did not panic as expected",
            "note: panic did not contain expected string",
        ];
        let note = notes.into_iter().find(|note| output.contains(note))?;
        let name = test.name.rsplit("::").next();
        let is_its_own = |check: &Check| {
            let file = self.project.file(&check.file);
            check.kind == CheckKind::ShouldPanic
                && check.function.as_ref().is_some_and(|function| {
                    test.name.ends_with(function) && function.rsplit("::").next() == name
                })
                && file.is_some_and(|file| {
                    file.mounts.iter().any(|mount| {
                        mount.target == test.binary
                            && test.name.starts_with(&mount.module.join("::"))
                    })
                })
        };
        let check = self
            .checks
            .iter()
            .position(is_its_own)
            .map(|check| check as u32);
        Some(self.at_check(
            Failure::new(Cause::Assertion, note.strip_prefix("note: ")),
            check,
        ))
    }

    fn at_check(&self, failure: Failure, check: Option<u32>) -> Failure {
        let place = check.and_then(|check| {
            let check = &self.checks[check as usize];
            Some((
                check.file.clone(),
                self.project.file(&check.file)?.text.line_of(check.anchor),
            ))
        });
        Failure {
            check,
            at: place.or(failure.at),
            message: failure
                .message
                .map(|message| self.as_written(&message, check).unwrap_or(message)),
            ..failure
        }
    }

    /// `assert!` quotes its condition, and with it the probes of any checks inside.
    fn as_written(&self, message: &str, check: Option<u32>) -> Option<String> {
        let check = &self.checks[check? as usize];
        let CheckSyntax::Macro { arguments, .. } = check.syntax else {
            return None;
        };
        let quoted = message.strip_prefix("assertion failed: ")?;
        quoted.contains("__touchstone").then_some(())?;
        let text = &self.project.file(&check.file)?.text[arguments];
        let condition = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!("assertion failed: {}", condition.trim_end_matches(','));
        Failure::new(Cause::Assertion, Some(&message)).message
    }

    fn locate(&self, panic: &Panic) -> Option<(&SourceFile, usize)> {
        let file = self
            .project
            .file(&source_named(self.project, self.tree, panic.file)?)?;
        Some((
            file,
            self.sources.original_offset(file, panic.line, panic.column),
        ))
    }

    fn check_at(&self, file: &Utf8Path, offset: usize) -> Option<u32> {
        let found = self
            .checks
            .binary_search_by(|check| (check.file.as_path(), check.anchor).cmp(&(file, offset)));
        found.ok().map(|index| index as u32)
    }

    fn check_on_line(&self, file: &str, line: u32) -> Option<u32> {
        let (file, start) = self.locate(&Panic {
            file,
            line,
            column: 1,
            ..Panic::default()
        })?;
        let line = file.text.line_span(file.text.line_of(start));
        let is_there = |check: &Check| {
            check.kind == CheckKind::Macro && check.file == file.path && line.holds(check.anchor)
        };
        self.checks
            .iter()
            .position(is_there)
            .map(|index| index as u32)
    }
}

/// The slot of the check that was under way there. An error can be returned only on the test's own thread.
fn begun_on_failed_thread(cell: &CellRequest, panic: Option<&Panic>, ran: &Ran) -> Option<u32> {
    let open = &ran.open_checks;
    match panic.map(Panic::thread_name_and_id) {
        Some((_, Some(id))) => open.on(id),
        Some((name, None)) if name != cell.test.name && name != "main" => open.on_another_thread(),
        _ => open.on_test_thread(!cell.needs.shares_a_process),
    }
}

/// A panic of the language itself, which nobody wrote as a check.
fn is_accident(message: &str) -> bool {
    let starts = [
        "attempt to ",
        "index out of bounds",
        "range start index",
        "range end index",
        "slice index starts",
        "byte index ",
        "start byte index ",
        "end byte index ",
        "byte range starts at ",
        "begin <= end (",
        "begin > end (",
        "capacity overflow",
    ];
    starts.iter().any(|start| message.starts_with(start))
}

fn reads_as_a_check(message: &str) -> bool {
    message.starts_with("assertion ") || message.starts_with("called `")
}

fn calls_a_macro(source: &str) -> bool {
    source
        .trim_start_matches(|letter: char| letter.is_alphanumeric() || "_:".contains(letter))
        .starts_with('!')
}
