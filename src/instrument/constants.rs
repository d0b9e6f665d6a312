//! Which constants can be *late*: evaluated at their first use, so that faults in them, and in the
//! `const fn`s that they call, can be switched.
//!
//! All this goes by names, and may be wrong. A late constant has another type, so rustc rejects each
//! use that is missed or mistaken, and the constant is then left to the compiler.

use super::survey::{Survey, can_instrument};
use crate::model::{Compiled, ConstantSyntax, Item, ItemKind, Role, SourceFile, Span};
use crate::syntax::{Token, code_tokens};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const PRIMITIVES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// Constants and `const fn`s go by their index among the survey's functions.
#[derive(Default)]
pub struct Constants<'a> {
    by_name: HashMap<&'a str, Vec<usize>>,
    /// What evaluating each takes.
    needs: BTreeMap<usize, BTreeSet<usize>>,
    /// The same with all methods of the names that it calls.
    may_need: BTreeMap<usize, BTreeSet<usize>>,
    /// Those that the compiler must evaluate itself.
    fixed: BTreeSet<usize>,
}

enum Mention {
    Fixes(usize),
    Needs {
        user: usize,
        used: usize,
        is_sure: bool,
    },
}

impl<'a> Constants<'a> {
    pub fn find(survey: &Survey<'a>) -> Constants<'a> {
        let mut all = Constants::default();
        for (index, &(_, function)) in survey.functions.iter().enumerate() {
            if function.is_const {
                all.by_name.entry(&function.name).or_default().push(index);
            }
            if function.constant.is_some() && !can_be_late(survey, index) {
                all.fixed.insert(index);
            }
        }
        all.by_name.remove("_");
        let in_file = |file| all.mentions(survey, file);
        let files = (0..survey.files.len()).into_par_iter();
        for mention in files.flat_map_iter(in_file).collect::<Vec<_>>() {
            match mention {
                Mention::Fixes(used) => _ = all.fixed.insert(used),
                Mention::Needs {
                    user,
                    used,
                    is_sure,
                } => {
                    all.may_need.entry(user).or_default().insert(used);
                    (all.needs.entry(user).or_default()).extend(is_sure.then_some(used));
                }
            }
        }
        // A static may point at itself.
        let is_circular = |(&user, used): (&usize, &BTreeSet<usize>)| {
            let is_constant = survey.function(user).1.constant.is_some();
            (is_constant && all.needed_by(used.iter().copied()).contains(&user)).then_some(user)
        };
        let circular = Vec::from_iter(all.needs.iter().filter_map(is_circular));
        all.fixed = all.needed_by(all.fixed.iter().copied().chain(circular));
        all
    }

    pub fn fixed(&self) -> impl Iterator<Item = usize> {
        self.fixed.iter().copied()
    }

    /// With those themselves.
    pub fn needed_by(&self, users: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        closure(&self.needs, users)
    }

    /// With those themselves.
    pub fn perhaps_needed_by(&self, users: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        closure(&self.may_need, users)
    }

    /// The constants that the last of these tokens may name. It stands for the code at `offset`.
    pub fn named(
        &self,
        survey: &Survey,
        file: usize,
        offset: usize,
        tokens: &[Token],
    ) -> Vec<usize> {
        let mut found = self.fitting(survey, file, offset, tokens);
        found.retain(|&it| survey.function(it).1.constant.is_some() && !is_member(tokens));
        let qualifier = qualifier(tokens);
        let is_nearest = |it: &usize| match qualifier {
            None | Some("self" | "super" | "Self") => survey.functions[*it].0 == file,
            Some(module) => module_of(survey, *it) == Some(module),
        };
        if found.iter().any(is_nearest) {
            found.retain(is_nearest);
        }
        found
    }

    /// Those of the last token's name that belong to what stands before it.
    fn fitting(&self, survey: &Survey, file: usize, offset: usize, tokens: &[Token]) -> Vec<usize> {
        let Some(namesakes) = tokens.last().and_then(|it| self.by_name.get(it.text)) else {
            return Vec::new();
        };
        let is_type = |word: &&str| {
            !word.starts_with(char::is_lowercase) || PRIMITIVES.split(' ').any(|it| it == *word)
        };
        let wanted = match qualifier(tokens).filter(is_type) {
            Some("Self") => owner_at(&survey.files[file], offset),
            other => other,
        };
        let fits = |it: &usize| {
            let (file, function) = survey.function(*it);
            match owner_at(file, function.body.start) {
                Some(_) if is_member(tokens) || wanted == Some(">") => true,
                owner => owner == wanted && !is_member(tokens),
            }
        };
        namesakes.iter().copied().filter(fits).collect()
    }

    fn mentions(&self, survey: &Survey, index: usize) -> Vec<Mention> {
        let (file, mut mentions) = (&survey.files[index], Vec::new());
        let text = file.text.as_str();
        let tokens = Vec::from_iter(code_tokens(text, Span::new(0, text.len())));
        let names = &file.bodies.constant_names;
        for (at, token) in tokens.iter().enumerate().skip(1) {
            let (offset, before) = (token.span.start, tokens[at - 1].text);
            let is_declared = ["const", "static", "fn"].contains(&before);
            if !self.by_name.contains_key(token.text) || is_declared || !may_be_built(file, offset)
            {
                continue;
            }
            let item = file.items_at(offset).find(|it| it.body.is_some());
            let user = survey.item_around(index, offset);
            let user =
                user.filter(|&it| Some(survey.function(it).1.body) == item.and_then(|it| it.body));
            let syntax = user.map(|it| survey.function(it).1);
            let is_in_a_closure =
                syntax.is_some_and(|it| it.closures.iter().any(|it| it.holds(offset)));
            let is_run =
                is_in_a_closure || item.is_some_and(|it| it.is_function() && !it.facts.is_const);
            let is_in_a_constant = item.is_some_and(|it| it.kind == ItemKind::Constant);

            let constants = self.named(survey, index, offset, &tokens[..=at]);
            // They may be for different builds, of which some make no test binary.
            if constants.len() > 1 && is_in_a_constant && !is_run {
                mentions.extend(user.map(Mention::Fixes));
            }
            // A proc macro may only be quoting the name.
            let may_rewrite = can_instrument(file) && !file.runs_in_compiler;
            let is_value = names.values.contains(&offset) && may_rewrite && constants.len() == 1;
            for used in constants
                .into_iter()
                .filter(|_| !names.imports.contains(&offset))
            {
                mentions.extend(match user.filter(|_| is_in_a_constant) {
                    _ if is_value && is_run => None,
                    Some(user) if is_value => Some(Mention::Needs {
                        user,
                        used,
                        is_sure: true,
                    }),
                    _ => Some(Mention::Fixes(used)),
                });
            }

            let is_called = tokens
                .get(at + 1)
                .is_some_and(|it| ["(", ":"].contains(&it.text));
            let mut called = self.fitting(survey, index, offset, &tokens[..=at]);
            called.retain(|&it| is_called && !is_run && survey.function(it).1.constant.is_none());
            let is_sure = called.len() == 1 && !is_member(&tokens[..=at]);
            mentions.extend(called.into_iter().filter_map(|used| match user {
                Some(user) => Some(Mention::Needs {
                    user,
                    used,
                    is_sure,
                }),
                None => (is_sure && is_in_a_constant).then_some(Mention::Fixes(used)),
            }));
        }
        mentions
    }
}

/// What follows its name at `at`. A `const` is a new value each time, but what is borrowed of one lives
/// for ever, and copying a table would be slow.
pub fn accessor(constant: &ConstantSyntax, tokens: &[Token], at: usize) -> &'static str {
    let mut path = &tokens[..=at];
    while qualifier(path).is_some() {
        path = &path[..path.len() - 3];
    }
    let is_borrowed = path.iter().nth_back(1).is_some_and(|it| it.text == "&");
    let is_projected = (tokens.get(at + 1)).is_some_and(|it| [".", "["].contains(&it.text));
    ACCESSORS[usize::from(constant.is_place || is_borrowed || is_projected)]
}

