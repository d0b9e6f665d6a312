//! Chooses how each fault is compiled in: a small guard where it stands, a second copy of its
//! function's body, or not at all.

use super::flatten::{Flat, flatten};
use super::operator::Operator;
use super::placement::{BodyCopy, Guard, Placement, Shape};
use super::previews::adds_no_name;
use super::survey::Survey;
use crate::model::{
    Compiled, Edit, Fault, Form, FunctionSyntax, Probe, Returns, SourceFile, Span, words,
};
use proc_macro2::TokenStream;
use syn::parse::Parser;

/// The cheapest placement that could be true.
pub fn first_choice(survey: &Survey, fault: &Fault) -> Placement {
    let moves_a_place = |edit: &Edit| {
        survey.file_index(&edit.file).is_none_or(|file| {
            survey
                .hazards
                .moves_a_place(file, &survey.files[file], edit)
        })
    };
    if fault.edits.iter().any(moves_a_place) {
        return Placement::Rebuild("it moves code that asks for its line");
    }
    // In a late constant, a call that is not `const` would compile too.
    let may_add_a_call = |edit: &Edit| {
        let Some((file, function)) = home(survey, edit).map(|it| survey.function(it)) else {
            return false;
        };
        let is_evaluated = !function.closures.iter().any(|it| it.encloses(edit.span));
        let is_plain =
            fault.claims.is_none() && adds_no_name(&file.text[edit.span], &edit.replacement);
        function.constant.is_some() && is_evaluated && !is_plain
    };
    if fault.edits.iter().any(may_add_a_call) {
        return Placement::Rebuild("only rustc can tell whether a constant may hold it");
    }
    guard(survey, fault).map_or_else(|| copies(survey, fault), Placement::Guard)
}

pub fn copies(survey: &Survey, fault: &Fault) -> Placement {
    let homed: Option<Vec<(usize, &Edit)>> = fault
        .edits
        .iter()
        .map(|edit| Some((home(survey, edit)?, edit)))
        .collect();
    let copy_all = |homed: Vec<(usize, &Edit)>| {
        let mut functions: Vec<usize> = homed.iter().map(|&(function, _)| function).collect();
        functions.sort_unstable();
        functions.dedup();
        // A copy of a function holds the functions inside it, unpatched.
        let place = |function: usize| {
            (
                survey.functions[function].0,
                survey.functions[function].1.body,
            )
        };
        let nested = functions.windows(2).any(|pair| {
            place(pair[0]).0 == place(pair[1]).0 && place(pair[0]).1.overlaps(place(pair[1]).1)
        });
        let edits_in = |function: usize| {
            homed
                .iter()
                .filter(|(home, _)| *home == function)
                .map(|&(_, edit)| edit)
                .collect::<Vec<_>>()
        };
        functions
            .iter()
            .map(|&function| copy(survey, fault, function, &edits_in(function)).filter(|_| !nested))
            .collect()
    };
    match homed.map(copy_all) {
        Some(Some(copies)) => Placement::Copies(copies),
        Some(None) => Placement::Rebuild("a copy of its function would not do as the patch does"),
        None => Placement::Rebuild("it lies outside the bodies that can hold guards"),
    }
}

fn home(survey: &Survey, edit: &Edit) -> Option<usize> {
    survey.function_around(survey.file_index(&edit.file)?, edit.span)
}

fn copy(survey: &Survey, fault: &Fault, index: usize, edits: &[&Edit]) -> Option<BodyCopy> {
    let (file, function) = survey.function(index);
    let replaces_body = matches!(fault.form, Form::Body { .. });
    let inner_item = function
        .inner_items
        .iter()
        .find(|item| edits.iter().any(|edit| item.encloses(edit.span)));
    let loops = |&item: &Span| words(&file.text[item]).any(|it| it == "while" || it == "loop");
    let lies_in_a_region = || {
        let mut regions = file.regions.iter();
        regions.any(|it| function.body.encloses(it.span) && it.span.holds(edits[0].span.start))
    };
    let knows_its_place =
        (survey.hazards).depends_on_its_place(survey.functions[index].0, function.body);
    let is_unsafe_to_copy = survey.hazards.prevents_copies(file, function)
        // A constant that never ends would take the whole build with it.
        || inner_item.is_some_and(loops)
        || (!replaces_body && knows_its_place)
        // The original would give the replacement its hidden type.
        || (replaces_body && function.returns == Returns::Opaque)
        // Only a build of the patch can tell whether a part of a compiled function is compiled.
        || (fault.compiled == Compiled::Maybe && lies_in_a_region());
    if is_unsafe_to_copy {
        return None;
    }
    let mut body = flatten(
        file.text.as_str(),
        file.edition,
        function.body,
        edits,
        match function.constant {
            // Only its expansions must parse, and rustc tells whose code keeps one from it.
            _ if function.is_in_rules => |_| true,
            Some(_) => |tokens| syn::parse2::<syn::Expr>(tokens).is_ok(),
            None => |tokens| syn::parse2::<syn::Block>(tokens).is_ok(),
        },
    )?;
    // Items of another type are then an error in the copy, and not in what joins it to the original.
    if let Some(items) = function.yields.as_ref().filter(|_| replaces_body) {
        let check = "fn __yields<T, I: Iterator<Item = T>>(it: I) -> I { it }";
        body = body.between(&format!("{{ {check} __yields::<{items}, _>("), ") }");
    }
    let all_edits = edits
        .iter()
        .fold(edits[0].span, |all, edit| all.join(edit.span));
    Some(BodyCopy {
        function: index,
        body,
        probe: (entry(function, fault).or_else(|| probe(function, all_edits)))
            .filter(|_| !replaces_body && inner_item.is_none()),
    })
}

