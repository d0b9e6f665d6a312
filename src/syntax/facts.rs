//! The one definition of each fact about an item: from its tree, and from tokens inside macros.

use super::attributes::Attributes;
use super::known_macros::KnownMacro;
use super::nodes::{last_name, path_ends_with};
use super::token_trees::{identifiers, is_group, is_punct, is_word};
use crate::model::ItemFacts;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};

/// Derives that pay no heed to doc comments, as those of clap or displaydoc do.
const PLAIN_DERIVES: &str =
    "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Serialize Deserialize serde";
/// Attributes, and the tools that own some, that hand their item to no macro.
const INERT_ATTRIBUTES: &str = "allow automatically_derived bench cfg clippy cold default deny \
    deprecated diagnostic doc expect export_name forbid global_allocator ignore inline link \
    link_name link_section macro_export macro_use must_use mutants no_mangle non_exhaustive \
    panic_handler path proc_macro proc_macro_attribute proc_macro_derive repr rustfmt serde \
    should_panic target_feature test track_caller unsafe used warn";
/// An item with one of these exists for the whole crate or program, wherever it stands.
const GLOBAL_ATTRIBUTES: &str = "no_mangle export_name link_section global_allocator macro_export";

pub fn of_function(
    attrs: &[syn::Attribute],
    signature: &syn::Signature,
    body: Option<&syn::Block>,
) -> ItemFacts {
    ItemFacts {
        is_const: is_const(attrs, signature),
        is_async: signature.asyncness.is_some(),
        returns_impl: has_impl(&signature.output),
        ..of_contents(|walk| body.into_iter().for_each(|it| walk.visit_block(it)))
    }
}

/// For a function in a macro, whose signature is not Rust.
pub fn of_loose_function(signature: &[TokenTree], body: TokenStream) -> ItemFacts {
    let has = |word| signature.iter().any(|it| is_word(it, &[word]));
    ItemFacts {
        is_async: has("async"),
        returns_impl: has("impl"),
        ..of_tokens(body)
    }
}

pub fn of_tokens(tokens: TokenStream) -> ItemFacts {
    of_contents(|walk| walk.tokens(tokens))
}

pub fn of_const(item: &syn::ItemConst) -> ItemFacts {
    // A file that is one expression is parsed as a constant of the type `_`.
    let is_written = !matches!(*item.ty, syn::Type::Infer(_));
    ItemFacts {
        is_const: true,
        constant_type: is_written.then(|| item.ty.to_token_stream().to_string()),
        ..ItemFacts::default()
    }
}

pub fn of_static(item: &syn::ItemStatic) -> ItemFacts {
    let is_fixed = matches!(item.mutability, syn::StaticMutability::None);
    ItemFacts {
        constant_type: is_fixed.then(|| item.ty.to_token_stream().to_string()),
        ..ItemFacts::default()
    }
}

pub fn add_attributes(facts: &mut ItemFacts, attributes: &Attributes) {
    facts.attributes = attributes.names().filter(|name| name != "doc").collect();
    facts.is_macro_input = attributes.metas().any(may_read_docs);
}

/// An attribute such as `#[rustversion::attr(since(1.60), const)]` makes a `const fn` too.
pub fn is_const(attrs: &[syn::Attribute], signature: &syn::Signature) -> bool {
    let lists = attrs.iter().filter_map(|it| it.meta.require_list().ok());
    let mut arguments = lists.flat_map(|list| list.tokens.clone());
    signature.constness.is_some() || arguments.any(|it| is_word(&it, &["const"]))
}

/// Whether a type has an `impl Trait` in it.
pub fn has_impl(kind: &impl ToTokens) -> bool {
    identifiers(kind.to_token_stream())
        .iter()
        .any(|it| it == "impl")
}

fn may_read_docs(meta: &syn::Meta) -> bool {
    let is_plain = |name: &String| PLAIN_DERIVES.split(' ').any(|it| it == name);
    match meta {
        syn::Meta::List(list) if path_ends_with(&list.path, "derive") => {
            !identifiers(list.tokens.clone()).iter().all(is_plain)
        }
        _ => (meta.path().segments.first())
            .is_some_and(|first| !INERT_ATTRIBUTES.split(' ').any(|it| first.ident == it)),
    }
}

fn is_global_attribute(name: &str) -> bool {
    GLOBAL_ATTRIBUTES.split(' ').any(|it| it == name)
}

fn of_contents(visit: impl FnOnce(&mut ContentsWalk)) -> ItemFacts {
    let mut walk = ContentsWalk::default();
    visit(&mut walk);
    // An `impl` for a type or trait that the same code declares stays within it.
    let is_local = |header: &Vec<String>| header.iter().any(|name| walk.own.contains(name));
    walk.facts.declares_globals |= !walk.impl_headers.iter().all(is_local);
    walk.facts
}

#[derive(Default)]
struct ContentsWalk {
    facts: ItemFacts,
    /// The types and traits that the code declares.
    own: Vec<String>,
    impl_headers: Vec<Vec<String>>,
}