pub const ACCESSORS: [&str; 2] = [".__value()", ".__place().0"];

/// Whether a constant's attributes leave it as it is written.
pub fn is_inert(item: &Item) -> bool {
    let inert = ["cfg", "allow", "expect", "deprecated", "skip"];
    (item.facts.attributes.iter()).all(|it| inert.contains(&it.as_str()))
}

fn can_be_late(survey: &Survey, constant: usize) -> bool {
    let (file, function) = survey.function(constant);
    // Elsewhere the order of constructors is not known.
    cfg!(target_os = "linux")
        && function.inner_items.is_empty()
        && file.compiled_at(function.body.start) == Compiled::Yes
        && file.item_at(function.item.start).is_some_and(is_inert)
        && !survey.hazards.is_in_an_example(&function.name)
}

/// A test may compile a file that no module leads to.
fn may_be_built(file: &SourceFile, offset: usize) -> bool {
    match file.role {
        Role::Code | Role::Test => file.compiled_at(offset) != Compiled::No,
        Role::Orphan | Role::Unparsed(_) => true,
        Role::Data => false,
    }
}

fn closure(
    edges: &BTreeMap<usize, BTreeSet<usize>>,
    starts: impl IntoIterator<Item = usize>,
) -> BTreeSet<usize> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(starts));
    while let Some(next) = pending.pop() {
        if found.insert(next) {
            pending.extend(edges.get(&next).into_iter().flatten());
        }
    }
    found
}

fn qualifier<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    let [qualifier, first, second, _] = tokens.last_chunk()?;
    (first.text == ":" && second.text == ":").then_some(qualifier.text)
}

/// Whether the last token is a field or a method.
fn is_member(tokens: &[Token]) -> bool {
    (tokens.last_chunk()).is_some_and(|[before, dot, _]| dot.text == "." && before.text != ".")
}

/// The type of the `impl` around an offset, with no path and no arguments.
fn owner_at(file: &SourceFile, offset: usize) -> Option<&str> {
    let block = file.items_at(offset).find(|it| it.kind == ItemKind::Impl)?;
    let path = block
        .name()
        .trim_start_matches('<')
        .split(['<', ' '])
        .next()?;
    path.rsplit(':').next()
}

fn module_of<'a>(survey: &Survey<'a>, constant: usize) -> Option<&'a str> {
    let (file, function) = survey.function(constant);
    let mut around = file.items_at(function.body.start);
    let inline = around.find(|it| it.kind == ItemKind::Module);
    inline.map(Item::name).or_else(|| {
        Some(
            file.mounts
                .first()?
                .module
                .last()
                .map_or("crate", String::as_str),
        )
    })
}
