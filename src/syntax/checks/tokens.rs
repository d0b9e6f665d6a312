//! Finds checks among a macro's tokens, and goes back to parsed code wherever it can.

use super::walk::{CheckWalk, unwrap_arity};
use crate::model::{CallForm, CheckKind, Frame, MacroCall, Runs};
use crate::syntax::token_trees::{is_group, is_punct, is_word, with_metavariables_named};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::visit::Visit;

impl CheckWalk {
    /// The rules of a `macro_rules!`. Only what follows each `=>` is code.
    pub fn rules(&mut self, rules: TokenStream) {
        let rules: Vec<TokenTree> = rules.into_iter().collect();
        for pair in rules.windows(2) {
            if let [arrow, TokenTree::Group(body)] = pair
                && is_punct(arrow, '>')
            {
                let body = with_metavariables_named(body.stream(), |_| "metavariable".into());
                self.inside(Runs::InTest, false, |walk| walk.block(body));
            }
        }
    }

    /// Arguments that are expressions, apart from the odd pattern or inline snapshot.
    pub fn arguments(&mut self, tokens: TokenStream) {
        let Ok((expressions, rest)) = split_arguments.parse2(tokens.clone()) else {
            return self.tokens(tokens);
        };
        expressions
            .iter()
            .for_each(|expression| self.visit_expr(expression));
        self.tokens(rest);
    }

    /// Tokens of unknown grammar.
    pub fn tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.group(&tokens[..at], group),
                _ if is_punct(token, '?') && ends_in_operand(&tokens[..at]) => {
                    self.record_opaque(CheckKind::Try, self.span(&token.span()));
                }
                _ => {}
            }
        }
    }

    fn block(&mut self, tokens: TokenStream) {
        match syn::Block::parse_within.parse2(tokens.clone()) {
            Ok(statements) => statements
                .iter()
                .for_each(|statement| self.visit_stmt(statement)),
            Err(_) => self.tokens(tokens),
        }
    }

    /// A group is told by the tokens before it.
    fn group(&mut self, before: &[TokenTree], group: &Group) {
        let first = group.stream().into_iter().next();
        match (before, group.delimiter()) {
            ([.., keyword, bang, _], _)
                if is_word(keyword, &["macro_rules"]) && is_punct(bang, '!') =>
            {
                self.rules(group.stream())
            }
            ([path @ .., bang], _)
                if is_punct(bang, '!') && matches!(path.last(), Some(TokenTree::Ident(_))) =>
            {
                let call = self.call_in_tokens(path, group);
                self.calls.push((call, group.stream()));
            }
            ([.., hash], Delimiter::Bracket) if is_punct(hash, '#') => {
                if first.is_some_and(|name| is_word(&name, &["should_panic"])) {
                    let span = self.span(&hash.span()).join(self.span(&group.span()));
                    self.record_opaque(CheckKind::ShouldPanic, span);
                }
            }
            ([.., dot, TokenTree::Ident(method)], Delimiter::Parenthesis)
                if is_punct(dot, '.')
                    && unwrap_arity(method) == Some(usize::from(first.is_some())) =>
            {
                let span = self.span(method).join(self.span(&group.span()));
                self.record_opaque(CheckKind::Unwrap, span);
                self.tokens(group.stream());
            }
            (_, Delimiter::Brace) => {
                let frame = frame_of_function(before).unwrap_or(self.frame);
                self.inside(frame.runs, frame.returns_option, |walk| {
                    walk.block(group.stream())
                });
            }
            _ => self.tokens(group.stream()),
        }
    }

    /// `before` ends with the macro's name.
    fn call_in_tokens(&self, before: &[TokenTree], group: &Group) -> MacroCall {
        let (mut rest, mut segments) = (before, Vec::new());
        while let [front @ .., TokenTree::Ident(segment)] = rest
            && (segments.is_empty() || segment != "return")
        {
            segments.insert(0, segment.to_string());
            rest = front;
            match rest {
                [front @ .., one, two] if is_punct(one, ':') && is_punct(two, ':') => rest = front,
                _ => break,
            }
        }
        let [first, last] = [rest.len(), before.len() - 1].map(|at| self.span(&before[at].span()));
        let brackets = self.span(&group.span());
        MacroCall {
            segments,
            path: first.join(last),
            input: brackets.inside(),
            form: CallForm::Code,
            frame: self.frame,
        }
    }
}

/// The arguments that parse as expressions, and the tokens of the others.
fn split_arguments(input: ParseStream) -> syn::Result<(Vec<syn::Expr>, TokenStream)> {
    let is_at_end = |input: ParseStream| {
        input.is_empty() || input.peek(syn::Token![,]) || input.peek(syn::Token![;])
    };
    let (mut expressions, mut rest) = (Vec::new(), TokenStream::new());
    while !input.is_empty() {
        let ahead = input.fork();
        if let Ok(expression) = ahead.parse()
            && is_at_end(&ahead)
        {
            expressions.push(expression);
            input.advance_to(&ahead);
        }
        while !is_at_end(input) {
            rest.extend([input.parse::<TokenTree>()?]);
        }
        rest.extend(input.parse::<Option<TokenTree>>()?);
    }
    Ok((expressions, rest))
}

/// The frame of a block, if the tokens before it end in a function's signature.
fn frame_of_function(before: &[TokenTree]) -> Option<Frame> {
    let ends_item = |token: &TokenTree| is_punct(token, ';') || is_group(token, Delimiter::Brace);
    let head = before.rsplit(ends_item).next()?;
    let keyword = head.iter().position(|token| is_word(token, &["fn"]))?;
    let is_const = head[..keyword]
        .iter()
        .any(|token| is_word(token, &["const"]));
    let arrow = head
        .windows(2)
        .rposition(|pair| is_punct(&pair[0], '-') && is_punct(&pair[1], '>'));
    let mut output = arrow
        .map_or(&[][..], |at| &head[at..])
        .iter()
        .take_while(|token| !is_punct(token, '<'));
    Some(Frame {
        runs: if is_const {
            Runs::Anywhere
        } else {
            Runs::InTest
        },
        returns_option: output.any(|token| is_word(token, &["Option"])),
    })
}

/// Tells the `?` operator from those of `$(..)?` and `T: ?Sized`.
fn ends_in_operand(before: &[TokenTree]) -> bool {
    match before {
        [.., dollar, TokenTree::Group(_)] if is_punct(dollar, '$') => false,
        [.., TokenTree::Punct(mark)] => mark.as_char() == '?',
        _ => !before.is_empty(),
    }
}
