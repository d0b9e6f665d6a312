//! The `[[fault]]` tables of `mutants.toml`.

use crate::model::Cause;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

/// A named fault: where it goes, what it changes, and what you expect of the tests.
// The keys of an edit are repeated here, since `serde(flatten)` loses spans and unknown keys.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FaultConfig {
    /// What goes wrong, in your words. No two faults may have the same name.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// The group that the evidence document presents it in.
    pub campaign: Option<String>,
    /// The ids of the rules that it violates.
    #[serde(default)]
    pub breaks: Vec<String>,
    /// The item to look in, by the end of its path: `f`, `module::f`, `Type::f`,
    /// `<Type as Trait>::f`, `CONST` or `some_macro!`.
    #[serde(rename = "in")]
    #[schemars(with = "Option<String>")]
    pub item: Option<Spanned<String>>,
    /// The file to look in, relative to the workspace root.
    #[schemars(with = "Option<String>")]
    pub file: Option<Spanned<String>>,
    /// A longer run of tokens that holds the match.
    #[schemars(with = "Option<String>")]
    pub within: Option<Spanned<String>>,
    /// The line where the match starts. Meant for scripts, since lines move.
    #[schemars(with = "Option<u32>")]
    pub line: Option<Spanned<u32>>,
    /// The tokens to change; formatting and comments do not matter. In a file that is not Rust,
    /// plain text. It must match exactly once.
    #[schemars(with = "Option<String>")]
    pub find: Option<Spanned<String>>,
    /// What takes the match's place, as written. An empty string deletes it.
    #[schemars(with = "Option<String>")]
    pub replace: Option<Spanned<String>>,
    /// What is inserted before the match.
    #[schemars(with = "Option<String>")]
    pub before: Option<Spanned<String>>,
    /// What is inserted after the match.
    #[schemars(with = "Option<String>")]
    pub after: Option<Spanned<String>>,
    /// The function's new body. It goes without `find`.
    #[schemars(with = "Option<String>")]
    pub body: Option<Spanned<String>>,
    /// Make one fault of every match.
    #[schemars(with = "Option<bool>")]
    pub each: Option<Spanned<bool>>,
    /// Several edits that are applied together. The fault's own `file` and `in` are their defaults.
    #[serde(default)]
    #[schemars(with = "Vec<EditConfig>")]
    pub edit: Vec<Spanned<EditConfig>>,
    /// A unified diff that holds the edits, relative to this file.
    #[schemars(with = "Option<String>")]
    pub patch: Option<Spanned<String>>,
    /// Tests that must be among its killers, by the end of their path.
    #[serde(default)]
    pub killed_by: Vec<String>,
    /// Tests that must still pass, by the end of their path.
    #[serde(default)]
    pub spares: Vec<String>,
    /// Why no test can see it. Being killed is then an error.
    #[schemars(with = "Option<String>")]
    pub equivalent: Option<Spanned<String>>,
    /// How it is meant to be caught, when that is not by a test's own check.
    #[schemars(with = "Option<Cause>")]
    pub cause: Option<Spanned<Cause>>,
    /// When its code is compiled, written as inside `#[cfg(..)]`. Elsewhere it may be `not-compiled`.
    #[schemars(with = "Option<String>")]
    pub cfg: Option<Spanned<String>>,
}

/// One of a fault's edits.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditConfig {
    /// The item to look in, by the end of its path.
    #[serde(rename = "in")]
    #[schemars(with = "Option<String>")]
    pub item: Option<Spanned<String>>,
    /// The file to look in, relative to the workspace root.
    #[schemars(with = "Option<String>")]
    pub file: Option<Spanned<String>>,
    /// A longer run of tokens that holds the match.
    #[schemars(with = "Option<String>")]
    pub within: Option<Spanned<String>>,
    /// The line where the match starts.
    #[schemars(with = "Option<u32>")]
    pub line: Option<Spanned<u32>>,
    /// The tokens to change, or plain text in a file that is not Rust.
    #[schemars(with = "Option<String>")]
    pub find: Option<Spanned<String>>,
    /// What takes the match's place, as written.
    #[schemars(with = "Option<String>")]
    pub replace: Option<Spanned<String>>,
    /// What is inserted before the match.
    #[schemars(with = "Option<String>")]
    pub before: Option<Spanned<String>>,
    /// What is inserted after the match.
    #[schemars(with = "Option<String>")]
    pub after: Option<Spanned<String>>,
    /// The function's new body. It goes without `find`.
    #[schemars(with = "Option<String>")]
    pub body: Option<Spanned<String>>,
    /// Make one fault of every match, each with the other edits. Only one edit may have it.
    #[schemars(with = "Option<bool>")]
    pub each: Option<Spanned<bool>>,
}

impl FaultConfig {
    /// The files that its `file` keys name, relative to the workspace root.
    pub fn files(&self) -> Vec<&str> {
        let of_edits = self.edit.iter().map(|edit| &edit.get_ref().file);
        let keys = std::iter::once(&self.file).chain(of_edits).flatten();
        keys.map(|file| file.get_ref().as_str()).collect()
    }

    /// Its `patch` key, relative to the config's folder.
    pub fn patch_file(&self) -> Option<&str> {
        self.patch.as_ref().map(|path| path.get_ref().as_str())
    }

    /// The keys of an edit that stand in the fault's own table.
    pub fn own_edit(&self) -> EditConfig {
        EditConfig {
            item: self.item.clone(),
            file: self.file.clone(),
            within: self.within.clone(),
            line: self.line.clone(),
            find: self.find.clone(),
            replace: self.replace.clone(),
            before: self.before.clone(),
            after: self.after.clone(),
            body: self.body.clone(),
            each: self.each.clone(),
        }
    }
}
