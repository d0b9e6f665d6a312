//! The lab's side of the memory that it shares with a cell. It outlasts `exit`, a crash and a child process.

use crate::model::Operands;
use crate::runtime::layout::*;
use anyhow::{Result, ensure};
use camino::Utf8Path;
use memmap2::MmapRaw;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub struct SharedMemory {
    mapping: MmapRaw,
    slots: usize,
}

/// Each thread's id and the slot of the check that it had under way, or `NONE`. The threads are in the
/// order of their first guards, so the test's own comes first.
#[derive(Clone, Debug, Default)]
pub struct OpenChecks(Vec<(u64, u32)>);

impl SharedMemory {
    pub fn create(path: &Utf8Path, slots: u32) -> Result<SharedMemory> {
        let slots = slots as usize;
        ensure!(
            slots <= MAX_SLOTS,
            "more than {MAX_SLOTS} faults, functions and checks; use --shard"
        );
        // Written out, so that a full disk is an error here and not a signal in a test.
        fs_err::write(path, vec![0; length(slots)])?;
        let file = fs_err::OpenOptions::new()
            .read(true)
            .write(true)
            .open(path)?;
        let mapping = MmapRaw::map_raw(file.file())?;
        ensure!(mapping.len() == length(slots), "{path} changed its size");
        let mut memory = SharedMemory { mapping, slots };
        // A fork server checks the number of slots before any cell is set up.
        memory.set(Header::IDLE);
        Ok(memory)
    }

    /// Makes ready for a cell.
    pub fn set(&mut self, header: Header) {
        for thread in self.threads() {
            thread.steps.store(0, Relaxed);
            thread.looks.store(0, Relaxed);
        }
        let slots = self.slots as u32;
        // SAFETY: the mapping starts with a header, and is aligned to a page.
        unsafe { self.start().write_volatile(Header { slots, ..header }) }
    }

    pub fn set_leader(&mut self, leader: u32) {
        self.atomic_header().leader.store(leader, Relaxed);
    }

    pub fn header(&self) -> Header {
        // SAFETY: as in `set`; any bits are a valid header.
        let mut header = unsafe { self.start().read_volatile() };
        header.steps = header.constant_steps;
        for thread in self.threads() {
            header.steps = header.steps.saturating_add(thread.steps.load(Relaxed));
            header.looks = header.looks.wrapping_add(thread.looks.load(Relaxed));
        }
        header
    }

    pub fn open_checks(&self) -> OpenChecks {
        let open = |thread: &Thread| (thread.id.load(Relaxed), thread.check.load(Relaxed));
        OpenChecks(self.threads().iter().map(open).collect())
    }

    /// Gives each marked slot with its bits, in order, and clears them.
    pub fn take_marks(&mut self) -> Vec<(u32, u8)> {
        let groups = self.part::<AtomicU8>(GROUPS_AT, GROUPS);
        let by_group = self.part(MARKS_AT, self.slots).chunks(SLOTS_PER_GROUP);
        let take = |byte: &AtomicU8| (byte.load(Relaxed) != 0).then(|| byte.swap(0, Relaxed));
        let mut marks = Vec::new();
        for ((bytes, group), first) in by_group.zip(groups).zip((0..).step_by(SLOTS_PER_GROUP)) {
            if take(group).is_some() {
                let numbered = (first..).zip(bytes);
                marks.extend(numbered.filter_map(|(slot, byte)| Some((slot, take(byte)?))));
            }
        }
        marks
    }

    /// What the last cell noted beside these marks of its own.
    pub fn operands(&self, marks: &[(u32, u8)]) -> Vec<(u32, Operands)> {
        let notes = self.part::<Note>(notes_at(self.slots), self.slots);
        let operands = |slot: u32| {
            let [kind, left, right] = notes[slot as usize].each_ref().map(|it| it.load(Relaxed));
            (slot, Operands(kind, left, right))
        };
        let noted = marks.iter().filter(|it| it.1 & NOTED != 0);
        noted.map(|it| operands(it.0)).collect()
    }

    /// The names that all cells so far have asked their environment for.
    pub fn variables(&self) -> Vec<String> {
        let name = |variable: &Variable| {
            let bytes = variable.name.iter().map(|byte| byte.load(Relaxed));
            String::from_utf8(bytes.take_while(|&byte| byte != 0).collect()).ok()
        };
        let names = self
            .part(VARIABLES_AT, MAX_VARIABLES)
            .iter()
            .filter_map(name);
        names.filter(|it| !it.is_empty()).collect()
    }

