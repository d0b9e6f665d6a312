//! The code that can run every case of a grammar.

use super::shape::{Kind, Listing, Shape};
use super::value::Sort;
use crate::model::Span;
use std::fmt::Write;

/// What drivers call. It goes at the end of their crate's root.
pub const SUPPORT: &str = concat!(
    "\n#[cfg(test)] pub(crate) mod __suggest {\n",
    include_str!("../../runtime/driving.rs"),
    "}\n"
);

const VIEWS: &str = ") { __v => { __s::look(__v); let __w = &&&__s::Viewed(__v); \
                     __w.__debug(); __w.__display(); __w.__error(); __w.__comparable() } };\n";

#[derive(Default)]
pub struct Driver {
    pub text: String,
    /// Where each shape stands, inner ones first.
    places: Vec<(Span, u32)>,
}

impl Driver {
    /// `head` is a test's attributes and its signature up to the name. An `async` driver runs one case in a process.
    pub fn new(head: &str, name: &str, result: &str, is_async: bool, shape: &Shape) -> Driver {
        let (outer, open, close) = match is_async {
            true => (result, "let __case = __s::begin(0);".to_owned(), ""),
            false => ("", format!("__s::run(|| {result} {{"), "});"),
        };
        let imports = "use crate::__suggest::{self as __s, views::*};";
        let mut driver = Driver {
            text: format!("\n{head}{name}() {outer} {{ {imports} {open}\n"),
            places: Vec::new(),
        };
        driver.write(shape);
        driver.text += &format!("\n{close} }}\n");
        driver
    }

    /// The id of the innermost shape around an offset.
    pub fn shape_at(&self, offset: usize) -> Option<u32> {
        let mut places = self.places.iter();
        places.find(|it| it.0.holds(offset)).map(|it| it.1)
    }

    fn write(&mut self, shape: &Shape) {
        let (start, id) = (self.text.len(), shape.id);
        let mut around = |open: String, close: &str| {
            self.text += &open;
            self.write(&shape.parts[0]);
            self.text += close;
        };
        match &shape.kind {
            Kind::List(Listing::Statements) => {
                around(format!("for _ in 0..__s::pick({id}) {{ "), " }\n")
            }
            Kind::List(Listing::Vec) => around(format!("__s::list({id}, || "), ")"),
            Kind::List(Listing::Slice) => around(format!("(&*__s::list({id}, || "), ").leak())"),
            Kind::Look(_) => around("match &(".into(), VIEWS),
            Kind::Leaf(leaf) if leaf.sort == Sort::Json => {
                let _ = write!(
                    self.text,
                    "__s::hole({id}, \"\").parse::<serde_json::Value>().unwrap()"
                );
            }
            Kind::Leaf(leaf) => _ = write!(self.text, "__s::hole({id}, {})", leaf.sample),
            Kind::Code(texts) => {
                self.text += &texts[0];
                for (part, after) in shape.parts.iter().zip(&texts[1..]) {
                    self.write(part);
                    self.text += after;
                }
            }
            Kind::OneOf => {
                let _ = write!(self.text, "match __s::pick({id}) {{");
                for (number, part) in shape.parts.iter().enumerate() {
                    let _ = match number + 1 == shape.parts.len() {
                        true => write!(self.text, " _ => {{ "),
                        false => write!(self.text, " {number} => {{ "),
                    };
                    self.write(part);
                    self.text += " }";
                }
                self.text += " }";
            }
        }
        self.places.push((Span::new(start, self.text.len()), id));
    }
}
