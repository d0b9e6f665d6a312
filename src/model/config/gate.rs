//! The `[gate]` table of `mutants.toml`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

/// What must hold for a run to pass. By default: no survivor, and every rule enforced.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GateConfig {
    /// The percentage of generated faults that must be caught, in place of "no survivors".
    #[schemars(with = "Option<f64>")]
    pub min_score: Option<Percentage>,
    /// The percentage of generated faults that a test's own check must catch.
    #[schemars(with = "Option<f64>")]
    pub min_assertion_score: Option<Percentage>,
    /// The day from which checks count in the exit code. It does not delay the `named` check.
    #[schemars(with = "Option<String>")]
    pub binds: Option<Day>,
    /// More checks, or other settings for the default ones.
    #[schemars(with = "Vec<WrittenCheck>")]
    pub check: Vec<GateCheck>,
}

/// A `[[gate.check]]` whose keys suit its kind.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenCheck")]
pub struct GateCheck {
    pub kind: GateCheckKind,
    /// Present for the two scores, and for nothing else.
    pub min: Option<f64>,
    pub families: Option<Vec<String>>,
    pub binds: Option<Date>,
    pub off: bool,
}

/// One more check, or other settings for a default one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "GateCheck")]
struct WrittenCheck {
    /// What must hold.
    kind: GateCheckKind,
    /// The floor of `score` or `assertion-score`, as a percentage.
    #[schemars(with = "Option<f64>")]
    min: Option<Percentage>,
    /// The families that `survivors`, `score` or `assertion-score` looks at. Default: all generated ones.
    families: Option<Vec<String>>,
    /// Until this day the check reports outside the exit code.
    #[schemars(with = "Option<String>")]
    binds: Option<Day>,
    /// Turns off a check that is on by default.
    #[serde(default)]
    off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GateCheckKind {
    /// Every named fault is caught, and meets its expectations.
    Named,
    /// No generated fault survives, unless it is accepted.
    Survivors,
    /// A floor on the share of generated faults that are caught.
    Score,
    /// A floor on the share of generated faults that a test's own check catches.
    AssertionScore,
    /// Every rule is enforced.
    Rules,
    /// Every test that says it covers a rule kills one of that rule's faults.
    Overclaims,
    /// Every tag names a rule that exists.
    Tags,
}

impl TryFrom<WrittenCheck> for GateCheck {
    type Error = &'static str;

    fn try_from(written: WrittenCheck) -> Result<GateCheck, &'static str> {
        use GateCheckKind::{AssertionScore, Named, Score, Survivors};
        let is_floor = matches!(written.kind, Score | AssertionScore);
        if is_floor && written.min.is_none() {
            return Err("this check needs a floor, such as `min = 90`");
        }
        if !is_floor && written.min.is_some() {
            return Err("only `score` and `assertion-score` take `min`");
        }
        if written.off && written.kind == Named {
            return Err("named faults are always strict; mend or remove the fault instead");
        }
        if written.off && (is_floor || written.families.is_some() || written.binds.is_some()) {
            return Err("`off` goes with `kind` alone; to narrow a check, list its `families`");
        }
        if let Some(families) = &written.families {
            if !is_floor && written.kind != Survivors {
                return Err("only `survivors`, `score` and `assertion-score` take `families`");
            }
            if families.is_empty() {
                return Err("`families` is empty; leave it out to check every family");
            }
            if families.iter().any(|family| family == crate::model::NAMED) {
                return Err("named faults have their own check; remove `named` from `families`");
            }
        }
        Ok(GateCheck {
            kind: written.kind,
            min: written.min.map(|min| min.0),
            families: written.families,
            binds: written.binds.map(|day| day.0),
            off: written.off,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percentage(pub f64);

impl TryFrom<f64> for Percentage {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Percentage, &'static str> {
        // Read as a percentage, the 0.9 that was meant as nine tenths would let anything pass.
        if value == 0.0 || (value > 1.0 && value <= 100.0) {
            return Ok(Percentage(value));
        }
        Err("a floor is a percentage, 0 or above 1 and at most 100: write 90 for nine in ten")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Day(pub Date);

impl TryFrom<toml::Value> for Day {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Day, &'static str> {
        let written = match value {
            toml::Value::Datetime(day) if day.time.is_none() => Some(day.to_string()),
            // JSON Schema has no dates, so editors suggest a string.
            toml::Value::String(day) => Some(day),
            _ => None,
        };
        let day = written.and_then(|day| day.parse().ok());
        day.map(Day).ok_or("expected a day, such as 2027-03-01")
    }
}
