//! The table that most tests start from, and shorthand for editing and reading it.

pub mod harness;
pub mod random;
pub mod rivals;

use target_crate::{Aggregation, Backend, Eager, Edit, Incremental, Key, Schema, Value};

pub const AGGREGATIONS: [Aggregation; 5] = [
    Aggregation::Sum,
    Aggregation::Avg,
    Aggregation::Min,
    Aggregation::Max,
    Aggregation::Count,
];

/// Three regions in two overlapping groups, two products and two measures.
pub fn schema() -> Schema {
    Schema::default()
        .category("Region", &["East", "West", "North"])
        .and_then(|schema| schema.category("Product", &["Pen", "Ink"]))
        .and_then(|schema| schema.group("Region", "Coast", &["East", "West"]))
        .and_then(|schema| schema.group("Region", "Hills", &["West", "North"]))
        .and_then(|schema| schema.measure("Revenue"))
        .and_then(|schema| schema.measure("Cost"))
        .expect("the schema is sound")
}

/// Each backend in turn, after these edits. A failing test's output says which one it was on.
pub fn both(edits: &[Edit]) -> impl Iterator<Item = Box<dyn Backend>> + use<> {
    let schema = schema();
    let tables: [(&str, Box<dyn Backend>); 2] = [
        ("Eager", Box::new(Eager::new(schema.clone()))),
        ("Incremental", Box::new(Incremental::new(schema))),
    ];
    let edits = edits.to_vec();
    tables.into_iter().map(move |(name, mut table)| {
        println!("on {name}");
        table.edit(&edits);
        table
    })
}

/// Requests that a test expects to be accepted.
pub trait Shorthand: Backend {
    fn edit(&mut self, edits: &[Edit]) {
        for edit in edits {
            assert_eq!(self.apply(edit), Ok(()), "{edit:?}");
        }
    }

    /// A read as text, so that no check leans on the equality that is itself under test.
    fn get(&mut self, words: &str) -> String {
        let value = self.read(&key(words)).expect("the key is sound");
        value.map_or("absent".to_owned(), |value| value.to_string())
    }

    fn occupied(&self, words: &str) -> usize {
        self.occupancy(&key(words)).expect("the key is sound")
    }

    /// What `words` reads under Sum, Avg, Min, Max and Count.
    fn folds(&mut self, words: &str) -> [String; 5] {
        let measure = key(words).measure;
        AGGREGATIONS.map(|aggregation| {
            self.edit(&[aggregate(&measure, aggregation)]);
            self.get(words)
        })
    }

    /// What an expression comes to, with no category narrowed.
    fn compute(&mut self, expression: &str) -> String {
        self.edit(&[define(&format!("Result = {expression}"))]);
        self.get("Result")
    }
}

impl<B: Backend + ?Sized> Shorthand for B {}

/// A measure followed by items: `"Revenue East Pen"`.
pub fn key(words: &str) -> Key {
    let words: Vec<_> = words.split(' ').collect();
    Key::new(words[0], &words[1..])
}

pub fn set(words: &str, value: impl Into<Value>) -> Edit {
    Edit::Set(key(words), value.into())
}

pub fn clear(words: &str) -> Edit {
    Edit::Clear(key(words))
}

pub fn define(text: &str) -> Edit {
    Edit::Define(text.to_owned())
}

pub fn undefine(name: &str) -> Edit {
    Edit::Undefine(name.to_owned())
}

pub fn aggregate(measure: &str, aggregation: Aggregation) -> Edit {
    Edit::Aggregate(measure.to_owned(), aggregation)
}

pub fn hide(item: &str) -> Edit {
    Edit::Hide(item.to_owned())
}

pub fn show(item: &str) -> Edit {
    Edit::Show(item.to_owned())
}

/// Stores up to three values as the revenue from pens in East, West and North.
pub fn pens<V: Clone + Into<Value>>(values: &[V]) -> Vec<Edit> {
    let keys = ["Revenue East Pen", "Revenue West Pen", "Revenue North Pen"];
    let cells = values.iter().enumerate();
    cells
        .map(|(i, value)| set(keys[i], value.clone()))
        .collect()
}

/// Revenue whose every subset has its own total, and two costs.
pub fn sales() -> Vec<Edit> {
    vec![
        set("Revenue East Pen", 1.0),
        set("Revenue East Ink", 2.0),
        set("Revenue West Pen", 4.0),
        set("Revenue North Pen", 8.0),
        set("Cost East Pen", 0.5),
        set("Cost West Pen", 3.0),
    ]
}

/// A NaN that is not `f64::NAN`: it has its sign bit set, and a payload.
pub fn odd_nan() -> f64 {
    f64::from_bits(0xfff8_0000_0000_beef)
}
