//! `mutants-accepted.toml`: the survivors that the gate lets pass.

use crate::model::{CATALOGUE, Problem, Problems, Span, Text};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use toml::Spanned;

/// Its name. It lies beside the config.
pub const ACCEPTED_FILE: &str = "mutants-accepted.toml";

/// The first has no `catalogue`, and stands for the first catalogue.
const FORMATS: [u32; 2] = [1, 2];
const HEADER: &str =
    "# Survivors that the gate lets pass. `cargo touchstone accept` rewrites this file.\n";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accepted {
    /// The faults of later ones were not looked at.
    pub catalogue: u32,
    pub survivors: Vec<AcceptedSurvivor>,
}

impl Default for Accepted {
    fn default() -> Accepted {
        Accepted {
            catalogue: CATALOGUE,
            survivors: Vec::new(),
        }
    }
}

/// The order of the fields is the order of the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptedSurvivor {
    pub file: String,
    pub function: Option<String>,
    /// The fault's name.
    pub fault: String,
    pub id: String,
    /// The function as it was when this was accepted.
    pub function_hash: Option<String>,
    /// Tells the fault from the others of that function, wherever the function goes.
    pub change: String,
    /// Why no test can see it. With none, the survivor is debt.
    pub equivalent: Option<String>,
}

#[derive(Deserialize)]
struct Version {
    format: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written<Entry> {
    format: u32,
    catalogue: Option<Spanned<u32>>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    survivor: Vec<Entry>,
}

impl Accepted {
    /// `path` is only for messages.
    pub fn parse(path: &Utf8Path, content: &str) -> Result<Accepted, Problems> {
        let text = Text::new(content);
        let at = |problem: Problem, bytes: std::ops::Range<usize>| {
            problem.at(path, &text, Span::new(bytes.start, bytes.end), "here")
        };
        let unreadable = |error: toml::de::Error| {
            let problem = at(Problem::new(error.message()), error.span().unwrap_or(0..0));
            Problems(vec![problem.help(
                "mend the entry; after a merge conflict, keep the entries of both sides",
            )])
        };
        // Read first, since a later format may have keys that this one would call mistakes.
        let Version { format } = toml::from_str(content).map_err(unreadable)?;
        if !format.is_some_and(|it| FORMATS.contains(&it)) {
            let problem = match format {
                Some(other) => Problem::new(format!("{path} is in format {other}, not 1 or 2"))
                    .help("use the version of Touchstone that wrote it"),
                None => Problem::new(format!("{path} does not say what format it is in")).help(
                    "begin it with `format = 1`, or with `format = 2` if it has a `catalogue`",
                ),
            };
            return Err(Problems(vec![problem]));
        }

        let written: Written<Spanned<AcceptedSurvivor>> =
            toml::from_str(content).map_err(unreadable)?;
        let mut ids = HashSet::new();
        let mut problems = Vec::new();
        let catalogue = written.catalogue.as_ref().map_or(1, |it| *it.get_ref());
        if let Some(stated) = written.catalogue.filter(|_| catalogue == 0) {
            let problem = at(Problem::new("there is no catalogue 0"), stated.span());
            problems.push(problem.help(format!("the first is 1, and the latest is {CATALOGUE}")));
        }
        for entry in &written.survivor {
            let AcceptedSurvivor { id, equivalent, .. } = entry.get_ref();
            if !ids.insert(id) {
                let problem = Problem::new(format!("the fault {id} is accepted twice"));
                problems.push(at(problem, entry.span()).help("delete one of the entries"));
            }
            if equivalent.as_ref().is_some_and(|why| why.trim().is_empty()) {
                let problem = Problem::new(format!("the fault {id} is equivalent for no reason"));
                problems.push(at(problem, entry.span()).help("say why no test can see it"));
            }
        }
        let survivors = written.survivor.into_iter().map(Spanned::into_inner);
        Problems(problems).or(Accepted {
            catalogue,
            survivors: survivors.collect(),
        })
    }

    pub fn print(&self) -> String {
        let mut survivor: Vec<&AcceptedSurvivor> = self.survivors.iter().collect();
        survivor.sort();
        // Earlier releases can then still read a file that none of this one's faults have reached.
        let catalogue = (self.catalogue > 1).then(|| Spanned::new(0..0, self.catalogue));
        let written = Written {
            format: FORMATS[usize::from(catalogue.is_some())],
            catalogue,
            survivor,
        };
        HEADER.to_owned() + &toml::to_string(&written).expect("TOML holds any string")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: &str =
        "\n[[survivor]]\nfile = \"a.rs\"\nfault = \"f\"\nid = \"1\"\nchange = \"c\"\n";

    fn parse(content: &str) -> Result<Accepted, String> {
        Accepted::parse("x.toml".into(), content).map_err(|problems| problems.to_string())
    }

    #[test]
    fn what_is_printed_is_sorted_and_reads_back() {
        let plain = format!("{HEADER}format = 1\n{ENTRY}");
        let mut accepted = parse(&plain).unwrap();
        assert_eq!(accepted.print(), plain);
        let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        assert_eq!(parse(&windows).unwrap(), accepted);

        let odd = AcceptedSurvivor {
            file: "0.rs".into(),
            id: "2".into(),
            equivalent: Some("\"名\" '''\n\\".into()),
            ..accepted.survivors[0].clone()
        };
        accepted.survivors.push(odd.clone());
        assert_eq!(parse(&accepted.print()).unwrap().survivors[0], odd);
        assert_eq!(parse(&Accepted::default().print()), Ok(Accepted::default()));
    }

    #[test]
    fn mistakes_are_named() {
        let cases = [
            (String::new(), "does not say what format"),
            ("format = 3\nnew = 1".into(), "is in format 3, not 1 or 2"),
            (
                "format = 2\ncatalogue = 0".into(),
                "x.toml:2: there is no catalogue 0",
            ),
            ("format = 1\n<<<<<<< HEAD\n".into(), "x.toml:2: "),
            (
                format!("format = 1\n{ENTRY}why = 1"),
                "x.toml:8: unknown field `why`",
            ),
            (
                format!("format = 1\n{ENTRY}{ENTRY}"),
                "x.toml:9: the fault 1 is accepted twice",
            ),
            (
                format!("format = 1\n{ENTRY}equivalent = ' '"),
                "for no reason",
            ),
        ];
        for (content, expected) in cases {
            let error = parse(&content).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }
}
