//! Which checks apply: those that the config asks for, and the defaults that it leaves alone.

use crate::evidence::{Evidence, FaultEntry};
use crate::model::config::{GateCheck, GateCheckKind, GateConfig};
use jiff::civil::Date;

pub struct Planned {
    pub kind: GateCheckKind,
    /// The floor of a score.
    pub min: f64,
    pub families: Families,
    pub binds: Option<Date>,
    /// The config asks for it, so it is a mistake if it has nothing to look at.
    pub is_asked_for: bool,
}

pub enum Families {
    Only(Vec<String>),
    AllBut(Vec<String>),
}

pub fn checks(evidence: &Evidence, config: &GateConfig) -> Vec<Planned> {
    use GateCheckKind::{AssertionScore, Named, Rules, Score, Survivors};
    let plain = |kind, min| GateCheck {
        kind,
        min,
        families: None,
        binds: None,
        off: false,
    };
    let floors = [
        (Score, config.min_score),
        (AssertionScore, config.min_assertion_score),
    ];
    let floors = floors.map(|(kind, min)| min.map(|min| plain(kind, Some(min.0))));
    let asked: Vec<&GateCheck> = floors.iter().flatten().chain(&config.check).collect();
    let usual_day = config.binds.map(|day| day.0);
    let plan = |check: &GateCheck, is_asked_for| Planned {
        kind: check.kind,
        min: check.min.unwrap_or_default(),
        families: (check.families.clone()).map_or(Families::AllBut(Vec::new()), Families::Only),
        binds: check.binds.or(usual_day.filter(|_| check.kind != Named)),
        is_asked_for,
    };
    let on = asked.iter().filter(|check| !check.off);
    let mut checks: Vec<Planned> = on.map(|check| plan(check, true)).collect();

    let default = |kind| {
        let is_left_alone = asked.iter().all(|check| check.kind != kind);
        is_left_alone.then(|| plan(&plain(kind, None), false))
    };
    if evidence.faults.iter().any(|fault| fault.claims.is_some()) {
        checks.extend(default(Named));
    }
    if !evidence.rules.is_empty() {
        checks.extend(default(Rules));
    }
    // A floor on the score takes the place of "no survivors", for the families that it covers.
    let scores = asked.iter().filter(|check| check.kind == Score);
    let floored: Option<Vec<_>> = scores.map(|check| check.families.clone()).collect();
    if let (Some(mut survivors), Some(floored)) = (default(Survivors), floored) {
        survivors.families = Families::AllBut(floored.concat());
        if evidence.faults.iter().any(|fault| survivors.covers(fault)) {
            checks.push(survivors);
        }
    }
    checks.sort_by_key(|check| check.kind);
    checks
}

impl Planned {
    /// Whether it is a generated fault of this check's families.
    pub fn covers(&self, fault: &FaultEntry) -> bool {
        let is_among = |families: &[String]| {
            let mut own = std::iter::once(&fault.family).chain(&fault.also_in);
            own.any(|family| families.contains(family))
        };
        fault.claims.is_none()
            && match &self.families {
                Families::Only(families) => is_among(families),
                Families::AllBut(families) => !is_among(families),
            }
    }

    pub fn name(&self) -> String {
        let kind = match self.kind {
            GateCheckKind::Named => "named",
            GateCheckKind::Survivors => "survivors",
            GateCheckKind::Score => "score",
            GateCheckKind::AssertionScore => "assertion-score",
            GateCheckKind::Rules => "rules",
            GateCheckKind::Overclaims => "overclaims",
            GateCheckKind::Tags => "tags",
        };
        match &self.families {
            Families::Only(families) => format!("{kind} ({})", families.join(", ")),
            Families::AllBut(families) if families.is_empty() => kind.to_owned(),
            Families::AllBut(families) => format!("{kind} (all but {})", families.join(", ")),
        }
    }
}
