//! The lab's side of the memory that it shares with a cell. It outlasts `exit`, a crash and a child process.

use crate::runtime::layout::*;
use anyhow::{Result, ensure};
use camino::Utf8Path;
use memmap2::MmapRaw;

pub struct Board {
    memory: MmapRaw,
    slots: usize,
}

impl Board {
    pub fn create(path: &Utf8Path, slots: u32) -> Result<Board> {
        let slots = slots as usize;
        ensure!(
            slots <= MAX_SLOTS,
            "more than {MAX_SLOTS} faults, functions and checks; use --shard"
        );
        // Written out, so that a full disk is an error here and not a signal in a test.
        fs_err::write(path, vec![0; MARKS_AT + slots])?;
        let file = fs_err::OpenOptions::new()
            .read(true)
            .write(true)
            .open(path)?;
        Ok(Board {
            memory: MmapRaw::map_raw(file.file())?,
            slots,
        })
    }

    pub fn set(&mut self, header: Header) {
        // SAFETY: the mapping starts with a header, and is aligned to a page.
        unsafe {
            self.header_place().write_volatile(Header {
                slots: self.slots as u32,
                ..header
            })
        }
    }

    pub fn set_leader(&mut self, leader: u32) {
        // SAFETY: as in `set`. Only this field is written, since the cell is running.
        unsafe { (&raw mut (*self.header_place()).leader).write_volatile(leader) }
    }

    pub fn header(&self) -> Header {
        // SAFETY: as in `set`; any bits are a valid header.
        unsafe { self.header_place().read_volatile() }
    }

    /// Gives each marked slot with its bits, in order, and clears them.
    pub fn take_marks(&mut self) -> Vec<(u32, u8)> {
        let mut marks = Vec::new();
        for group in 0..self.slots.div_ceil(SLOTS_PER_GROUP) {
            if self.take_byte(GROUPS_AT + group) != 0 {
                let slots = group * SLOTS_PER_GROUP..self.slots.min((group + 1) * SLOTS_PER_GROUP);
                let marked = slots.map(|slot| (slot as u32, self.take_byte(MARKS_AT + slot)));
                marks.extend(marked.filter(|&(_, bits)| bits != 0));
            }
        }
        marks
    }

    fn take_byte(&self, offset: usize) -> u8 {
        // SAFETY: callers stay below `MARKS_AT + slots`, which is the mapping's length.
        unsafe {
            let place = self.memory.as_mut_ptr().add(offset);
            let byte = place.read_volatile();
            if byte != 0 {
                place.write_volatile(0);
            }
            byte
        }
    }

    fn header_place(&self) -> *mut Header {
        self.memory.as_mut_ptr().cast()
    }
}
