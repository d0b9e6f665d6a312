//! Tells the user of tests that are judged in a special way.

use super::suite_test::SuiteTest;

const MAX_NAMED: usize = 5;

type Kind = (&'static str, fn(&SuiteTest) -> bool);
const KINDS: [Kind; 5] = [
    ("are flaky, and never count as killers", |it| it.test.flaky),
    (
        "pass only in a process shared with other tests, and are judged that way",
        |it| it.baseline.needs.shares_a_process,
    ),
    (
        "write in the project or fail beside other tests, and run one at a time",
        |it| it.isolation().alone,
    ),
    (
        "take a fixed port or write outside the project, and run one at a time",
        |it| it.isolation().outward,
    ),
    (
        "reach other code from run to run, so they may catch a fault only by chance",
        |it| it.baseline.reach_varies,
    ),
];

pub fn notices(tests: &[SuiteTest]) -> Vec<String> {
    let notice = |(what, applies): Kind| {
        let tests = tests.iter().filter(|it| applies(it));
        let names = Vec::from_iter(tests.map(|it| it.test.name.as_str()));
        let (named, rest) = names.split_at(names.len().min(MAX_NAMED));
        let more = match rest.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        (!names.is_empty()).then(|| format!("these tests {what}: {}{more}", named.join(", ")))
    };
    KINDS.into_iter().filter_map(notice).collect()
}
