//! Damaged sources through the writer of guards.

use super::switch::{Plan, Survey};
use super::{Job, Options};
use crate::model::Text;
use crate::model::config::ConfigFile;
use crate::{faults, fuzz};

#[test]
fn guards_parse_and_add_no_line() {
    let config = ConfigFile {
        path: "mutants.toml".into(),
        text: Text::new(""),
        config: Default::default(),
    };
    fuzz::run(&fuzz::rust_seeds(), |source| {
        let project = faults::sample_project(&[("src/lib.rs", source)]);
        let found = faults::discover(&project, &config, None).unwrap().faults;
        let job = Job {
            project: &project,
            faults: &Vec::from_iter(found.iter().filter(|it| it.needs_judging())),
            checks: &faults::checks(&project, &config.config),
            options: &Options::default(),
            ledger: &std::sync::Mutex::new(crate::evidence::Store::in_memory()),
            on_event: &|_| {},
        };
        let survey = Survey::new(&project.files);
        let guarded = Plan::new(&job, &survey).guarded().texts();
        for text in guarded.values() {
            let lines = |text: &str| text.matches('\n').count();
            assert_eq!(lines(text), lines(source), "lines moved: {text}");
            if let Err(why) = crate::syntax::parse(&Text::new(text), 2024) {
                panic!("guards break the syntax: {why}: {text}");
            }
        }
        !guarded.is_empty()
    });
}
