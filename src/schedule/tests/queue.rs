//! Which waiting tasks start.

use crate::schedule::queue::{Claim, Lock, Queue};

/// `c` compiles, `!` needs everything, `o` and `g` are cells with a lock, and `.` is any other cell.
fn queue(processors: usize, tasks: &str) -> Queue<usize> {
    let mut queue = Queue::new(processors);
    for (index, letter) in tasks.chars().enumerate() {
        let claim = match letter {
            'c' => Claim::Compiler,
            '!' => Claim::Everything,
            'o' => Claim::Cell(index, vec![Lock::Outward]),
            'g' => Claim::Cell(index, vec![Lock::Group(0)]),
            _ => Claim::Cell(index, Vec::new()),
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
        let mut queue = queue(3, tasks);
        let started = std::iter::from_fn(|| queue.start()).map(|(_, task)| task);
        assert_eq!(Vec::from_iter(started), expected, "{tasks}");
    }
}

#[test]
fn a_sleeping_cell_gives_up_its_processor_but_not_its_claim() {
    for (tasks, next) in [("..", Some(1)), ("oo", None), (".c", None), (".!", None)] {
        let mut queue = queue(1, tasks);
        let (ticket, _) = queue.start().unwrap();
        assert!(queue.start().is_none());
        queue.set_asleep(ticket, true);
        assert_eq!(queue.start().map(|(_, task)| task), next, "{tasks}");
    }
}

#[test]
fn a_lower_rank_goes_first() {
    let mut queue = Queue::new(1);
    queue.push(2, Claim::Compiler, "later");
    queue.push(1, Claim::Everything, "sooner");
    assert_eq!(queue.start().unwrap().1, "sooner");
}