impl ContentsWalk {
    fn tokens(&mut self, tokens: TokenStream) {
        let run = Vec::from_iter(tokens);
        for (at, token) in run.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.tokens(group.stream()),
                TokenTree::Ident(word) => self.word(&run[..at], word.to_string(), &run[at + 1..]),
                _ => {}
            }
        }
    }

    fn word(&mut self, before: &[TokenTree], word: String, after: &[TokenTree]) {
        let is_block = |token: &TokenTree| is_group(token, Delimiter::Brace);
        let may_precede_an_item = |token: &TokenTree| {
            is_block(token)
                || is_group(token, Delimiter::Bracket)
                || is_word(token, &["unsafe"])
                || ";*".chars().any(|sign| is_punct(token, sign))
        };
        match (word.as_str(), after) {
            ("struct" | "enum" | "union" | "trait", [TokenTree::Ident(name), ..]) => {
                self.own.push(name.to_string())
            }
            ("impl", [_, ..]) if before.last().is_none_or(may_precede_an_item) => {
                let header = after.iter().take_while(|token| !is_block(token));
                self.impl_headers
                    .push(identifiers(header.cloned().collect()));
            }
            ("doc", [next, ..]) if before.is_empty() && is_punct(next, '=') => {
                (self.facts.holds_docs, self.facts.holds_macro_input) = (true, true)
            }
            ("const", [next, ..]) => self.facts.has_inline_const |= is_block(next),
            (_, [next, ..]) if is_punct(next, '!') => self.facts.macros_called.extend([word]),
            _ => self.facts.declares_globals |= is_global_attribute(&word),
        }
    }
}

impl Visit<'_> for ContentsWalk {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Struct(syn::ItemStruct { ident, .. })
            | syn::Item::Enum(syn::ItemEnum { ident, .. })
            | syn::Item::Union(syn::ItemUnion { ident, .. })
            | syn::Item::Trait(syn::ItemTrait { ident, .. }) => self.own.push(ident.to_string()),
            syn::Item::Impl(block) => {
                let (path, kind) = (block.trait_.as_ref().map(|it| &it.0), &block.self_ty);
                self.impl_headers.push(identifiers(quote!(#path #kind)));
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let words = identifiers(attribute.meta.to_token_stream());
        self.facts.declares_globals |= words.iter().any(|word| is_global_attribute(word));
        self.facts.holds_docs |= attribute.path().is_ident("doc");
        let attributes = Attributes::of(std::slice::from_ref(attribute));
        self.facts.holds_macro_input |= attributes.metas().any(may_read_docs);
    }

    fn visit_expr_const(&mut self, block: &syn::ExprConst) {
        self.facts.has_inline_const = true;
        visit::visit_expr_const(self, block);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.facts.macros_called.insert(last_name(&call.path));
        if !KnownMacro::of(call).is_some_and(KnownMacro::quotes) {
            self.tokens(call.tokens.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::ItemFacts;
    use crate::syntax::sample_file;

    #[track_caller]
    fn check(fact: fn(&ItemFacts) -> bool, holds_for: &[&str], not_for: &[&str]) {
        for source in holds_for.iter().chain(not_for) {
            let found = fact(&sample_file("src/lib.rs", source).items[0].facts);
            assert_eq!(found, holds_for.contains(source), "{source}");
        }
    }

    #[test]
    fn a_global_is_an_exported_symbol_or_an_impl_of_nothing_local() {
        check(
            |facts| facts.declares_globals,
            &[
                r#"fn f() { #[unsafe(link_section = ".x")] static A: u8 = 0; }"#,
                "fn f() { #[global_allocator] static A: System = System; }",
                "fn f() { #[cfg_attr(unix, no_mangle)] fn g() {} }",
                "fn f() { struct Outer2; impl Outer {} }",
                "fn f() { m! { #[inline] impl Tr for Outer {} } }",
                "macro_rules! m { ($name:ident) => { struct $name; impl $name {} } }",
            ],
            &[
                "fn f() { struct Own; impl Tr for &Own {} }",
                "fn f() { trait Own {} impl Own for u8 {} }",
                r#"fn f() { const A: &str = "no_mangle"; let export_name = 1; }"#,
                "#[no_mangle] fn f() { m!(fn g(a: impl Tr) {}) }",
                "fn f() { quote! { impl Tr for u8 {} }; Token![impl] }",
                "#[macro_export] macro_rules! m { () => { 1 } }",
            ],
        );
    }

    #[test]
    fn a_signature_is_read_without_its_docs() {
        check(
            |facts| facts.is_async,
            &["pub async\nfn f() {}", "m! { async fn f(a in 0..9) {} }"],
            &["/// Not async at all.\nfn f() {}"],
        );
        check(
            |facts| facts.is_const,
            &["const fn f() {}", "#[attr(since(1.60), const)] fn f() {}"],
            &["fn f<const N: usize>() {}"],
        );
        check(
            |facts| facts.returns_impl,
            &["fn f() -> Box<(impl Tr, u8)> {}"],
            &["fn f<F: Fn(u8)>(a: F, b: impl Tr) {}"],
        );
    }

    #[test]
    fn a_body_may_hand_its_docs_to_a_macro() {
        check(
            |facts| facts.holds_docs && facts.holds_macro_input,
            &[
                "fn f() { /** Doc. */ #[derive(Parser)] struct S; }",
                "fn f() { m! { /** Doc. */ S } }",
            ],
            &[
                "fn f() { /** Doc. */ #[derive(Clone)] struct S; }",
                "fn f() { m! { let doc = 1; } }",
            ],
        );
    }
}
