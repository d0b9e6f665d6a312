//! Which functions may call which, going by their names.

use super::items::Api;
use crate::model::{SourceFile, Span};
use crate::syntax::code_tokens;
use std::collections::HashMap;

/// Code that names one of these deals with the world outside, where a made-up argument could do harm.
const OUTSIDE: [&str; 14] = [
    "fs",
    "File",
    "OpenOptions",
    "Path",
    "PathBuf",
    "Command",
    "process",
    "env",
    "stdin",
    "TcpStream",
    "TcpListener",
    "UdpSocket",
    "UnixStream",
    "libc",
];
/// What these say now may be the same in every run of today, and still not hold tomorrow.
const CALENDARS: [&str; 6] = [
    "SystemTime",
    "Utc",
    "Local",
    "OffsetDateTime",
    "Timestamp",
    "Zoned",
];

pub struct CallGraph<'a> {
    api: &'a Api<'a>,
    by_name: HashMap<&'a str, Vec<usize>>,
    callees: Vec<Vec<usize>>,
    /// By function, whether it may deal with the world outside.
    pub goes_outside: Vec<bool>,
    pub reads_the_date: Vec<bool>,
}

impl<'a> CallGraph<'a> {
    pub fn of(api: &'a Api<'a>) -> CallGraph<'a> {
        let mut graph = CallGraph {
            api,
            by_name: HashMap::new(),
            callees: Vec::new(),
            goes_outside: Vec::new(),
            reads_the_date: Vec::new(),
        };
        for (index, function) in api.functions.iter().enumerate() {
            graph.by_name.entry(&function.name).or_default().push(index);
        }
        let (mut outside, mut dated) = (Vec::new(), Vec::new());
        for function in &api.functions {
            let words = words(api.modules[function.module].file, function.span);
            let owner = function.owner.as_ref().map_or("", |it| &it.name);
            graph.callees.push(graph.called_in(&words, owner));
            outside.push(names_the_outside(&words));
            dated.push(asks_for_the_date(&words));
        }
        (graph.goes_outside, graph.reads_the_date) =
            (graph.with_callers(outside), graph.with_callers(dated));
        graph
    }

    /// Marks also each function that leads to one that is marked.
    pub fn with_callers(&self, mut marked: Vec<bool>) -> Vec<bool> {
        loop {
            let leads_there =
                |it: &usize| !marked[*it] && self.callees[*it].iter().any(|&it| marked[it]);
            let more = Vec::from_iter((0..marked.len()).filter(leads_there));
            if more.is_empty() {
                return marked;
            }
            more.into_iter().for_each(|it| marked[it] = true);
        }
    }

    /// Whether a test may deal with the world outside, and whether it may read the date.
    pub fn hazards_of(&self, file: &SourceFile, test: Span) -> (bool, bool) {
        let mut words = words(file, test);
        let is_helper = |it: &&crate::model::Item| {
            it.is_function() && file.is_test_at(it.span.end - 1) && words.contains(&it.name())
        };
        let helpers = Vec::from_iter(file.items.iter().filter(is_helper));
        words.extend(
            helpers
                .into_iter()
                .flat_map(|it| self::words(file, it.span)),
        );
        let called = self.called_in(&words, "");
        (
            names_the_outside(&words) || called.iter().any(|&it| self.goes_outside[it]),
            asks_for_the_date(&words) || called.iter().any(|&it| self.reads_the_date[it]),
        )
    }

    fn called_in(&self, words: &[&str], own_type: &str) -> Vec<usize> {
        let mut called = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let fits = |index: &&usize| {
                let function = &self.api.functions[**index];
                match (&words[..at], &function.owner) {
                    ([.., "fn"], _) => false,
                    ([.., "."], _) => function.receiver.is_some(),
                    ([.., "Self", ":", ":"], Some(owner)) => owner.name == own_type,
                    ([.., qualifier, ":", ":"], Some(owner)) => {
                        owner.name == *qualifier || *qualifier == ">"
                    }
                    (_, owner) => owner.is_none(),
                }
            };
            called.extend(self.by_name.get(word).into_iter().flatten().filter(fits));
        }
        called
    }
}

fn words(file: &SourceFile, span: Span) -> Vec<&str> {
    code_tokens(file.text.as_str(), span)
        .map(|it| it.text)
        .collect()
}

fn names_the_outside(words: &[&str]) -> bool {
    words
        .windows(3)
        .any(|it| OUTSIDE.contains(&it[0]) && matches!(it[1..], [":", ":"] | ["(", _]))
}

fn asks_for_the_date(words: &[&str]) -> bool {
    words
        .windows(4)
        .any(|it| CALENDARS.contains(&it[0]) && it[3].starts_with("now"))
}
