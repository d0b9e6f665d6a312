//! A failure that a test's own code asked a test crate to raise is that test's check.

use super::FailureReader;
use super::panics::Panic;
use crate::model::{SourceFile, words};
use crate::runtime::layout::NO_STATEMENT;
use camino::Utf8PathBuf;

impl FailureReader<'_> {
    /// It is raised in such a crate, by a function of one that blames its caller, or by code that one generated.
    pub(super) fn is_asked_for(&self, panic: &Panic) -> bool {
        let crates = &self.project.test_crates;
        let Some((file, offset)) = self.locate(panic) else {
            return self.test_crates.hold(self.project, panic.file);
        };
        if file.package.as_ref().is_some_and(|it| crates.has(it)) && !file.is_test_at(offset) {
            return true;
        }
        let is_in_a_test = file.is_test_at(offset);
        let is_for_tests = |it: &str| words(it).any(|it| it == "test" || crates.named.contains(it));
        crates.are_used_in(&file.path)
            && match attribute_around(file, offset) {
                Some(attribute) => is_in_a_test || is_for_tests(attribute),
                None => {
                    is_in_a_test
                        && self.check_at(&file.path, offset).is_none()
                        && self
                            .test_crates
                            .track_the_caller_of(callee_at(file, offset))
                }
            }
    }

    /// The line of the statement that the test began last.
    pub(super) fn statement(&self, mark: u64) -> Option<(Utf8PathBuf, u32)> {
        let slot = (mark != NO_STATEMENT).then_some((mark >> 32) as u32)?;
        let (file, body) = self.probes.start_of(self.probes.function_in(slot)?);
        let file = &self.project.files[file];
        Some((
            file.path.clone(),
            file.text.line_of(body + mark as u32 as usize),
        ))
    }
}

/// The last name in the path that starts at an offset.
fn callee_at(file: &SourceFile, offset: usize) -> &str {
    let rest = &file.text.as_str()[offset..];
    let end = rest.find(|it: char| !(it.is_alphanumeric() || "_:".contains(it)));
    words(&rest[..end.unwrap_or(rest.len())])
        .last()
        .unwrap_or_default()
}

/// From its `#` to the end of the offset's line.
fn attribute_around(file: &SourceFile, offset: usize) -> Option<&str> {
    let text = file.text.as_str();
    let line_end = file.text.line_span(file.text.line_of(offset)).end;
    let start = match text[offset..].starts_with("#[") {
        true => offset,
        false => text[..offset].rfind("#[")?,
    };
    let brackets = |sign| text[start..offset].matches(sign).count();
    (start == offset || brackets('[') > brackets(']')).then(|| &text[start..line_end])
}
