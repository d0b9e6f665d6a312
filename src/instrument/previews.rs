//! Has the compiler evaluate a constant's faulty value beside the real one. That shows which faults
//! cannot compile, which change nothing, and which make the same program as another.

use super::constants::is_inert;
use super::flatten::flatten;
use super::splice::{Insert, Owner, Sources};
use super::survey::{Survey, can_instrument};
use crate::model::{CompileError, Edit, Fault, Item, ItemKind, SourceFile, Span, words};
use crate::syntax::callee;
use std::collections::{BTreeMap, BTreeSet};
use syn::Expr;
use syn::visit::{self, Visit};

/// Each fault repeats its constant, so a table would grow with the square of its size.
const MAX_BYTES: usize = 400;
/// Any other function might never end with a faulty argument, and take the whole build with it.
const BRIEF_CALLS: &str = "size_of align_of len pow new_unchecked from_secs from_millis";
const INTEGERS: &str = "bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize";

/// A fault in the value of a `const` or `static` that is evaluated whether or not it is used.
#[derive(Clone, Debug)]
pub struct Preview {
    pub file: usize,
    /// The real value.
    pub span: Span,
    keyword: &'static str,
    kind: String,
    original: String,
    faulty: String,
}

impl Preview {
    pub fn of(survey: &Survey, fault: &Fault) -> Option<Preview> {
        let (index, item, span) = faulty_constant(survey, fault)?;
        let file = &survey.files[index];
        let moves_a_place = |edit| survey.hazards.moves_a_place(index, file, edit);
        if !can_instrument(file) || span.len() > MAX_BYTES || fault.edits.iter().any(moves_a_place)
        {
            return None;
        }
        let keyword = if item.facts.is_const {
            "const"
        } else {
            "static"
        };
        let kind = item.facts.constant_type.clone()?;
        let value = |edits: &[&Edit]| {
            let flat = flatten(file.text.as_str(), file.edition, span, edits, |_| true)?;
            let mut brief = Brief(survey, true);
            brief.visit_expr(&syn::parse_str(&flat.text).ok()?);
            brief.1.then_some(flat.text)
        };
        let (original, faulty) = (value(&[])?, value(&Vec::from_iter(&fault.edits))?);
        // A new name could lead back to the constant itself, which only the patch would show.
        let is_sound = is_inert(item) && adds_no_name(&original, &faulty) && !kind.contains('\n');
        is_sound.then_some(Preview {
            file: index,
            span,
            keyword,
            kind,
            original,
            faulty,
        })
    }

    /// Adds an item to `text`. For a primitive, rustc warns of an index that is made of the bits that differ.
    pub fn write(&self, fault: usize, text: Insert) -> Insert {
        let Preview { keyword, kind, .. } = self;
        let difference = match kind.as_str() {
            "f32" | "f64" => Some("__F.to_bits() ^ __O.to_bits()"),
            _ => INTEGERS
                .split(' ')
                .any(|it| it == kind)
                .then_some("__F ^ __O"),
        };
        let telling = difference.map_or(String::new(), |difference| {
            format!(
                "{keyword} __O: {kind} = {}; const __D: u64 = ({difference}) as u64; \
                 const _: () = [()][(__D as usize as u64 != __D) as usize]; \
                 fn __tell() {{ [(); 0][__D as usize] }}",
                self.original
            )
        });
        text.then(Owner::Preview(fault), "const _: () = { ")
            .then(
                Owner::Fault(fault),
                format!("{keyword} __F: {kind} = {};", self.faulty),
            )
            .then(Owner::Preview(fault), format!(" {telling} }}; "))
    }
}

pub fn adds_no_name(original: &str, faulty: &str) -> bool {
    words(faulty).all(|word| {
        word.starts_with(|letter: char| letter.is_ascii_digit())
            || ["true", "false"].contains(&word)
            || words(original).any(|known| known == word)
    })
}

/// By fault, the bits in which its value differs from the real one, if all compilations agree on them.
pub fn differences(sources: &Sources, warnings: &[CompileError]) -> BTreeMap<usize, u64> {
    let mut told: BTreeMap<usize, BTreeSet<Option<u64>>> = BTreeMap::new();
    for warning in warnings {
        let place = warning.primary.first();
        let owner = place.and_then(|(file, span)| Some(sources.get(file)?.owner_at(span.start)));
        if let Some(Owner::Preview(fault)) = owner {
            let rest = warning.rendered.split_once("but the index is ");
            let index = rest.and_then(|(_, rest)| rest.lines().next()?.trim().parse().ok());
            told.entry(fault).or_default().insert(index);
        }
    }
    let agreed = told.into_iter().filter(|(_, all)| all.len() == 1);
    agreed
        .filter_map(|(fault, mut all)| Some((fault, all.pop_first()??)))
        .collect()
}

/// The file, the item and the value of the constant that holds all of a fault's edits.
fn faulty_constant<'a>(survey: &Survey<'a>, fault: &Fault) -> Option<(usize, &'a Item, Span)> {
    let first = fault.edits.first()?;
    let index = survey.file_index(&first.file)?;
    let item = free_constant_at(&survey.files[index], first.span.start)?;
    let value = item.body?;
    let is_inside = |edit: &Edit| edit.file == first.file && value.encloses(edit.span);
    (fault.edits.iter().all(is_inside)).then_some((index, item, value))
}

/// An associated constant is evaluated only where it is used, and is none.
pub fn free_constant_at(file: &SourceFile, offset: usize) -> Option<&Item> {
    let mut around = file.items_at(offset);
    let item = around.next().filter(|it| it.kind == ItemKind::Constant)?;
    let is_free = |parent: &Item| !matches!(parent.kind, ItemKind::Impl | ItemKind::Trait);
    around.next().is_none_or(is_free).then_some(item)
}

/// Whether an expression is sure to be evaluated in no time.
struct Brief<'a>(&'a Survey<'a>, bool);

impl Visit<'_> for Brief<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        let is_brief = |name: &syn::Ident| {
            BRIEF_CALLS
                .split(' ')
                .any(|it| name == it && !self.0.hazards.is_a_const_fn(it))
        };
        self.1 &= match expression {
            Expr::Call(_) | Expr::MethodCall(_) => callee(expression).is_some_and(is_brief),
            Expr::Loop(_) | Expr::While(_) | Expr::Repeat(_) | Expr::Closure(_) => false,
            _ => true,
        };
        visit::visit_expr(self, expression);
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.1 = false;
    }

    fn visit_item(&mut self, _: &syn::Item) {
        self.1 = false;
    }
}
