//! What the syntax index knows about a file, as plain spans and names.

use super::{BranchKind, CheckKind, CheckSyntax, Span};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub kind: ItemKind,
    /// Inside the file: inline modules, then `Type`, `Trait` or `<Type<T> as Trait>`, then the name.
    pub path: Vec<String>,
    /// With its attributes and doc comment.
    pub span: Span,
    /// A function's block with its braces, a constant's value, or a macro's rules.
    pub body: Option<Span>,
    /// The doc comment without its markers.
    pub doc: String,
    pub facts: ItemFacts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ItemKind {
    Function,
    /// A function with `#[test]`, or with another attribute that ends in `test`.
    Test {
        should_panic: bool,
    },
    /// A `const` or a `static`.
    Constant,
    /// A `macro_rules!` definition. Its name in `path` ends with `!`.
    Macro,
    /// A struct, enum, union or alias.
    Type,
    Trait,
    Impl,
    Module,
}

impl Item {
    /// It holds other items, and has no meaning without them.
    pub fn is_container(&self) -> bool {
        matches!(
            self.kind,
            ItemKind::Module | ItemKind::Impl | ItemKind::Trait
        )
    }

    /// The end of its path, without the `!` of a macro.
    pub fn name(&self) -> &str {
        let last = self.path.last();
        last.map_or("", |name| name.trim_end_matches('!'))
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, ItemKind::Function | ItemKind::Test { .. })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemFacts {
    /// The last names of its attributes, other than `doc`, whatever `cfg_attr` they are under.
    pub attributes: Vec<String>,
    /// It is a `const fn`, or a constant that is no `static`.
    pub is_const: bool,
    pub is_async: bool,
    /// Its result has an `impl Trait`, which takes its type from the body.
    pub returns_impl: bool,
    /// The type of a `const`, or of a `static` that is not `mut`. An associated constant has none.
    pub constant_type: Option<String>,
    /// An attribute macro or a derive gets its tokens, and may read the doc comments among them.
    pub is_macro_input: bool,
    // The facts from here on are about a function's body or a macro's rules.
    /// It holds a doc comment.
    pub holds_docs: bool,
    /// It holds a macro's input, which may be where those docs are.
    pub holds_macro_input: bool,
    /// It declares something that exists outside it, such as an `impl` or an exported symbol.
    pub declares_globals: bool,
    pub has_inline_const: bool,
    pub macros_called: BTreeSet<String>,
    /// It is a macro that chooses a rule by what an expression is made of.
    pub matches_tokens: bool,
}

/// What lies inside a file's items.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BodySyntax {
    /// In the order of their bodies.
    pub functions: Vec<FunctionSyntax>,
    /// What would be a check in test code, outside any macro.
    pub checks: Vec<CheckSite>,
    /// The outermost ones. What they mean depends on other files and on the config.
    pub macro_calls: Vec<MacroCall>,
    pub constant_names: ConstantNames,
}

/// Where names in capitals start.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ConstantNames {
    /// In expressions, and in the arguments of macros.
    pub values: BTreeSet<usize>,
    /// In a `use` that gives no other name.
    pub imports: BTreeSet<usize>,
}

/// A constant whose type and value could be written another way.
#[derive(Debug, Serialize, Deserialize)]
pub struct ConstantSyntax {
    pub name: Span,
    pub kind: Span,
    /// The type that it is associated with.
    pub owner: Option<String>,
    /// It is a `static` or an array.
    pub is_place: bool,
    pub borrows_a_temporary: bool,
    /// What it borrows would live for ever in a function too.
    pub is_promotable: bool,
}

