//! The gate cannot pass by doing nothing.

use super::plan::{Families, Planned};
use crate::analysis::{Tally, has_every_fault, has_whole_families};
use crate::evidence::{Evidence, FaultEntry};
use crate::model::config::GateCheckKind;
use crate::model::{Verdict, nearest};

pub fn of(evidence: &Evidence, checks: &[Planned]) -> Vec<String> {
    if !evidence.complete {
        let why = "the evidence is incomplete, since its run did not finish; \
                   run `cargo touchstone mutate` again to resume it";
        return vec![why.to_owned()];
    }
    let mut refusals = Vec::new();
    if !evidence.specs.files.is_empty() && evidence.rules.is_empty() {
        refusals.push("specs are configured, but the evidence holds no rule".to_owned());
    }
    let is_work = |fault: &FaultEntry| {
        fault.claims.is_some() || !matches!(fault.verdict, Verdict::Excluded | Verdict::NotCompiled)
    };
    if !has_whole_families(evidence) && !evidence.faults.iter().any(is_work) {
        return refusals;
    }
    if evidence.tests.is_empty() {
        refusals.push("no test ran, so no fault could be caught".to_owned());
    }
    refusals.extend(super::named::misnamed_tests(evidence));
    // A diff or a shard may well hold only faults that do not compile.
    if !has_whole_families(evidence) {
        return refusals;
    }

    if evidence.faults.is_empty() {
        refusals.push("there is no fault to judge; `cargo touchstone list` says why".to_owned());
    } else if Tally::of(&evidence.faults).viable() == 0 {
        refusals.push(
            "no fault is viable: each is unviable, not compiled, excluded or equivalent".to_owned(),
        );
    } else if checks.is_empty() {
        refusals.push("`[gate]` turns off every check that applies".to_owned());
    } else if has_every_fault(evidence) {
        let asked_for = checks.iter().filter(|check| check.is_asked_for);
        refusals.extend(asked_for.filter_map(|check| idle(evidence, check)));
    }
    refusals
}

/// Why a check has nothing to look at in a full run.
fn idle(evidence: &Evidence, check: &Planned) -> Option<String> {
    let name = check.name();
    let judged = &evidence.scope.families;
    if let Families::Only(families) = &check.families
        && let Some(family) = families.iter().find(|family| !judged.contains(family))
    {
        let near = nearest(family, judged.iter().map(String::as_str));
        let near = near.map_or(String::new(), |near| format!("; the nearest is `{near}`"));
        return Some(format!(
            "the check `{name}` names `{family}`, which is no family that was judged{near}"
        ));
    }
    let mut faults = evidence.faults.iter();
    let (is_busy, lack) = match check.kind {
        GateCheckKind::Named => (faults.any(|fault| fault.claims.is_some()), "named fault"),
        GateCheckKind::Survivors | GateCheckKind::Score | GateCheckKind::AssertionScore => (
            faults.any(|fault| check.covers(fault) && fault.verdict.is_viable()),
            "viable generated fault",
        ),
        GateCheckKind::Rules | GateCheckKind::Overclaims | GateCheckKind::Tags => {
            (!evidence.rules.is_empty(), "rule from `[specs]`")
        }
    };
    (!is_busy).then(|| format!("the check `{name}` has no {lack} to look at"))
}
