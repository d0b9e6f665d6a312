//! One test of a grammar: what the driver is told, and how it reads as source.

use super::shape::{Kind, Listing, Look, Shape};
use super::value::Value;
use std::fmt::Write;

#[derive(Clone)]
pub struct Case<'a> {
    pub shape: &'a Shape,
    /// That of a leaf.
    pub value: Option<Value>,
    /// For a choice, the one part that was chosen.
    pub parts: Vec<Case<'a>>,
}

/// A case up to one of its looks.
pub struct Moment {
    /// The statements before it.
    pub setup: String,
    /// The expression that is looked at.
    pub subject: String,
    pub look: Look,
}

impl<'a> Case<'a> {
    /// The case that the user's tests have as their `number`th, or else the simplest.
    pub fn usual(shape: &'a Shape, number: usize) -> Case<'a> {
        let parts = match shape.kind {
            Kind::OneOf => &shape.parts[..1],
            Kind::List(_) => &[],
            _ => &shape.parts[..],
        };
        let value = match &shape.kind {
            Kind::Leaf(leaf) => Some(
                leaf.written
                    .get(number)
                    .cloned()
                    .unwrap_or(leaf.sort.simplest()),
            ),
            _ => None,
        };
        let parts = parts.iter().map(|it| Case::usual(it, number)).collect();
        Case {
            shape,
            value,
            parts,
        }
    }

    /// Itself first, then all that is in it.
    pub fn nodes(&self) -> Vec<&Case<'a>> {
        let (mut all, mut open) = (Vec::new(), vec![self]);
        while let Some(node) = open.pop() {
            all.push(node);
            open.extend(node.parts.iter().rev());
        }
        all
    }

    /// With another in the place of one of its `nodes`.
    pub fn with(&self, place: usize, new: Case<'a>) -> Case<'a> {
        let mut changed = self.clone();
        let mut open = vec![&mut changed];
        for _ in 0..place {
            let parts = open
                .pop()
                .into_iter()
                .flat_map(|it| it.parts.iter_mut().rev());
            open.extend(parts);
        }
        if let Some(node) = open.pop() {
            *node = new;
        }
        changed
    }

    /// One line for the driver.
    pub fn encode(&self) -> String {
        let mut line = String::new();
        for Case {
            shape,
            value,
            parts,
        } in self.nodes()
        {
            let number = match shape.kind {
                Kind::OneOf => shape.parts.iter().position(|it| it.id == parts[0].shape.id),
                Kind::List(_) => Some(parts.len()),
                _ => None,
            };
            let number = number.map(|it| Value::Integer(it as i128));
            if let Some(value) = value.as_ref().or(number.as_ref()) {
                let _ = write!(line, " {}:", shape.id);
                value.encode(&mut line);
            }
        }
        line
    }

    /// The looks are counted in the order in which they run.
    pub fn moment(&self, look: usize) -> Option<Moment> {
        let mut setup = String::new();
        let (look, subject) = self.write(&mut setup, &mut Some(look))?;
        Some(Moment {
            setup,
            subject,
            look,
        })
    }

    pub fn source(&self) -> String {
        let mut source = String::new();
        self.write(&mut source, &mut None);
        source
    }

    /// Stops at a look once `looks_left` others have gone by, and gives it with its subject.
    fn write(&self, text: &mut String, looks_left: &mut Option<usize>) -> Option<(Look, String)> {
        let items = || Vec::from_iter(self.parts.iter().map(Case::source)).join(", ");
        match (&self.shape.kind, &self.value) {
            (Kind::Leaf(leaf), Some(value)) if leaf.written.first() == Some(value) => {
                *text += &leaf.sample
            }
            (Kind::Leaf(leaf), Some(value)) => {
                let like = leaf.written.first().map_or("", |_| &leaf.sample);
                *text += &leaf.sort.spell(value, like);
            }
            (Kind::Code(texts), _) => {
                *text += &texts[0];
                for (part, after) in self.parts.iter().zip(&texts[1..]) {
                    if let Some(found) = part.write(text, looks_left) {
                        return Some(found);
                    }
                    *text += after;
                }
            }
            (Kind::List(Listing::Slice), _) => *text += &format!("&[{}]", items()),
            (Kind::List(Listing::Vec), _) => *text += &format!("vec![{}]", items()),
            (&Kind::Look(look), _) => {
                if *looks_left == Some(0) {
                    return Some((look, items()));
                }
                *looks_left = looks_left.map(|it| it - 1);
                if look.acts {
                    *text += &format!("{};\n", items());
                }
            }
            _ => return self.parts.iter().find_map(|it| it.write(text, looks_left)),
        }
        None
    }
}