/// The start of the branch that a fault changes as a whole.
fn entry(function: &FunctionSyntax, fault: &Fault) -> Option<Probe> {
    let mut branches = function.branches.iter();
    match fault.form {
        Form::Branch { body } => branches.find(|it| it.body == body)?.probe,
        Form::DropArm { .. } => branches.find(|it| it.span == fault.span)?.probe,
        _ => None,
    }
}

/// The nearest place before `span` that runs whenever it does.
pub(super) fn probe(function: &FunctionSyntax, span: Span) -> Option<Probe> {
    let block = function
        .blocks
        .iter()
        .rfind(|block| block.span.start < span.start && span.end < block.span.end)?;
    if let Some(&branch) = function
        .bare_bodies
        .iter()
        .rfind(|branch| branch.encloses(span) && block.span.encloses(**branch))
    {
        return Some(Probe::Around(branch));
    }
    let statement = block
        .statements
        .iter()
        .find(|statement| statement.span.end > span.start)
        .or(block.statements.last());
    // What is inserted after a statement may never run, but what precedes that statement says enough.
    Some(Probe::Before(
        statement.map_or(block.span.end - 1, |statement| statement.span.start),
    ))
}

fn guard(survey: &Survey, fault: &Fault) -> Option<Guard> {
    let changed = fault
        .edits
        .iter()
        .fold(fault.edits.first()?.span, |all, edit| all.join(edit.span));
    // A named fault is a copy, unless a guard can tell whether its value ever differs.
    let is_watchable = matches!(fault.form, Form::Operator { .. } | Form::Condition { .. });
    let file_index = survey
        .file_index(&fault.file)
        .filter(|_| fault.claims.is_none() || is_watchable)?;
    let index = survey.function_around(file_index, changed)?;
    let (file, function) = survey.function(index);
    let site = Site {
        file,
        function,
        fault,
        changed,
    };
    let (span, shape) = site
        .own_guard()
        .filter(|(span, _)| !site.is_frozen(*span))
        .or_else(|| site.statement_guard())
        .or_else(|| site.fragment_guard())?;
    if let Some(patched) = shape.patched() {
        // Each step of a macro that calls itself would multiply the code.
        let may_recur = function.fragment.is_some()
            && words(&patched.text).any(|it| survey.hazards.is_an_own_macro(it));
        if may_recur || survey.hazards.depends_on_its_place(file_index, span) {
            return None;
        }
    }
    let removed = if matches!(shape, Shape::Statement(_)) {
        span
    } else {
        changed
    };
    let prefers_copy = shape.changes_flow()
        && !matches!(shape, Shape::Logic { .. })
        && site.steers(removed, &shape);
    Some(Guard {
        function: index,
        span,
        shape,
        prefers_copy,
    })
}

struct Site<'a> {
    file: &'a SourceFile,
    function: &'a FunctionSyntax,
    fault: &'a Fault,
    changed: Span,
}

