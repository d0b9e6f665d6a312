//! Gives each fault the number that turns it on.
//!
//! The numbers are part of the guarded text. Each function's faults have room to spare, so that most
//! edits leave the text of every other function as it was, and rustc need not compile those again.

use super::placement::{Placement, Shape};
use crate::runtime::layout::{LIVE_FLAGS, MAX_FAULTS_AT_A_SITE};

/// The probes, and then each function's faults, take a multiple of these.
const ROOM_FOR_PROBES: u32 = 256;
const ROOM_FOR_FAULTS: usize = 64;
/// The self-check's faults take the last slots of the probes' room.
const BUILT_IN: u32 = 2;
/// For a project in which sites would otherwise have to share their flags, which slows the baseline.
const TIGHT_ROOM_FOR_FAULTS: usize = 16;

#[derive(Clone, Default)]
pub struct Slots {
    /// The first after those of the probes.
    first: u32,
    /// From that one on.
    by_slot: Vec<Option<usize>>,
    by_fault: Vec<u32>,
    /// The faults that share each guard, in consecutive slots.
    pub sites: Vec<Vec<usize>>,
}

impl Slots {
    /// Gives also the faults for which their guard has no room.
    pub fn share_out(placements: &[Placement], probes: u32) -> (Slots, Vec<usize>) {
        let function = |fault: &usize| match &placements[*fault] {
            Placement::Guard(guard) => guard.function,
            Placement::Copies(copies) => copies[0].function,
            _ => usize::MAX,
        };
        let guard = |fault: &usize| placements[*fault].guard();
        let site = |fault: &usize| guard(fault).map(|guard| (guard.span, guard.shape.rank()));
        let mut faults: Vec<usize> = (0..placements.len()).collect();
        faults.sort_by_key(|fault| (function(fault), site(fault)));
        let mut slots = Slots {
            first: (probes + BUILT_IN).next_multiple_of(ROOM_FOR_PROBES),
            by_fault: vec![0; faults.len()],
            ..Slots::default()
        };
        let mut crowded = Vec::new();
        let by_function = faults.chunk_by(|one, other| function(one) == function(other));
        let is_large = by_function.clone().count() * ROOM_FOR_FAULTS > LIVE_FLAGS / 2;
        let block = if is_large {
            TIGHT_ROOM_FOR_FAULTS
        } else {
            ROOM_FOR_FAULTS
        };
        for together in by_function {
            for &fault in together {
                slots.by_fault[fault] = slots.count();
                slots.by_slot.push(Some(fault));
            }
            let end = slots.by_slot.len().next_multiple_of(block);
            slots.by_slot.resize(end, None);
            for sharing in together.chunk_by(|one, other| site(one) == site(other)) {
                let room = match guard(&sharing[0]).map(|guard| &guard.shape) {
                    None => continue,
                    Some(
                        Shape::Logic { .. } | Shape::Unary { .. } | Shape::Arm | Shape::Try { .. },
                    ) => 1,
                    Some(_) => MAX_FAULTS_AT_A_SITE as usize,
                };
                let (guarded, rest) = sharing.split_at(room.min(sharing.len()));
                slots.sites.push(guarded.to_vec());
                crowded.extend(rest);
            }
        }
        (slots, crowded)
    }

    pub fn of(&self, fault: usize) -> u32 {
        self.by_fault[fault]
    }

    /// The fault that must be killed, and the one that must survive.
    pub fn built_in(&self) -> [u32; 2] {
        [self.first - BUILT_IN, self.first - 1]
    }

    pub fn count(&self) -> u32 {
        self.first + self.by_slot.len() as u32
    }

    pub fn fault_in(&self, slot: u32) -> Option<usize> {
        *self.by_slot.get(slot.checked_sub(self.first)? as usize)?
    }
}
