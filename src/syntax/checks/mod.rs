//! Finds the places where code can fail a test on purpose.
//!
//! What a macro means depends on other files and on the config. So the index holds the checks outside
//! macros, and the input of a macro in test code is read once its meaning is known.

mod tokens;
mod walk;

use super::edition_2015::with_later_keywords_escaped;
use crate::model::{
    CallForm, CheckKind, CheckSite, CheckSyntax, MacroCall, SourceFile, Span, Text,
};
use proc_macro2::TokenStream;
use syn::visit::Visit;
use walk::CheckWalk;

pub enum MacroMeaning {
    Check(CheckKind),
    /// No check itself, but its arguments are expressions.
    Expressions,
    /// Its tokens do not run in the test.
    Inert,
    Unknown,
}

pub fn checks_outside_macros(text: &Text, tree: &syn::File) -> (Vec<CheckSite>, Vec<MacroCall>) {
    let mut walk = CheckWalk::new(text.code_start());
    walk.visit_file(tree);
    (
        walk.found,
        walk.calls.into_iter().map(|(call, _)| call).collect(),
    )
}

/// The checks in one of a file's macro calls at any depth, and the call itself if it is one.
pub fn checks_in_macro(
    file: &SourceFile,
    call: &MacroCall,
    meaning: impl Fn(&MacroCall) -> MacroMeaning,
) -> Vec<CheckSite> {
    let tokens = file.text[call.input]
        .parse()
        .expect("the input lexed as part of its file");
    let tokens = with_later_keywords_escaped(tokens, file.edition);
    let mut walk = CheckWalk::new(call.input.start);
    read_input(&mut walk, call, meaning(call), tokens);
    while let Some((inner, tokens)) = walk.calls.pop() {
        read_input(&mut walk, &inner, meaning(&inner), tokens);
    }
    walk.found
}

fn read_input(walk: &mut CheckWalk, call: &MacroCall, meaning: MacroMeaning, tokens: TokenStream) {
    walk.frame = call.frame;
    match (call.form, meaning) {
        (CallForm::Rules, _) => walk.rules(tokens),
        (_, MacroMeaning::Inert) => {}
        (CallForm::Declaration, _) | (_, MacroMeaning::Unknown) => walk.tokens(tokens),
        (_, MacroMeaning::Expressions) => walk.arguments(tokens),
        (_, MacroMeaning::Check(kind)) => {
            let (path, arguments) = (call.path, call.input);
            let span = Span::new(path.start, arguments.end + 1);
            walk.record(
                kind,
                span,
                path.start,
                CheckSyntax::Macro { path, arguments },
            );
            walk.arguments(tokens);
        }
    }
}