/// Where guards and probes can stand in a function, in a constant's value, or in a fragment.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FunctionSyntax {
    pub name: String,
    /// With its attributes.
    pub item: Span,
    /// With its braces.
    pub body: Span,
    /// It is a `const fn` or a constant.
    pub is_const: bool,
    pub constant: Option<ConstantSyntax>,
    pub fragment: Option<Fragment>,
    /// Present if it is in a macro's rules or among the arguments of a call, where it has no item.
    pub facts: Option<ItemFacts>,
    /// It is in the rules of a `macro_rules!`.
    pub is_in_rules: bool,
    /// It is in the rules of a `macro_rules!`, or in a macro call that stands as an item.
    pub is_in_a_declaration: bool,
    pub returns: Returns,
    /// The type of the items, if it returns an iterator.
    pub yields: Option<String>,
    /// Where each loop's body starts.
    pub loop_heads: Vec<usize>,
    pub blocks: Vec<BlockSyntax>,
    pub branches: Vec<BranchSyntax>,
    /// The bodies of arms and closures that are no blocks.
    pub bare_bodies: Vec<Span>,
    /// In a fragment, the expressions that can move into a block. Outer ones come first.
    pub values: Vec<Span>,
    /// The calls of macros whose meaning is not known. Outer ones come first.
    pub macro_inputs: Vec<MacroInput>,
    /// Closures and `async` blocks, which capture only what they mention.
    pub closures: Vec<Span>,
    /// Where no guard may stand: constants, what may be promoted to one, and what a macro is known to show as text.
    pub frozen: Vec<Span>,
    /// Items and `const` blocks inside it, which are not run where they stand.
    pub inner_items: Vec<Span>,
    /// Literals with the signs and casts that decide their type.
    pub literals: Vec<Span>,
    /// `let` conditions and `await`s, which cannot move into a guard's operands.
    pub pinned: Vec<Span>,
    /// The values of `let` statements that name no type.
    pub untyped_values: Vec<Span>,
    /// Local variables whose type may come from how they are used.
    pub open_locals: HashSet<String>,
}

/// Code in a macro that belongs to no function. It can hold guards, but has no entry and no copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fragment {
    /// The input of a call that stands as an item.
    Input,
    /// The body of one rule of a `macro_rules!`.
    Rule,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MacroInput {
    /// The last name in the macro's path.
    pub name: String,
    pub call: Span,
}

/// A `$( .. )*` in a macro's rule.
#[derive(Clone, Debug)]
pub struct Repetition {
    pub whole: Span,
    pub brackets: Span,
    /// The metavariables that could tell how often it repeats. It needs one of them.
    pub drivers: Vec<String>,
}

impl Repetition {
    pub fn moved(mut self, by: usize) -> Repetition {
        (self.whole, self.brackets) = (self.whole.moved(by), self.brackets.moved(by));
        self
    }

    /// Whether a stretch of code starts or ends in it, but not both.
    pub fn cuts(&self, span: Span) -> bool {
        self.whole.overlaps(span) && !self.brackets.encloses(span) && !span.encloses(self.whole)
    }

    /// A stretch with all of each repetition that cuts it. Outer ones must come first.
    pub fn widen(all: &[Repetition], span: Span) -> Span {
        (all.iter()).fold(span, |span, it| match it.cuts(span) {
            true => span.join(it.whole),
            false => span,
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BranchSyntax {
    pub kind: BranchKind,
    /// For a match arm, this includes the pattern.
    pub span: Span,
    pub body: Span,
    /// The condition that decides on it, and the value that keeps control out.
    pub closed_by: Option<(Span, bool)>,
    /// `None` where no probe may stand, and for a function's body, which the function's own probe covers.
    pub probe: Option<Probe>,
}

/// Where a probe is written.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Probe {
    /// As a statement.
    Before(usize),
    /// In a block with this expression.
    Around(Span),
}

impl Probe {
    pub fn start(self) -> usize {
        match self {
            Probe::Before(start) | Probe::Around(Span { start, .. }) => start,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BlockSyntax {
    pub span: Span,
    pub statements: Vec<StatementSyntax>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StatementSyntax {
    pub span: Span,
    /// It ends in `;`, declares nothing and has no attributes, so it can move into a block.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Returns {
    #[default]
    Named,
    /// `impl Iterator`: two bodies' results can share a type.
    Iterator,
    /// Any other `impl Trait`.
    Opaque,
}

/// The fields are those of [`super::Check`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CheckSite {
    pub kind: CheckKind,
    pub span: Span,
    pub anchor: usize,
    pub syntax: CheckSyntax,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MacroCall {
    /// The names in its path, of which there is at least one.
    pub segments: Vec<String>,
    pub path: Span,
    /// What lies between its brackets.
    pub input: Span,
    pub form: CallForm,
    pub frame: Frame,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum CallForm {
    /// An expression or a statement.
    Code,
    /// An item or a type, which is no check, whatever its name.
    Declaration,
    /// A `macro_rules!`.
    Rules,
}

/// What is known about the function, closure or constant around the code.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    pub runs: Runs,
    /// A `?` hands on a `None` here, which is no failure.
    pub returns_option: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, PartialEq, Eq)]
pub enum Runs {
    #[default]
    InTest,
    /// A `const fn`, where no probe can be called.
    Anywhere,
    InCompiler,
}
