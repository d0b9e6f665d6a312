//! The lists of cargo-mutants' `mutants.out` folder.

use crate::evidence::Evidence;
use crate::model::Verdict::{self, Flaky, Killed, Survived, Timeout, Unreached, Unviable};
use crate::report::phrases::label;
use crate::report::words::printable_line;

/// Each file's name, and the verdicts that it lists.
pub const LISTS: [(&str, &[Verdict]); 4] = [
    ("caught.txt", &[Killed]),
    ("missed.txt", &[Survived, Unreached, Flaky]),
    ("timeout.txt", &[Timeout]),
    ("unviable.txt", &[Unviable]),
];

/// Each file's name and text. An empty list is written too, to replace an older one.
pub fn mutants_out(evidence: &Evidence) -> [(&'static str, String); 4] {
    LISTS.map(|(name, verdicts)| {
        let counted = evidence.faults.iter().filter(|it| !it.is_equivalent());
        let listed = counted.filter(|fault| verdicts.contains(&fault.verdict));
        let lines = listed.map(|it| printable_line(&label(it)) + "\n");
        (name, lines.collect())
    })
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;

    #[test]
    fn each_judged_fault_is_in_one_list() {
        let lines = |names: &[&str]| -> String {
            names
                .iter()
                .map(|name| format!("src/lib.rs:2:7: {name}\n"))
                .collect()
        };
        let expected = [
            ("caught.txt", lines(&["killed"])),
            (
                "missed.txt",
                lines(&[sample::AWKWARD, "tolerated", "accepted", "flaky"]),
            ),
            ("timeout.txt", lines(&["hangs"])),
            ("unviable.txt", lines(&["unviable"])),
        ];
        assert_eq!(mutants_out(&sample::failing().evidence), expected);
    }
}
