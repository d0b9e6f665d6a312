//! From text to an expression, by recursive descent.
//!
//! ```text
//! definition = name "=" sum
//! sum        = product { ("+" | "-") product }
//! product    = signed { ("*" | "/") signed }
//! signed     = "-" signed | atom [ "^" signed ]
//! atom       = number | name | "(" sum ")" | "SUM" "(" sum [ "WHERE" clause ] ")"
//! clause     = name "=" item { "AND" name "=" item }
//! ```

use std::collections::VecDeque;

use super::expr::{Expr, Operator};
use crate::place::Place;
use crate::{Error, Schema};

/// Parsing and evaluating both recurse, and this keeps them within the stack.
const MAX_TOKENS: usize = 200;

/// Parses `Name = expression`.
///
/// implements: K14
pub(super) fn definition(text: &str, schema: &Schema) -> Result<(String, Expr), Error> {
    let tokens = tokenize(text);
    if tokens.len() > MAX_TOKENS {
        return Err(Error::TooLong { limit: MAX_TOKENS });
    }
    let mut parser = Parser { tokens, schema };
    let name = parser.name("a name")?;
    parser.require("=", "`=`")?;
    let expr = parser.sum()?;
    if !parser.tokens.is_empty() {
        return Err(parser.expected("an operator"));
    }
    Ok((name, expr))
}

/// A token is a word, which may be a name or a number, or any other single character.
fn tokenize(text: &str) -> VecDeque<&str> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let mut tokens = VecDeque::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c| !in_word(c)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push_back(token);
        rest = after.trim_start();
    }
    tokens
}

struct Parser<'a> {
    tokens: VecDeque<&'a str>,
    schema: &'a Schema,
}

impl Parser<'_> {
    /// implements: K8
    fn sum(&mut self) -> Result<Expr, Error> {
        let operators = [("+", Operator::Add), ("-", Operator::Subtract)];
        self.chain(operators, Self::product)
    }

    fn product(&mut self) -> Result<Expr, Error> {
        let operators = [("*", Operator::Multiply), ("/", Operator::Divide)];
        self.chain(operators, Self::signed)
    }

    /// Operands joined by operators of equal precedence, grouped from the left.
    fn chain(
        &mut self,
        operators: [(&str, Operator); 2],
        operand: fn(&mut Self) -> Result<Expr, Error>,
    ) -> Result<Expr, Error> {
        let mut left = operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.take(token)) {
            left = Expr::Binary(Box::new(left), operator, Box::new(operand(self)?));
        }
        Ok(left)
    }

    /// implements: K8
    fn signed(&mut self) -> Result<Expr, Error> {
        if self.take("-") {
            return Ok(Expr::Negate(Box::new(self.signed()?)));
        }
        let base = self.atom()?;
        if !self.take("^") {
            return Ok(base);
        }
        let exponent = Box::new(self.signed()?);
        Ok(Expr::Binary(Box::new(base), Operator::Power, exponent))
    }

    fn atom(&mut self) -> Result<Expr, Error> {
        let inner = if self.take("(") {
            self.sum()?
        } else if self.take("SUM") {
            self.require("(", "`(`")?;
            Expr::Sum(Box::new(self.sum()?), self.clause()?)
        } else {
            return self.word();
        };
        self.require(")", "`)`")?;
        Ok(inner)
    }

    /// Names come first, because Rust would read `inf` and `NaN` as numbers.
    fn word(&mut self) -> Result<Expr, Error> {
        self.name("a value").map(Expr::Name).or_else(|error| {
            let number = self.tokens.pop_front().and_then(|token| token.parse().ok());
            number.map(Expr::Number).ok_or(error)
        })
    }

    fn clause(&mut self) -> Result<Place, Error> {
        let mut names = Vec::new();
        let mut keyword = "WHERE";
        while self.take(keyword) {
            let category = self.name("a category")?;
            self.require("=", "`=`")?;
            let item = self.tokens.pop_front();
            let item = item.ok_or_else(|| self.expected("an item"))?;
            self.schema.require_in(&category, item)?;
            names.push(item.to_owned());
            keyword = "AND";
        }
        self.schema.place(&names)
    }

    fn name(&mut self, what: &'static str) -> Result<String, Error> {
        let name = self.tokens.pop_front_if(|token| {
            token.starts_with(char::is_alphabetic) && !["SUM", "WHERE", "AND"].contains(token)
        });
        name.map(str::to_owned).ok_or_else(|| self.expected(what))
    }

    fn require(&mut self, token: &str, what: &'static str) -> Result<(), Error> {
        if !self.take(token) {
            return Err(self.expected(what));
        }
        Ok(())
    }

    /// Moves past `token` if it is next.
    fn take(&mut self, token: &str) -> bool {
        self.tokens.pop_front_if(|next| *next == token).is_some()
    }

    fn expected(&self, expected: &'static str) -> Error {
        let found = self.tokens.front().map(|&token| token.to_owned());
        Error::Syntax { expected, found }
    }
}