    fn threads(&self) -> &[Thread] {
        let count = self.atomic_header().threads.load(Relaxed) as usize;
        self.part(THREADS_AT, count.min(MAX_THREADS))
    }

    fn atomic_header(&self) -> &AtomicHeader {
        &self.part(0, 1)[0]
    }

    fn part<Atomics>(&self, offset: usize, count: usize) -> &[Atomics] {
        assert!(offset + count * size_of::<Atomics>() <= self.mapping.len());
        // SAFETY: the part is in the mapping, the layout aligns it, and any bits are valid atomics.
        unsafe { std::slice::from_raw_parts(self.start().byte_add(offset).cast(), count) }
    }

    fn start(&self) -> *mut Header {
        self.mapping.as_mut_ptr().cast()
    }
}

impl OpenChecks {
    /// For the thread of this id.
    pub fn on(&self, id: u64) -> Option<u32> {
        Self::open(&self.0).find_map(|(other, slot)| (other == id).then_some(slot))
    }

    /// For the test's own thread. Where other tests ran before it, that can only be guessed to be the latest.
    pub fn on_test_thread(&self, ran_alone: bool) -> Option<u32> {
        let candidates = if ran_alone { self.0.get(..1)? } else { &self.0 };
        Some(Self::open(candidates).next_back()?.1)
    }

    /// For some other thread, of which nothing is known. `None` if it could be several.
    pub fn on_another_thread(&self) -> Option<u32> {
        let mut open = Self::open(self.0.get(1..)?);
        Some(open.next().filter(|_| open.next().is_none())?.1)
    }

    fn open(threads: &[(u64, u32)]) -> impl DoubleEndedIterator<Item = (u64, u32)> {
        threads.iter().copied().filter(|&(_, slot)| slot != NONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Command;

    /// Takes 1,000,000 steps on four threads at once, and one on each of more threads than there are records.
    const PROGRAM: &str = "fn main() {
        let work = || (0..250_000).for_each(|_| { guest::step(); guest::pick(1, 1); });
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
        (0..600).for_each(|_| std::thread::spawn(guest::step).join().unwrap());
    }";

    #[test]
    fn threads_lose_no_steps_and_share_one_budget() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        for (name, source) in crate::runtime::SOURCES
            .iter()
            .chain(&[("main.rs", PROGRAM)])
        {
            fs_err::write(folder.join(name), source).unwrap();
        }
        for words in [
            "--crate-type=rlib -O guest.rs",
            "--extern=guest=libguest.rlib main.rs",
        ] {
            let mut rustc = Command::new("rustc");
            rustc.arg("--edition=2021").args(words.split(' '));
            let status = rustc
                .env("TOUCHSTONE_LAB", folder)
                .current_dir(folder)
                .status();
            assert!(status.unwrap().success());
        }
        let path = folder.join("memory");
        let mut memory = SharedMemory::create(&path, 2).unwrap();
        let mut run = |header: Header, claimed_slots: u32| {
            memory.set(header);
            memory.atomic_header().slots.store(claimed_slots, Relaxed);
            let mut program = Command::new(folder.join("main"));
            let status = program.env(MEMORY_VARIABLE, &path).status().unwrap();
            (status.success(), memory.header(), memory.take_marks())
        };
        let observing = Header {
            mode: OBSERVE,
            ..Header::IDLE
        };

        let (passed, header, marks) = run(observing, 2);
        assert!(passed);
        assert_eq!((header.steps, header.looks), (1_000_600, 1_000_000));
        assert_eq!(marks, [(1, REACHED | UNSEEN)]);

        let (passed, header, _) = run(
            Header {
                stop_after: 500_000,
                ..observing
            },
            2,
        );
        assert!(!passed && header.stopped != 0);

        // A file that is too short for its slots is left alone.
        let (passed, header, marks) = run(observing, 3);
        assert!(passed && header.steps == 0 && marks.is_empty());
    }

    #[test]
    fn a_check_belongs_to_its_own_thread() {
        let open = OpenChecks(vec![(10, NONE), (11, 5), (12, NONE)]);
        assert_eq!([10, 11, 13].map(|id| open.on(id)), [None, Some(5), None]);
        assert_eq!(open.on_test_thread(true), None);
        assert_eq!(open.on_test_thread(false), Some(5));
        assert_eq!(open.on_another_thread(), Some(5));
        let open = OpenChecks(vec![(10, 4), (11, 5), (12, 6)]);
        assert_eq!(open.on_test_thread(true), Some(4));
        assert_eq!(open.on_another_thread(), None);
    }
}
