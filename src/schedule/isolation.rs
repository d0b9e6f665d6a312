//! Which cells may run side by side, and when a cell that had company must run again alone.

use super::cell::{End, Observation, Setup};
use super::queue::{Claim, Company, Lock, Room};
use crate::runtime::layout::OBSERVE;

/// A test that has failed this often beside itself, and then alone too, does not collide with itself.
const TWIN_DOUBTS: usize = 2;

/// What is known about how a test treats the world around it. Every cell adds to it.
#[derive(Clone, Debug, Default)]
pub struct Isolation {
    /// It writes in the copy, or has failed beside other tests: nothing else runs with it.
    pub alone: bool,
    /// It takes a fixed port or writes outside the lab: no other such test runs with it.
    pub outward: bool,
    /// Its runs have dealt with nothing but themselves.
    pub is_contained: bool,
    /// The serial groups that it is in.
    pub groups: Vec<usize>,
    pub resets: bool,
    /// Tests of its suite share something that cannot be seen, so no failure in company is trusted.
    pub may_share: bool,
    pub twin_doubts: usize,
}

impl Isolation {
    /// Whether something outside the lab could have made it fail.
    pub fn shares_state(&self) -> bool {
        self.outward || self.resets || !self.groups.is_empty()
    }

    pub fn leaves_traces(&self) -> bool {
        self.shares_state() || self.alone
    }

    /// For a cell that may have company.
    pub fn claim(&self, test: usize, doubt: Option<Doubt>) -> Claim {
        let room = match self.is_contained && !(self.shares_state() || self.may_share) {
            _ if doubt == Some(Doubt::Crowd) => Room::Calm,
            true => Room::Any,
            false => Room::Usual,
        };
        let groups = self.groups.iter().copied().map(Lock::Group);
        let outward = self.outward.then_some(Lock::Outward);
        Claim::Cell(test, room, groups.chain(outward).collect())
    }

    /// Why a cell that was not alone does not stand.
    pub fn doubt(&mut self, setup: &Setup, seen: &Observation, company: Company) -> Option<Doubt> {
        let went_outward = seen.went_outward == Some(true);
        self.outward |= went_outward;
        let was_contained = self.is_contained;
        self.is_contained &= seen.is_contained;
        if seen.copy_changed || seen.ran_out_of_disk {
            return Some(Doubt::SharedFiles);
        }
        if seen.end != End::Error || company == Company::None {
            return None;
        }
        if company == Company::Crowd && !seen.spent.idle.is_zero() {
            return Some(Doubt::Crowd);
        }
        // With no fault on, any other second try would hide that a test is flaky.
        if setup.mode & OBSERVE != 0 {
            return went_outward.then_some(Doubt::Collision);
        }
        // It may have had a worker for which the user has set up nothing.
        let has_broken_out = was_contained && !seen.is_contained;
        if seen.went_outward != Some(false) || self.may_share || has_broken_out {
            return Some(Doubt::Collision);
        }
        if seen.is_contained {
            return None;
        }
        // Its own cells may collide on something that no other test uses.
        self.twin_doubts += usize::from(company >= Company::Twin);
        (company >= Company::Twin && self.twin_doubts <= TWIN_DOUBTS).then_some(Doubt::Collision)
    }

    /// Takes in a cell that ran alone, perhaps to settle a doubt.
    pub fn learn(&mut self, seen: &Observation, doubt: Option<Doubt>) {
        let went_outward = seen.went_outward == Some(true);
        self.outward |= went_outward;
        self.is_contained &= seen.is_contained;
        self.alone |= seen.copy_changed
            || doubt == Some(Doubt::Collision) && seen.end == End::Success && !went_outward;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The copy was written or the disk was full, and it is not known by whom.
    SharedFiles,
    /// It failed, and another cell may have held what it needs.
    Collision,
    /// It waited and then failed, perhaps at a deadline of its own that others had made it miss.
    Crowd,
}
