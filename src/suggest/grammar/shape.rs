//! The grammar itself, and how it is cut down to what rustc accepts.

use super::value::{Sort, Value};
use crate::model::Span;

#[derive(Clone, Debug)]
pub struct Shape {
    /// The driver asks for its choices under this number.
    pub id: u32,
    pub kind: Kind,
    pub parts: Vec<Shape>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Leaf(Leaf),
    /// The texts before, between and after its parts.
    Code(Vec<String>),
    /// Any one of its parts. The first is the usual one.
    OneOf,
    /// Its one part, any number of times.
    List(Listing),
    /// A statement that shows the value of its one part.
    Look(Look),
}

#[derive(Clone, Debug)]
pub struct Leaf {
    pub sort: Sort,
    /// A literal that gives it its type in the driver.
    pub sample: String,
    /// What the user's tests have in its place, the first being `sample`. Empty for a direct call.
    pub written: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Slice,
    Vec,
    Statements,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    /// Evaluating it may change something, so a test keeps it even if it asserts something else.
    pub acts: bool,
    /// What an assertion on it replaces in the user's own test.
    pub anchor: Option<Span>,
}

#[derive(PartialEq)]
enum Pruned {
    NotHere,
    Mended,
    Broken,
}

impl Shape {
    pub fn new(kind: Kind, parts: Vec<Shape>) -> Shape {
        Shape { id: 0, kind, parts }
    }

    pub fn text(text: impl Into<String>) -> Shape {
        Shape::new(Kind::Code(vec![text.into()]), Vec::new())
    }

    pub fn leaf(sort: Sort, sample: impl Into<String>) -> Shape {
        let (sample, written) = (sample.into(), Vec::new());
        Shape::new(
            Kind::Leaf(Leaf {
                sort,
                sample,
                written,
            }),
            Vec::new(),
        )
    }

    /// `None` if there is nothing to choose from.
    pub fn one_of(mut parts: Vec<Shape>) -> Option<Shape> {
        match parts.len() {
            0 | 1 => parts.pop(),
            _ => Some(Shape::new(Kind::OneOf, parts)),
        }
    }

    pub fn joined(open: &str, parts: Vec<Shape>, between: &str, close: &str) -> Shape {
        if parts.is_empty() {
            return Shape::text(format!("{open}{close}"));
        }
        let between = std::iter::repeat_n(between, parts.len() - 1);
        let texts = [open].into_iter().chain(between).chain([close]);
        Shape::new(Kind::Code(texts.map(str::to_owned).collect()), parts)
    }

    pub fn all(parts: Vec<Shape>) -> Shape {
        Shape::joined("", parts, "", "")
    }

    pub fn within(self, open: &str, close: &str) -> Shape {
        Shape::joined(open, vec![self], "", close)
    }

    pub fn list(self, listing: Listing) -> Shape {
        Shape::new(Kind::List(listing), vec![self])
    }

    pub fn looked_at(self, acts: bool) -> Shape {
        Shape::new(Kind::Look(Look { acts, anchor: None }), vec![self])
    }

    pub fn optional(self) -> Shape {
        Shape::new(Kind::OneOf, vec![self, Shape::text("")])
    }

    /// Itself first, then all that is in it.
    pub fn each(&self) -> Box<dyn Iterator<Item = &Shape> + '_> {
        Box::new(std::iter::once(self).chain(self.parts.iter().flat_map(Shape::each)))
    }

    pub fn each_mut(&mut self, visit: &mut impl FnMut(&mut Shape)) {
        visit(self);
        self.parts.iter_mut().for_each(|it| it.each_mut(visit));
    }

    pub fn number(&mut self) {
        let mut ids = 1..;
        self.each_mut(&mut |it| it.id = ids.next().unwrap_or_default());
    }

    pub fn shows_anything(&self) -> bool {
        self.each().any(|it| matches!(it.kind, Kind::Look(_)))
    }

    /// Gives up as little as it can around a part that rustc rejects. Tells whether anything is left.
    pub fn prune(&mut self, id: u32) -> bool {
        self.pruned(id) != Pruned::Broken
    }

    fn pruned(&mut self, id: u32) -> Pruned {
        let mut results = self.parts.iter_mut().map(|it| it.pruned(id)).enumerate();
        let broken = match results.find(|it| it.1 != Pruned::NotHere) {
            Some((_, Pruned::Mended)) => return Pruned::Mended,
            Some((part, _)) => Some(part),
            None if self.id == id => None,
            None => return Pruned::NotHere,
        };
        match (&self.kind, broken) {
            (Kind::OneOf, Some(part)) if self.parts.len() > 1 => drop(self.parts.remove(part)),
            (Kind::List(Listing::Statements) | Kind::Look(Look { acts: false, .. }), _) => {
                *self = Shape::text("")
            }
            (Kind::Look(_), None) => *self = self.parts.remove(0).within("", ";\n"),
            // A literal may have to be a constant, and rustc often points at what is around it.
            (_, None) => {
                return if self.fix_written_literals() {
                    Pruned::Mended
                } else {
                    Pruned::Broken
                };
            }
            (_, Some(_)) => return Pruned::Broken,
        }
        Pruned::Mended
    }

    fn fix_written_literals(&mut self) -> bool {
        match &self.kind {
            Kind::Leaf(leaf) if !leaf.written.is_empty() => {
                *self = Shape::text(&leaf.sample);
                true
            }
            Kind::Code(_) => {
                let leaves = self.parts.iter_mut().filter(|it| it.parts.is_empty());
                leaves
                    .map(Shape::fix_written_literals)
                    .filter(|&it| it)
                    .count()
                    > 0
            }
            _ => false,
        }
    }
}