impl Site<'_> {
    fn own_guard(&self) -> Option<(Span, Shape)> {
        let operator = self.fault.span;
        let literal = || {
            self.function
                .literals
                .iter()
                .copied()
                .find(|literal| literal.encloses(self.changed))
        };
        match self.fault.form {
            Form::Literal => self.value_guard(literal()?),
            Form::DropUnary { .. } if literal().is_some() => self.value_guard(literal()?),
            Form::DropUnary { operand } => {
                Some((operator.join(operand), Shape::Unary { operator }))
            }
            Form::Condition { span, value } => Some((span, Shape::Condition(value))),
            Form::DropArm { pattern } => Some((Span::at(pattern.end), Shape::Arm)),
            Form::Operator { left, right, to } => self.operator_guard(left, right, to),
            Form::Branch { body } => self.block_guard(body),
            Form::Try {
                operand,
                is_statement,
            } => {
                let shape = Shape::Try {
                    mark: operator,
                    is_statement,
                };
                Some((operand.join(operator), shape))
            }
            Form::Body { .. } | Form::Other => None,
        }
    }

    fn operator_guard(&self, left: Span, right: Span, to: &str) -> Option<(Span, Shape)> {
        let (operator, span) = (self.fault.span, left.join(right));
        let from = &self.file.text[operator];
        if self.is_pinned(span) {
            return None;
        }
        if let ("&&", "||") | ("||", "&&") = (from, to) {
            return Some((
                span,
                Shape::Logic {
                    operator,
                    is_and: from == "&&",
                },
            ));
        }
        let both = |from, to| Operator::of(from).zip(Operator::of(to));
        let (assigns, (from, to)) = match both(from, to) {
            Some(operators) => (false, operators),
            None => (true, both(from.strip_suffix('=')?, to.strip_suffix('=')?)?),
        };
        // Such a place runs no code worth the name, so it may be evaluated after the value.
        let is_plain = |letter: char| letter.is_alphanumeric() || "_.*".contains(letter);
        if assigns && !self.file.text[left].chars().all(is_plain) {
            return self.value_guard(span);
        }
        let shape = Shape::Operator {
            left,
            operator,
            from,
            to,
            assigns,
        };
        (from.is_comparison() == to.is_comparison()).then_some((span, shape))
    }

    fn value_guard(&self, span: Span) -> Option<(Span, Shape)> {
        Some((
            span,
            Shape::Value(self.patched(span, |tokens| syn::parse2::<syn::Expr>(tokens).is_ok())?),
        ))
    }

    fn block_guard(&self, span: Span) -> Option<(Span, Shape)> {
        let is_sound = |tokens| syn::parse2::<syn::Expr>(tokens).is_ok();
        Some((span, Shape::Block(self.patched(span, is_sound)?)))
    }

    /// A fragment can have no copy, so the smallest value that holds the edit is copied.
    fn fragment_guard(&self) -> Option<(Span, Shape)> {
        let mut values = self.function.values.iter();
        let value = *values.rfind(|it| it.encloses(self.changed))?;
        self.block_guard(value)
            .filter(|_| !self.is_frozen(self.changed))
    }

    /// For an edit within one statement, if the edit is reached whenever the statement is.
    fn statement_guard(&self) -> Option<(Span, Shape)> {
        let Some(Probe::Before(start)) = probe(self.function, self.changed)
            .filter(|_| !matches!(self.fault.form, Form::Body { .. } | Form::Branch { .. }))
        else {
            return None;
        };
        let mut statements = self
            .function
            .blocks
            .iter()
            .flat_map(|block| &block.statements);
        let span = statements
            .find(|statement| {
                statement.span.start == start
                    && statement.is_plain
                    && statement.span.encloses(self.changed)
            })?
            .span;
        let declares_nothing = |tokens: TokenStream| {
            let statements = syn::Block::parse_within.parse2(tokens);
            statements.is_ok_and(|statements| {
                statements.iter().all(|statement| {
                    matches!(statement, syn::Stmt::Expr(_, Some(_)) | syn::Stmt::Macro(_))
                })
            })
        };
        Some((
            span,
            Shape::Statement(self.patched(span, declares_nothing)?),
        ))
    }

    fn patched(&self, span: Span, is_sound: fn(TokenStream) -> bool) -> Option<Flat> {
        let edits: Vec<&Edit> = self.fault.edits.iter().collect();
        span.encloses(self.changed).then(|| {
            flatten(
                self.file.text.as_str(),
                self.file.edition,
                span,
                &edits,
                is_sound,
            )
        })?
    }

    fn is_frozen(&self, span: Span) -> bool {
        self.function
            .frozen
            .iter()
            .any(|frozen| frozen.encloses(span))
    }

    fn is_pinned(&self, span: Span) -> bool {
        self.function
            .pinned
            .iter()
            .any(|&pinned| span.encloses(pinned))
    }

    /// Whether the code that the fault removes may decide a type or a capture elsewhere.
    fn steers(&self, removed: Span, shape: &Shape) -> bool {
        let within = |spans: &[Span]| spans.iter().any(|span| span.encloses(removed));
        let gives_a_value = matches!(shape, Shape::Arm | Shape::Block(_))
            || words(&self.file.text[removed]).any(|word| word == "break" || word == "return");
        let body = &self.file.text[self.function.body];
        let uses = |text: &str, name: &str| words(text).filter(|word| *word == name).count();
        // Any call may be generic in its result.
        let loses_its_last_use = |name: &str| {
            [format!("let {name} ="), format!("let mut {name} =")]
                .iter()
                .any(|start| body.contains(start))
                && uses(body, name) <= uses(&self.file.text[removed], name) + 1
        };
        // What the statements before an exit have moved, the code after it may need.
        let statements = self
            .function
            .blocks
            .iter()
            .flat_map(|it| it.statements.iter().skip(1));
        let first_word = words(&self.file.text[removed]).next().unwrap_or_default();
        let lets_moves_through = ["return", "break", "continue"].contains(&first_word)
            && self.function.fragment.is_none()
            && statements.map(|it| it.span).any(|it| it == removed);
        lets_moves_through
            || within(&self.function.closures)
            || words(&self.file.text[removed])
                .any(|word| self.function.open_locals.contains(word) || loses_its_last_use(word))
            || (gives_a_value
                && (within(&self.function.untyped_values)
                    || self.function.returns != Returns::Named))
    }
}
