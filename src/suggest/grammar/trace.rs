//! What a driver prints of each case. `runtime/driving.rs` is the other side.

use crate::model::Operands;

const RECORD: char = '\u{2}';
const FIELD: char = '\u{3}';
const END: char = '\u{4}';

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// One for each look that it got to.
    pub views: Vec<View>,
    /// The slots that it was asked about, and those with a mark that no earlier case of its cell had.
    pub marks: Vec<(u32, u8)>,
    pub operands: Vec<(u32, Operands)>,
    pub ending: Ending,
    /// It was stopped only by the clock, which takes seconds where a count of steps takes none.
    pub ran_out_of_time: bool,
}

/// A value, in each way in which its type can show it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub type_name: String,
    pub debug: Option<String>,
    /// Its `Display` text, or that of what is in its `Ok` or `Some`.
    pub display: Option<String>,
    /// That of what is in its `Err`.
    pub error: Option<String>,
    pub is_comparable: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Returned,
    Panicked {
        file: String,
        line: u32,
        message: String,
    },
    /// It hung, or took its process with it.
    Fatal,
    /// Too many before it were fatal.
    NotRun,
}

impl Trace {
    pub fn of(ending: Ending) -> Trace {
        Trace {
            ending,
            ..Trace::default()
        }
    }

    /// Those of the cases that came to an end. What the code itself prints lies between the records.
    pub fn read_all(output: &str) -> Vec<Trace> {
        let (mut all, mut trace) = (Vec::new(), Trace::default());
        for record in output.split(RECORD).filter_map(|it| it.split_once(END)) {
            let fields = Vec::from_iter(record.0.split(FIELD));
            let number = |it: &str| it.parse::<u64>().unwrap_or_default();
            match fields[..] {
                ["look", type_name] => trace.views.push(View {
                    type_name: type_name.into(),
                    ..View::default()
                }),
                [view, text] => match (view, trace.views.last_mut()) {
                    ("debug", Some(it)) => it.debug = Some(text.into()),
                    ("display", Some(it)) => it.display = Some(text.into()),
                    ("error", Some(it)) => it.error = Some(text.into()),
                    ("comparable", Some(it)) => it.is_comparable = true,
                    _ => {}
                },
                ["mark", slot, bits] => trace.marks.push((number(slot) as u32, number(bits) as u8)),
                ["note", slot, kind, left, right] => {
                    let operands = Operands(number(kind), number(left), number(right));
                    trace.operands.push((number(slot) as u32, operands));
                }
                ["panic", file, line, message] => {
                    trace.ending = Ending::Panicked {
                        file: file.into(),
                        line: number(line) as u32,
                        message: message.into(),
                    }
                }
                ["end"] => all.push(std::mem::take(&mut trace)),
                _ => {}
            }
        }
        all
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.ending, Ending::Fatal | Ending::NotRun)
    }
}
