//! Which waiting tasks start.

use crate::schedule::queue::{Capacity, Claim, Company, Lock, Queue, Room};

/// `c` compiles, `!` needs everything, `o` and `g` are cells with a lock, `s` is a contained cell, `_` wants calm, and `.` is any other cell.
fn queue(processors: usize, jobs: usize, tasks: &str) -> Queue<usize> {
    let mut queue = Queue::new(Capacity { processors, jobs });
    for (index, letter) in tasks.chars().enumerate() {
        let claim = match letter {
            'c' => Claim::Compiler,
            '!' => Claim::Everything,
            'o' => Claim::Cell(index, Room::Usual, vec![Lock::Outward]),
            'g' => Claim::Cell(index, Room::Usual, vec![Lock::Group(0)]),
            's' => Claim::Cell(index, Room::Any, Vec::new()),
            '_' => Claim::Cell(index, Room::Calm, Vec::new()),
            _ => Claim::Cell(index, Room::Usual, Vec::new()),
        };
        queue.push(0, claim, index);
    }
    queue
}

#[test]
fn tasks_start_in_order_and_only_a_lock_lets_later_ones_pass() {
    for (tasks, expected) in [
        (".....", &[0, 1, 2][..]),
        ("oogg.", &[0, 2, 4]),
        (".!.", &[0]),
        ("!.", &[0]),
        ("cc.c", &[0, 1]),
        (".c.", &[0]),
    ] {
        let mut queue = queue(3, 4, tasks);
        let started = std::iter::from_fn(|| queue.start()).map(|(.., task)| task);
        assert_eq!(Vec::from_iter(started), expected, "{tasks}");
    }
}

#[test]
fn a_sleeping_cell_gives_up_its_processor_but_not_its_claim() {
    for (tasks, next) in [("..", Some(1)), ("oo", None), (".c", None), (".!", None)] {
        let mut queue = queue(1, 2, tasks);
        let (ticket, ..) = queue.start().unwrap();
        assert!(queue.start().is_none());
        queue.set_asleep(ticket, true);
        assert_eq!(queue.start().map(|(.., task)| task), next, "{tasks}");
    }
}

#[test]
fn only_contained_cells_get_workers_beyond_the_jobs() {
    for (jobs, tasks, expected) in [
        (2, "...s.s", &[0, 1, 3, 5][..]),
        (2, "sss!s", &[0, 1, 2]),
        (2, "s_ss", &[0, 1]),
        (2, "ss_s", &[0, 1, 3]),
        (1, "ss", &[0]),
    ] {
        let (mut queue, mut started) = (queue(4, jobs, tasks), Vec::new());
        while let Some((ticket, worker, task)) = queue.start() {
            assert_eq!(worker, started.len());
            started.push(task);
            queue.set_asleep(ticket, true);
        }
        assert_eq!(started, expected, "{tasks}");
    }
    let mut queue = queue(4, 2, "sss");
    assert_eq!(std::iter::from_fn(|| queue.start()).count(), 2);
}

#[test]
fn a_cell_learns_that_it_was_in_a_crowd() {
    for (tasks, expected) in [("ss", Company::Others), ("sss", Company::Crowd)] {
        let (mut queue, mut tickets) = (queue(2, 2, tasks), Vec::new());
        while let Some((ticket, ..)) = queue.start() {
            queue.set_asleep(ticket, true);
            tickets.push(ticket);
        }
        assert_eq!(queue.finish(tickets[0]), expected);
    }
}

#[test]
fn a_lower_rank_goes_first() {
    let mut queue = Queue::new(Capacity {
        processors: 1,
        jobs: 1,
    });
    queue.push(2, Claim::Compiler, "later");
    queue.push(1, Claim::Everything, "sooner");
    assert_eq!(queue.start().unwrap().2, "sooner");
}
