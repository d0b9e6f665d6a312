//! Damaged sources through the writer of guards.

use super::{Instrumentation, Survey};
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
        let found = faults::discover(&project, &config, None).unwrap();
        let survey = Survey::new(&project.files);
        let faults = Vec::from_iter(found.faults.iter().filter(|it| it.needs_judging()));
        let checks = faults::checks(&project, &config.config);
        let guarded = Instrumentation::new(&project, &survey, &faults, &checks, &found.branches)
            .guarded()
            .texts();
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
