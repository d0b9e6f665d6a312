//! The rules that the specs define, and every place that names one.

mod blocks;
mod comments;
mod definitions;
mod ids;
mod mentions;
#[cfg(test)]
mod sample;
mod tags;
#[cfg(test)]
mod tests;
mod usage;

#[cfg(test)]
pub use sample::sample_rules;

use crate::model::config::{ConfigFile, SpecsConfig};
use crate::model::{Document, Problem, Problems, Rule, Rulebook, Span, Specs, UnknownTag};
use crate::project::Project;
use definitions::Definition;
use ids::{IdPattern, Ids};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

/// Reads the specs and searches the project for their rules. With no `[specs]` there are none.
pub fn rules(project: &Project, config: &ConfigFile) -> Result<Rulebook, Problems> {
    let Some(settings) = &config.config.specs else {
        return Ok(Rulebook::default());
    };
    let pattern = id_pattern(settings, config)?;
    let mut specs: Vec<&Document> = project.specs.iter().collect();
    specs.sort_by_key(|spec| spec.path.as_str());
    specs.dedup_by_key(|spec| &spec.path);

    let read = |spec: &&Document| definitions::read(spec.text.as_str(), &pattern);
    let defined: Vec<Vec<Definition>> = specs.par_iter().map(read).collect();
    let mut problems = missing_rules(&specs, &defined, settings, config);
    let nothing_is_missing = problems.is_empty();
    let mut rules = settle(&specs, defined, &mut problems);
    let ids = Ids::new(&pattern, rules.iter().map(|rule| rule.id.clone()));
    // A spec that was not understood would make every `breaks` look wrong as well.
    if nothing_is_missing {
        note_breaks(config, &ids, &mut rules, &mut problems);
    }
    Problems(problems).or(())?;

    let mut found = mentions::search(project, &ids);
    usage::mark_what_only_tests_use(&project.files, &mut found);
    let mut unknown_tags = Vec::new();
    let mut nearest = HashMap::new();
    for mentions::Found { id, mention, .. } in found {
        match ids.index(&id) {
            Some(index) => rules[index].mentions.push(mention),
            None if is_out_of_scope(project, &mention.file) => {}
            None => unknown_tags.push(UnknownTag {
                nearest: (nearest.entry(id.clone()))
                    .or_insert_with(|| ids.nearest(&id).map(str::to_owned))
                    .clone(),
                id,
                file: mention.file,
                line: mention.line,
            }),
        }
    }
    let files = specs.iter().map(|spec| spec.path.to_string()).collect();
    let specs = Specs {
        files,
        unknown_tags,
    };
    Ok(Rulebook { specs, rules })
}

/// A member that is neither judged nor tested may answer to the specs of another config.
fn is_out_of_scope(project: &Project, file: &str) -> bool {
    let owner = project
        .file(file.into())
        .and_then(|file| file.package.as_ref());
    let mut packages = project.packages.iter();
    packages.any(|package| Some(&package.name) == owner && !package.selected && !package.tested)
}

fn id_pattern(settings: &SpecsConfig, config: &ConfigFile) -> Result<IdPattern, Problems> {
    let Some(written) = &settings.rule else {
        return Ok(IdPattern::usual());
    };
    IdPattern::custom(written.get_ref()).map_err(|why| {
        let problem = Problem::new(format!("the `rule` pattern cannot be used: {why}"));
        let problem = in_config(problem, config, written.span(), "this pattern");
        Problems(vec![
            problem.help(r"write it in single quotes, as in rule = 'K\d+'"),
        ])
    })
}

fn missing_rules(
    specs: &[&Document],
    defined: &[Vec<Definition>],
    settings: &SpecsConfig,
    config: &ConfigFile,
) -> Vec<Problem> {
    const WHERE: &str = "an id defines a rule at the start of a heading, a list item, a table row \
                         or a bold paragraph";
    if specs.is_empty() {
        let problem = Problem::new(format!("`[specs]` in {} names no file", config.path));
        return vec![problem.help("`files` takes globs that are relative to the config's folder")];
    }
    if let Some(written) = &settings.rule
        && defined.iter().flatten().all(|rule| rule.is_marker)
    {
        let problem = Problem::new("the `rule` pattern matches no rule in any spec");
        return vec![in_config(problem, config, written.span(), "this pattern").help(WHERE)];
    }
    let empty = specs.iter().zip(defined).filter(|(_, all)| all.is_empty());
    let problem = |(spec, _): (&&Document, _)| {
        Problem::new(format!("the spec {} defines no rule", spec.path)).help(format!(
            "{WHERE}; set `rule` under `[specs]` for ids of another shape, or add the file to `exclude`"
        ))
    };
    empty.map(problem).collect()
}

/// One rule for each id. A doubtful definition gives way to a clear one.
fn settle(
    specs: &[&Document],
    defined: Vec<Vec<Definition>>,
    problems: &mut Vec<Problem>,
) -> Vec<Rule> {
    let clear = defined.iter().flatten().filter(|rule| rule.is_clear);
    let clear: HashSet<String> = clear.map(|rule| rule.id.clone()).collect();
    let mut first: HashMap<String, (&Document, Span)> = HashMap::new();
    let mut rules = Vec::new();
    for (spec, definitions) in specs.iter().zip(defined) {
        for rule in definitions {
            if !rule.is_clear && clear.contains(&rule.id) {
                continue;
            }
            if let Some((earlier, span)) = first.get(&rule.id) {
                let place = format!("{}:{}", earlier.path, earlier.text.line_of(span.start));
                let message = format!("the rule {} is defined twice, first at {place}", rule.id);
                let problem = Problem::new(message)
                    .at(&spec.path, &spec.text, rule.span, "defined again")
                    .at(&earlier.path, &earlier.text, *span, "first defined");
                problems.push(problem.help(
                    "renumber one of them; if one only refers to the other, make its id a link",
                ));
                continue;
            }
            first.insert(rule.id.clone(), (spec, rule.span));
            rules.push(Rule {
                id: rule.id,
                file: spec.path.to_string(),
                line: spec.text.line_of(rule.span.start),
                anchor: rule.anchor,
                text: rule.text,
                ..Rule::default()
            });
        }
    }
    rules
}

fn note_breaks(config: &ConfigFile, ids: &Ids, rules: &mut [Rule], problems: &mut Vec<Problem>) {
    for fault in &config.config.fault {
        for id in &fault.breaks {
            let Some(index) = ids.index(id) else {
                let problem = Problem::new(format!("`breaks` names {id}, which no spec defines"));
                let mut problem = in_config(problem, config, fault.name.span(), "in this fault");
                problem.help = ids.nearest(id).map(|id| format!("the nearest id is {id}"));
                problems.push(problem);
                continue;
            };
            let (name, broken_by) = (fault.name.get_ref(), &mut rules[index].broken_by);
            if fault.equivalent.is_none() && broken_by.last() != Some(name) {
                broken_by.push(name.clone());
            }
        }
    }
}

fn in_config(
    problem: Problem,
    config: &ConfigFile,
    bytes: std::ops::Range<usize>,
    label: &str,
) -> Problem {
    problem.at(&config.path, &config.text, bytes.into(), label)
}
