//! The self-check's two faults. Their guard is written as that of any other operator is.

use super::guards::{Site, Writer};
use super::operator::Operator;
use super::placement::{Guard, Shape};
use crate::model::{FunctionSyntax, Span, Text};

const CODE: &str = "1u8 - 1u8";
/// The first gives another value than the code, and the second the same.
const FAULTS: [&str; 2] = ["+", "%"];

/// It ends the process if the first fault is on, and else does nothing.
pub fn statement(edition: u16, [first, _]: [u32; 2]) -> String {
    let operator = |symbol| Operator::of(symbol).expect("a known operator");
    let guards = FAULTS.map(|symbol| Guard {
        function: 0,
        span: Span::new(0, CODE.len()),
        shape: Shape::Operator {
            left: Span::new(0, 3),
            operator: Span::new(4, 5),
            from: operator("-"),
            to: operator(symbol),
            assigns: false,
        },
        prefers_copy: false,
    });
    let site = Site {
        first,
        faults: guards.iter().map(|guard| Some((0, guard))).collect(),
        witness: None,
    };
    let text = Text::new(CODE);
    let mut writer = Writer::new(&text, edition);
    writer.site(&site, &FunctionSyntax::default());
    let guarded = writer.splices.apply(CODE).text;
    format!(
        "if {} != 0 {{ {}::trip() }} ",
        guarded.as_str(),
        writer.runtime
    )
}
