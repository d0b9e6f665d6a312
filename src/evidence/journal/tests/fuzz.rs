//! Damage under a correct checksum, as a bug or another program could leave it.

use super::*;

/// Gives each line after the heading the checksum of what it now says.
fn sealed(text: &str) -> String {
    let mut lines = text.lines();
    let (mut sealed, mut seed) = (format!("{}\n", lines.next().unwrap_or_default()), None);
    for (_, json) in lines.filter_map(|line| line.split_once(' ')) {
        let mut hasher = crc32fast::Hasher::new_with_initial(seed.unwrap_or(0));
        hasher.update(json.as_bytes());
        let sum = hasher.finalize();
        seed.get_or_insert(sum);
        sealed += &format!("{sum:08x} {json}\n");
    }
    sealed
}

#[test]
fn journals() {
    let (folder, before) = (tempfile::tempdir().unwrap(), Sample::new(SOURCE));
    let after = Sample::new(&SOURCE.replacen("third(0)", "\nthird(1)", 1));
    let mut journal = before.journal(&folder);
    journal.record_suite(before.suite()).unwrap();
    let judgement = before.judgement(Engine::Switch, false);
    journal.record(&before.fault("+"), judgement).unwrap();
    journal.finish(&[]).unwrap();
    let path = journal.path.as_ref().unwrap();
    crate::fuzz::run(&[fs_err::read_to_string(path).unwrap()], |text| {
        let reuses = |sample: &Sample| {
            fs_err::write(path, sealed(text)).unwrap();
            let (mut journal, fault) = (sample.journal(&folder), sample.fault("+"));
            journal.recall(&[&fault], &[]).unwrap();
            journal.record_suite(sample.suite()).unwrap();
            let known = match journal.known(&fault) {
                Known::Whole(judgement) => judgement.cells().to_vec(),
                Known::Cells(cells) => cells,
            };
            assert!(known.iter().all(|cell| (cell.test as usize) < TESTS.len()));
            !known.is_empty()
        };
        reuses(&before) & reuses(&after)
    });
}
