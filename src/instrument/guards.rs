//! The text of each guard and probe. None adds or drops a line.

use super::operator::Operator;
use super::placement::{BodyCopy, Guard, Shape};
use super::splice::{Insert, Owner, Splices};
use crate::model::{Check, CheckKind, CheckSyntax, FunctionSyntax, Probe, Returns, Span, Text};
use crate::runtime;
use std::borrow::Cow;

const FUNCTION_RANK: u8 = 1;
const PROBE_RANK: u8 = 3;
const CHECK_RANK: u8 = 7;

pub struct Writer<'a> {
    text: &'a Text,
    pub splices: Splices,
    /// The path to the runtime. With a leading `::` it needs no prelude, but edition 2015 has no such path.
    pub runtime: String,
}

/// The faults that share one switch, in consecutive slots.
pub struct Site<'a> {
    pub first: u32,
    /// `None` for a fault that was withdrawn; it keeps its slot.
    pub faults: Vec<Option<(usize, &'a Guard)>>,
    /// A name to leave in rustc's dependency file if this code is compiled.
    pub witness: Option<String>,
}

impl<'a> Writer<'a> {
    pub fn new(text: &'a Text, edition: u16) -> Writer<'a> {
        let root = if edition < 2018 { "" } else { "::" };
        Writer {
            text,
            splices: Splices::default(),
            runtime: format!("{root}{}", runtime::CRATE),
        }
    }

    fn calls(&self, function: &FunctionSyntax) -> String {
        if function.is_const {
            format!("{}::constant", self.runtime)
        } else {
            self.runtime.clone()
        }
    }

    pub fn witness(&self, name: Option<&str>) -> String {
        name.map_or(String::new(), |name| {
            format!("{}::compiled!(\"{name}\"); ", self.runtime)
        })
    }

    /// Notes the entry, runs the statements of `entry`, and hands over to a copy of the body whose fault is on.
    /// All that stands at `start`. If that is inside the body, the body's own brace opens the whole.
    pub fn function(
        &mut self,
        index: usize,
        slot: u32,
        start: usize,
        function: &FunctionSyntax,
        copies: &[(usize, u32, Cow<BodyCopy>)],
        entry: &str,
    ) {
        let (calls, owner) = (self.calls(function), Owner::Function(index));
        let either = function.returns == Returns::Iterator;
        let wrapper = |variant: &str, times: usize| {
            format!("{}::Either::{variant}(", self.runtime).repeat(times * usize::from(either))
        };
        let closers = |times: usize| ")".repeat(times * usize::from(either));
        let (outer, inner) = match start == function.body.start {
            true => ("{ ", ""),
            false => ("", "{"),
        };
        let mut before = Insert::of(owner, format!("{outer}{calls}::hit({slot}); {entry}"));
        for (depth, &(fault, slot, ref copy)) in copies.iter().enumerate() {
            before = before
                .then(
                    owner,
                    format!(
                        "if {calls}::is({slot}) {{ return {}{}",
                        wrapper("Rest", depth),
                        wrapper("Faulty", 1)
                    ),
                )
                .then_flat(fault, &copy.body)
                .then(owner, format!("{}; }} ", closers(depth + 1)));
        }
        let mut before = before.then(owner, wrapper("Rest", copies.len()));
        if !inner.is_empty() {
            before = before.then_from(Some(function.body.start), Owner::Original, inner);
        }
        self.splices.wrap(
            Span::new(start, function.body.end),
            FUNCTION_RANK,
            before,
            Insert::of(owner, format!("{} }}", closers(copies.len()))),
        );
        for (_, slot, copy) in copies {
            if let Some(probe) = copy.probe {
                self.probe(owner, probe, &format!("{calls}::hit({slot}); "));
            }
        }
    }

    pub fn branch(
        &mut self,
        index: usize,
        slot: u32,
        function: &FunctionSyntax,
        probe: Probe,
        witness: Option<&str>,
    ) {
        let hit = format!(
            "{}::hit({slot}); {}",
            self.calls(function),
            self.witness(witness)
        );
        self.probe(Owner::Branch(index), probe, &hit);
    }

    fn probe(&mut self, owner: Owner, probe: Probe, statements: &str) {
        match probe {
            Probe::Before(offset) => self.splices.insert(offset, Insert::of(owner, statements)),
            Probe::Around(span) => self.splices.wrap(
                span,
                PROBE_RANK,
                Insert::of(owner, format!("{{ {statements}")),
                Insert::of(owner, " }"),
            ),
        }
    }

    /// Notes that a statement of a test begins.
    pub fn statement(&mut self, index: usize, slot: u32, function: &FunctionSyntax, start: usize) {
        let mark = format!(
            "{}::checks::at({slot}, {}); ",
            self.runtime,
            start - function.body.start
        );
        self.probe(Owner::Function(index), Probe::Before(start), &mark);
    }

    pub fn loop_head(&mut self, index: usize, function: &FunctionSyntax, offset: usize) {
        self.splices.insert(
            offset,
            Insert::of(
                Owner::Function(index),
                format!(" {}::step(); ", self.calls(function)),
            ),
        );
    }

    pub fn site(&mut self, site: &Site, function: &FunctionSyntax) {
        let live = || {
            site.faults
                .iter()
                .zip(1..)
                .filter_map(|(fault, number): (_, u32)| {
                    fault.map(|(fault, guard)| (number, fault, guard))
                })
        };
        let Some((.., Guard { span, shape, .. })) = live().next() else {
            return;
        };
        let span = *span;
        let (first, count) = (site.first, site.faults.len() as u32);
        let (calls, owner) = (self.calls(function), Owner::Guard(first, count));
        let text = |text: &str| Insert::of(owner, text);
        let witness = self.witness(site.witness.as_deref());
        let witnessed = |call: String| {
            if witness.is_empty() {
                call
            } else {
                format!("({{ {witness}{call} }})")
            }
        };
        let pick = witnessed(format!("{calls}::pick({first}, {count})"));
        // The last arm takes every number that is left, so that the match is exhaustive.
        let last = live().map(|(number, ..)| number).last();
        let arm = |number: u32| {
            if Some(number) == last {
                " _ => ".to_owned()
            } else {
                format!(" {number} => ")
            }
        };
        let original = std::iter::once(0)
            .chain((1..=count).filter(|number| site.faults[*number as usize - 1].is_none()));
        let original = original
            .map(|number| number.to_string())
            .collect::<Vec<_>>()
            .join(" | ");

        let (before, after) = match *shape {
            Shape::Statement(_) | Shape::Value(_) | Shape::Block(_) => {
                let (open, close) = match shape {
                    Shape::Value(_) => ("(", ")"),
                    Shape::Block(_) => ("{ ", " }"),
                    _ => ("", ""),
                };
                let mut after = text(" }");
                for (number, fault, guard) in live() {
                    if let Some(patched) = guard.shape.patched() {
                        after = after
                            .then(owner, arm(number) + "{ ")
                            .then_flat(fault, patched)
                            .then(owner, " }");
                    }
                }
                (
                    text(&format!("{open}match {pick} {{ {original} => {{ ")),
                    after.then(owner, format!(" }}{close}")),
                )
            }
            Shape::Condition(_) => {
                let value = |guard: &Guard| matches!(guard.shape, Shape::Condition(true));
                let arms: String = live()
                    .map(|(number, _, guard)| format!("{}{},", arm(number), value(guard)))
                    .collect();
                let forced: u32 = live()
                    .map(|(number, _, guard)| u32::from(value(guard)) << (number - 1))
                    .sum();
                let (pick, saw) = if function.is_const {
                    (pick, "(".to_owned())
                } else {
                    (
                        witnessed(format!("{calls}::force({first}, {count})")),
                        format!("{calls}::saw({first}, {count}, {forced}, "),
                    )
                };
                (
                    text(&format!("(match {pick} {{ {original} => {saw}")),
                    text(&format!("),{arms} }})")),
                )
            }
            Shape::Arm => {
                return self
                    .splices
                    .insert(span.start, text(&format!(" if {pick} == 0")));
            }
            Shape::Logic { operator, is_and } => {
                let not = if is_and { "" } else { "!" };
                self.splices.replace(operator, text(") {"));
                (
                    text(&format!("({{ {witness}if {not}{calls}::flip({first}, ")),
                    text(&format!(" }} else {{ {not}{calls}::is({first}) }} }})")),
                )
            }
            Shape::Unary { operator } => {
                self.splices.replace(operator, Insert::default());
                let symbol = &self.text[operator];
                let after = text(&format!(",) {{ (__v,) => match {pick} {{ 0 => ")).then_from(
                    Some(operator.start),
                    owner,
                    format!("{symbol}__v, _ => __v }} }})"),
                );
                (text("(match ("), after)
            }
            Shape::Try { mark, is_statement } => {
                self.splices.replace(mark, Insert::default());
                let (ignored, passed_on) = match is_statement {
                    true => ("", "__v?;"),
                    false => ("__v.unwrap_or_default()", "__v?"),
                };
                let ignores = witnessed(format!("{}::ignores({first}, &__v)", self.runtime));
                let fault = live().next().map_or(owner, |it| Owner::Fault(it.1));
                let after = text(&format!(") {{ __v => if {ignores} {{ "))
                    .then_from(Some(mark.start), fault, ignored)
                    .then_from(
                        Some(mark.start),
                        owner,
                        format!(" }} else {{ {passed_on} }} }})"),
                    );
                (text("(match ("), after)
            }
            Shape::Operator {
                left,
                operator,
                from,
                assigns,
                ..
            } => {
                let to = |guard: &Guard| match guard.shape {
                    Shape::Operator { to, .. } => to,
                    _ => from,
                };
                let operators = live().fold(from.code(), |all, (number, _, guard)| {
                    all | to(guard).code() << (4 * number)
                });
                let borrows = !assigns && from.is_comparison();
                let (l, r) = (
                    if borrows || assigns { "*__l" } else { "__l" },
                    if borrows { "*__r" } else { "__r" },
                );
                let code = |operator: Operator| {
                    format!(
                        "{l} {}{} {r},",
                        operator.symbol(),
                        if assigns { "=" } else { "" }
                    )
                };
                let pair = if function.is_const {
                    pick
                } else {
                    witnessed(format!(
                        "(if {calls}::is_live({first}) {{ {calls}::pair({first}, {count}, {operators}, &{l}, &{r}) }} else {{ 0 }})"
                    ))
                };
                let borrow = if borrows { "&" } else { "" };
                let head = if assigns {
                    let line_ends =
                        "\n".repeat(self.text[left.join(operator)].matches('\n').count());
                    self.splices.replace(left.join(operator), text(&line_ends));
                    format!("), &mut {}) {{ (__r, __l)", &self.text[left])
                } else {
                    self.splices
                        .replace(operator, text(&format!("), {borrow}(")));
                    ")) { (__l, __r)".to_owned()
                };
                let mut after = text(&format!("{head} => match {pair} {{ {original} => "))
                    .then_from(Some(span.start), owner, code(from));
                for (number, fault, guard) in live() {
                    after = after.then(owner, arm(number)).then_from(
                        Some(span.start),
                        Owner::Fault(fault),
                        code(to(guard)),
                    );
                }
                (
                    text(&format!("(match ({borrow}(")),
                    after.then(owner, " } })"),
                )
            }
        };
        self.splices.wrap(span, shape.rank(), before, after);
    }

    pub fn check(&mut self, index: usize, slot: u32, check: &Check) {
        let (runtime, owner) = (&self.runtime, Owner::Check(index));
        let text = |text: &str| Insert::default().then_from(Some(check.anchor), owner, text);
        let (begin, end) = (
            format!("{runtime}::checks::begin({slot})"),
            format!("{runtime}::checks::end()"),
        );
        let mut wrap = |span: Span, rank: u8, before: &str, after: &str| {
            self.splices.wrap(span, rank, text(before), text(after))
        };
        match (check.syntax, check.kind) {
            (CheckSyntax::Macro { path, arguments }, CheckKind::Assert) => {
                let real = &self.text[path];
                let bracket = &self.text.as_str()[arguments.start - 1..arguments.start];
                let (stand_in, operator) = match real.rsplit('_').next() {
                    Some("eq") => ("compares", " ==,"),
                    Some("ne") => ("compares", " !=,"),
                    _ => ("holds", ""),
                };
                if real.contains("debug_") {
                    wrap(check.span, CHECK_RANK, "debug_assert!({ ", "; true })");
                }
                let head = Span::new(path.start, arguments.start);
                let line_ends = "\n".repeat(self.text[head].matches('\n').count());
                let real = real.replace(['\r', '\n'], " ");
                self.splices.replace(
                    head,
                    text(&format!(
                        "{runtime}::{stand_in}!{bracket}{slot}, [{real}],{operator}{line_ends} "
                    )),
                );
            }
            (CheckSyntax::Macro { .. }, CheckKind::Panic) => {
                wrap(check.span, CHECK_RANK, &format!("{{ {begin}; "), " }")
            }
            (CheckSyntax::Macro { .. }, _) => wrap(
                check.span,
                CHECK_RANK,
                // A macro may expand to several statements.
                &format!("{{ {begin}; let __v = {{ "),
                &format!(" }}; {end}; __v }}"),
            ),
            (CheckSyntax::Postfix { operand, is_place }, _) => {
                // A place cannot be moved into a tuple, but reading it fails no check either.
                if is_place {
                    wrap(
                        check.span,
                        CHECK_RANK,
                        &format!("({begin}, "),
                        &format!(", {end}).1"),
                    );
                } else {
                    wrap(check.span, CHECK_RANK, "(", &format!(", {end}).0"));
                    wrap(operand, CHECK_RANK - 1, "(", &format!(", {begin}).0"));
                }
            }
            (CheckSyntax::Opaque, _) => {}
        }
    }
}
