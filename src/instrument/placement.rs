//! The ways in which a fault can be compiled in.

use super::flatten::Flat;
use super::operator::Operator;
use crate::model::{Probe, Span};

#[derive(Clone, Debug)]
pub enum Placement {
    Guard(Guard),
    /// One for each function that the fault edits. A copy is typed and borrowed exactly as the patch is.
    Copies(Vec<BodyCopy>),
    /// With the reason.
    Rebuild(&'static str),
    /// With the compiler's complaint, which the plain patch would get too.
    Rejected(String),
    /// The constant that it edits keeps its value.
    Unchanged,
}

impl Placement {
    pub fn is_switched(&self) -> bool {
        matches!(self, Placement::Guard(_) | Placement::Copies(_))
    }

    pub fn guard(&self) -> Option<&Guard> {
        match self {
            Placement::Guard(guard) => Some(guard),
            _ => None,
        }
    }

    pub fn is_rebuild(&self) -> bool {
        matches!(self, Placement::Rebuild(_))
    }
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub function: usize,
    /// The code that it wraps.
    pub span: Span,
    pub shape: Shape,
    /// The original may steer inference or captures here, so a copy is the surer choice.
    pub prefers_copy: bool,
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// The wrapped code, or this in its place.
    Statement(Flat),
    Value(Flat),
    /// As a value, in braces.
    Block(Flat),
    Condition(bool),
    /// The arm's pattern fails.
    Arm,
    Operator {
        left: Span,
        operator: Span,
        from: Operator,
        to: Operator,
        assigns: bool,
    },
    Logic {
        operator: Span,
        is_and: bool,
    },
    Unary {
        operator: Span,
    },
    Try {
        mark: Span,
        is_statement: bool,
    },
}

#[derive(Clone, Debug)]
pub struct BodyCopy {
    pub function: usize,
    pub body: Flat,
    /// Tells whether a test gets as far as the edit. With none, entering the function is that.
    pub probe: Option<Probe>,
}

impl Shape {
    /// Guards of one rank and span share a site; of two ranks on one span the lower is outside.
    pub fn rank(&self) -> u8 {
        match self {
            Shape::Block(_) => 2,
            Shape::Statement(_) => 4,
            Shape::Arm => 5,
            Shape::Condition(_) => 6,
            Shape::Value(_) => 8,
            Shape::Operator { .. }
            | Shape::Logic { .. }
            | Shape::Unary { .. }
            | Shape::Try { .. } => 9,
        }
    }

    /// Whether it changes which code runs, and so what is moved or initialised.
    pub fn changes_flow(&self) -> bool {
        matches!(
            self,
            Shape::Statement(_)
                | Shape::Block(_)
                | Shape::Arm
                | Shape::Condition(_)
                | Shape::Logic { .. }
        )
    }

    /// Whether a run in which it saw no other value is just what a run with its fault would be.
    pub fn proves_sameness(&self) -> bool {
        matches!(self, Shape::Operator { .. } | Shape::Try { .. })
    }

    /// The code that it holds beside the original.
    pub fn patched(&self) -> Option<&Flat> {
        match self {
            Shape::Statement(code) | Shape::Value(code) | Shape::Block(code) => Some(code),
            _ => None,
        }
    }
}
