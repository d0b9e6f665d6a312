//! A doc comment that a macro can see is code.

use crate::support::Project;

const LIB: &str = "\
macro_rules! message {
    (#[doc = $text:literal] $name:ident) => { pub const $name: &str = $text; };
}
message! {
    /// bad
    BAD
}

pub fn double(a: u32) -> u32 { a * 2 }

#[test]
fn doubles() {
    let n = BAD.trim().len() as u32;
    assert_eq!(double(n), n + n);
}
";

#[test]
fn a_rerun_sees_an_edit_to_one() {
    let project = Project::with_lib(LIB);
    let mutate = ["mutate", "--no-doctests", "--families=classic"];
    project.run(&mutate).exits(0);
    project.write("src/lib.rs", LIB.replace("/// bad", "/// no"));
    let rerun = project.run(&mutate).exits(2);
    rerun.says("replace * with + in double");
}
