//! rustc reports some errors in a function only once others there are gone, and keeps nothing of a build
//! that fails. A *trial* asks about those functions alone, and stops before any code is made.

use super::blame::functions_with;
use super::instrumentation::Instrumentation;
use super::placement::Placement;
use super::splice::Sources;
use crate::model::{CompileError, Returns};
use std::collections::BTreeSet;

/// With fewer faults than this to leave out, a trial would take as long as the build.
const MIN_LEFT_OUT: usize = 500;
/// rustc checks all bodies before it gives up over this.
const END: &str = "const __END_OF_TRIAL: () = [()][1]; ";
/// rustc then neither expands nor checks the body that follows.
const NO_BODY: &str = "loop {} #[cfg(any())] ";

impl Instrumentation<'_> {
    /// The sources with faults in these functions only, and with few other bodies. `None` if that would not pay.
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
        if left_out < kept.max(MIN_LEFT_OUT) {
            return None;
        }
        // A fault may edit other functions besides a suspect.
        let holders =
            BTreeSet::from_iter((0..self.faults.len()).flat_map(|it| narrow.functions_of(it)));
        let start = |function: usize| match suspects.contains(&function) {
            true => Some(END),
            false => {
                (!holders.contains(&function) && self.can_do_without(function)).then_some(NO_BODY)
            }
        };
        Some(narrow.guarded_with(start))
    }

    /// A macro may object to a body that is gone, so only the suspects' errors count.
    pub fn keep_errors_of_trial(
        &self,
        sources: &Sources,
        suspects: &[usize],
        errors: &mut Vec<CompileError>,
    ) {
        errors.retain(|error| {
            let functions = functions_with(self, sources, std::slice::from_ref(error));
            !ends_a_trial(error) && functions.iter().any(|it| suspects.contains(it))
        });
    }

    /// Whether all other code compiles as before once a function's body is gone.
    fn can_do_without(&self, index: usize) -> bool {
        let (file, function) = self.survey.function(index);
        function.returns == Returns::Named
            && function.inner_items.is_empty()
            && !(function.is_const || file.runs_in_compiler)
            && !self.survey.hazards.prevents_copies(file, function)
    }
}

fn ends_a_trial(error: &CompileError) -> bool {
    error.code.as_deref() == Some("E0080") && error.rendered.contains("__END_OF_TRIAL")
}
