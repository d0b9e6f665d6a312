//! rustc reports some errors in a function only once others there are gone, and keeps nothing of a build
//! that fails. A *trial* asks about those functions alone, and stops before any code is made.

use super::instrumentation::Instrumentation;
use super::placement::Placement;
use super::splice::Sources;
use crate::model::CompileError;
use std::collections::BTreeSet;

/// With fewer faults than this to leave out, a trial would take as long as the build.
const MIN_LEFT_OUT: usize = 500;
/// rustc checks all bodies before it gives up over this.
const END: &str = "const __END_OF_TRIAL: () = [()][1]; ";

impl Instrumentation<'_> {
    /// The sources with faults in these functions only. `None` if that would not pay.
    pub fn trial(&self, suspects: &[usize]) -> Option<Sources> {
        if suspects.is_empty() {
            return None;
        }
        let (suspects, mut narrow) = (BTreeSet::from_iter(suspects), self.clone());
        let mut left_out = 0;
        for (fault, placement) in narrow.placements.iter_mut().enumerate() {
            if placement.is_switched()
                && !self
                    .functions_of(fault)
                    .iter()
                    .any(|it| suspects.contains(it))
            {
                *placement = Placement::Unchanged;
                left_out += 1;
            }
        }
        let kept = narrow
            .placements
            .iter()
            .filter(|it| it.is_switched())
            .count();
        let pays = left_out >= kept.max(MIN_LEFT_OUT);
        pays.then(|| narrow.guarded_with(|it| suspects.contains(&it).then_some(END)))
    }
}

pub fn ends_a_trial(error: &CompileError) -> bool {
    error.code.as_deref() == Some("E0080") && error.rendered.contains("__END_OF_TRIAL")
}
