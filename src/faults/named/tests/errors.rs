use super::*;

const SOURCE: &str = "fn total() { self.count += weight; a && b; a }
fn other() { done() }
const N: u8 = 1;
#[cfg(windows)] fn twin() { slash }
#[cfg(unix)] fn twin() {}";

#[test]
fn a_mistake_is_shown_in_the_toml_and_in_the_source() {
    let project = library(SOURCE);
    for (keys, expected) in [
        (
            "in = 'total' ; find = 'self.cont += weight' ; replace = ''",
            "`find` matches nothing in `total`: 'self.cont += weight' | self.count += weight",
        ),
        (
            "in = 'total' ; find = 'done()' ; replace = ''",
            "`find` matches nothing in `total`: 'done()' | done()",
        ),
        (
            "in = 'total' ; find = '&' ; replace = ''",
            "`find` matches nothing in `total`: '&' | &&",
        ),
        (
            "in = 'other' ; find = '%' ; replace = ''",
            "`find` matches nothing in `other`: '%' | fn other() { done() }",
        ),
        (
            "in = 'twin' ; find = 'slash' ; replace = ''",
            "`find` matches nothing in `twin`: 'slash' | slash",
        ),
        (
            "line = 2 ; find = 'weight' ; replace = ''",
            "`find` matches nothing on line 2: 'weight' | weight",
        ),
        (
            "within = 'self.count -= weight' ; find = 'a' ; replace = ''",
            "`within` matches nothing: 'self.count -= weight' | self.count += weight",
        ),
        (
            "in = 'total' ; find = 'a' ; replace = ''",
            "`find` matches 2 places in `total`: 'a' | a | a",
        ),
        ("in = 'totl' ; body = ''", "there is no item `totl`: 'totl'"),
        ("in = '' ; body = ''", "there is no item ``: ''"),
        (
            "file = 'lib.rs' ; body = ''",
            "there is no file `lib.rs`: 'lib.rs'",
        ),
        (
            "in = 'N' ; body = '2'",
            "`body` needs a function with a body, and there is none here: 'N'",
        ),
        (
            "find = 'a && b' ; replace = 'a&&b /**/'",
            "this edit changes nothing: 'a&&b /**/' | a && b",
        ),
        (
            "edit = [{ find = 'a &&', replace = '' }, { find = '&& b', replace = '' }]",
            "two edits of this fault overlap: 'x' | a && | && b",
        ),
        ("in = 'total'", "nothing says what to change: 'x'"),
        ("find = 'b'", "nothing says what the match becomes: 'b'"),
        ("replace = 'b'", "`find` is missing: 'b'"),
        (
            "find = '// b' ; replace = ''",
            "`find` has no tokens: '// b'",
        ),
        (
            "find = 'b' ; body = 'c'",
            "`find` cannot go with `body`: 'b'",
        ),
        (
            "find = 'b' ; replace = 'c' ; after = 'd'",
            "`after` cannot go with `replace`: 'd'",
        ),
        (
            "patch = 'x.diff' ; line = 3",
            "`line` cannot go with `patch`: 3",
        ),
        (
            "patch = 'x.diff'",
            "cannot read the patch `x.diff`: 'x.diff'",
        ),
        (
            "find = 'b' ; [[fault.edit]] ; body = ''",
            "`find` cannot go with `[[fault.edit]]`: 'b'",
        ),
        (
            "[[fault.edit]] ; in = 'total'",
            "nothing says what to change: [[fault.edit]]",
        ),
        (
            "edit = [{ body = '', each = true }, { body = '1', each = true }]",
            "only one edit of a fault can have `each`: { body = '1', each = true }",
        ),
    ] {
        assert_eq!(complaints(resolve(&project, keys)), [expected]);
    }
}

#[test]
fn claims_must_make_sense() {
    let project = library(SOURCE);
    for (keys, expected) in [
        (
            "equivalent = 'same' ; killed_by = ['t']",
            "`equivalent` contradicts `killed_by`",
        ),
        (
            "equivalent = 'same' ; cause = 'panic'",
            "`equivalent` contradicts `cause`",
        ),
        ("equivalent = ' '", "`equivalent` is empty"),
        ("killed_by = ['t'] ; spares = ['t']", "`t` is in both"),
        ("cfg = 'cfg(unix)'", "`cfg` does not parse"),
        ("cfg = 'feature = fast'", "`cfg` does not parse"),
        ("cfg = 'not(a, b)'", "`cfg` does not parse"),
        ("cfg = 'all(unix'", "`cfg` does not parse"),
        ("cfg = 'unix windows'", "`cfg` does not parse"),
    ] {
        let found = complaints(resolve(
            &project,
            &format!("in = 'total' ; body = '' ; {keys}"),
        ));
        assert!(
            matches!(&found[..], [one] if one.starts_with(expected)),
            "{keys}: {found:?}"
        );
    }
}

#[test]
fn all_mistakes_are_reported_at_once_with_the_nearest_names() {
    let toml = "fault = [{ name = 'x', in = 'totl', body = '' },\n{ name = 'x', file = 'src/lob.rs', body = '' }]";
    assert_eq!(
        resolve_all(&library("fn total() {} fn zzz() {}"), toml)
            .unwrap_err()
            .to_string(),
        "mutants.toml:1: there is no item `totl`\nhelp: the nearest are `total`, `zzz`\n\
         mutants.toml:2: two faults are named `x`\nhelp: rename one of them\n\
         mutants.toml:2: there is no file `src/lob.rs`\n\
         help: `file` is relative to the workspace root; did you mean `src/lib.rs`?"
    );
}
