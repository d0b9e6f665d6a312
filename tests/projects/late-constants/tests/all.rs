use late::*;

#[test]
fn base() {
    assert!(BASE == 8);
}

#[test]
fn size() {
    assert_eq!(SIZE, 3);
}

#[test]
fn squares() {
    assert_eq!(*square(3), 9);
}

#[test]
fn borrowed() {
    assert_eq!(BORROWED, [5, 4]);
}

#[test]
fn counts() {
    assert_eq!([next(), next()], [3, 4]);
}

#[test]
fn lazy() {
    assert_eq!(LAZY.len(), 6);
}

#[test]
fn shown() {
    assert_eq!(Letter::shown(), "5 9");
}

#[test]
fn namesake() {
    assert_eq!(other::most(), 12);
}

#[test]
fn others() {
    assert!(owned() == 8 && is_mark(11) && is_small(1));
}

#[test]
fn pointer() {
    let pointer = kept();
    assert_eq!(format!("{:>99}", 1).len(), 99);
    assert_eq!(unsafe { *pointer }, 10);
}
