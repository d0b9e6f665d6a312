//! Which families exist, in which order, and which are selected.

use crate::faults::operators::{CLASSIC, catalogue};
use crate::model::config::Config;
use crate::model::{NAMED, Problem, Problems, nearest};

pub struct Families {
    /// Named, the semantic ones, patterns, `classic`, the rest.
    all: Vec<String>,
    selected: Vec<String>,
}

impl Families {
    pub fn new(config: &Config, wanted: Option<&[String]>) -> Result<Families, Problems> {
        let mut all = vec![NAMED.to_owned()];
        all.extend(catalogue().iter().map(|family| family.name.to_owned()));
        for pattern in &config.pattern {
            let family = pattern.family.get_ref();
            if !all.contains(family) {
                let before_classic = all.iter().take_while(|name| *name != CLASSIC).count();
                all.insert(before_classic, family.clone());
            }
        }
        let wanted = wanted.unwrap_or(&all);
        let unknown = wanted.iter().filter(|name| !all.contains(name));
        Problems(unknown.map(|name| no_such_family(name, &all)).collect()).or(())?;
        let mut selected = all.clone();
        selected.retain(|name| wanted.contains(name));
        Ok(Families { all, selected })
    }

    pub fn is_selected(&self, family: &str) -> bool {
        self.selected.iter().any(|name| name == family)
    }

    pub fn has_generated(&self) -> bool {
        self.selected.iter().any(|name| name != NAMED)
    }

    /// The lower it is, the sooner the family gets to name a shared patch.
    pub fn rank(&self, family: &str) -> usize {
        self.all.iter().take_while(|name| *name != family).count()
    }

    pub fn into_selected(self) -> Vec<String> {
        self.selected
    }
}

fn no_such_family(name: &str, all: &[String]) -> Problem {
    let nearest = nearest(name, all.iter().map(String::as_str)).unwrap_or(CLASSIC);
    Problem::new(format!("there is no family `{name}`")).help(format!(
        "did you mean `{nearest}`? The families are {}",
        all.join(", ")
    ))
}
