//! The `[[fault]]` tables of `mutants.toml`.

use crate::model::Cause;
use schemars::JsonSchema;
use serde::Deserialize;
use std::ops::Range;
use toml::Spanned;

/// Gives `[[fault]]` and `[[fault.edit]]` the keys of an edit. `serde(flatten)` would lose their
/// places, and let unknown keys pass.
macro_rules! tables {
    (
        edit { $($(#[doc = $about:literal])* $key:literal => $field:ident: $value:ty as $schema:literal,)* }
        fault { $($own:tt)* }
    ) => {
        /// A named fault: where it goes, what it changes, and what you expect of the tests.
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct FaultConfig {
            $($own)*
            $(
                $(#[doc = $about])*
                #[serde(rename = $key)]
                #[schemars(with = $schema)]
                pub $field: Option<Spanned<$value>>,
            )*
        }

        /// One of a fault's edits.
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct EditConfig {
            $(
                $(#[doc = $about])*
                #[serde(rename = $key)]
                #[schemars(with = $schema)]
                pub $field: Option<Spanned<$value>>,
            )*
        }

        impl FaultConfig {
            /// The keys of an edit that stand in the fault's own table.
            pub fn own_edit(&self) -> EditConfig {
                EditConfig { $($field: self.$field.clone(),)* }
            }
        }

        impl EditConfig {
            /// The keys that are present, with the places of their values.
            pub fn given(&self) -> impl Iterator<Item = (&'static str, Range<usize>)> + use<> {
                [$(self.$field.as_ref().map(|value| ($key, value.span())),)*].into_iter().flatten()
            }
        }
    };
}

tables! {
    edit {
        /// The item to look in, by the end of its path: `f`, `module::f`, `Type::f`,
        /// `<Type as Trait>::f`, `CONST` or `some_macro!`.
        "in" => item: String as "Option<String>",
        /// The file to look in, relative to the workspace root.
        "file" => file: String as "Option<String>",
        /// A longer run of tokens that holds the match.
        "within" => within: String as "Option<String>",
        /// The line where the match starts. Meant for scripts, since lines move.
        "line" => line: u32 as "Option<u32>",
        /// The tokens to change; formatting and comments do not matter. In a file that is not Rust,
        /// plain text. It must match exactly once.
        "find" => find: String as "Option<String>",
        /// What takes the match's place, as written. An empty string deletes it.
        "replace" => replace: String as "Option<String>",
        /// What is inserted before the match.
        "before" => before: String as "Option<String>",
        /// What is inserted after the match.
        "after" => after: String as "Option<String>",
        /// The function's new body. It goes without `find`.
        "body" => body: String as "Option<String>",
        /// Make one fault of every match. Only one edit of a fault may have it.
        "each" => each: bool as "Option<bool>",
    }
    fault {
        /// What goes wrong, in your words. No two faults may have the same name.
        #[schemars(with = "String")]
        pub name: Spanned<String>,
        /// The group that the evidence document presents it in.
        pub campaign: Option<String>,
        /// The ids of the rules that it violates.
        #[serde(default)]
        pub breaks: Vec<String>,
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
}
