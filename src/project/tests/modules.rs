use super::{Tree, check_files, check_marks};

#[test]
fn modules_are_found_where_rustc_looks() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @demo
        --- src/lib.rs
        #[path = "../extra/twice.rs"] mod one;
        #[path = "../extra/twice.rs"] mod two;
        mod r#type;
        #[path = "depot"] mod yard { mod gate; }
        #[cfg_attr(any(), path = "never.rs")]
        #[cfg_attr(all(), path = "chosen.rs")]
        mod word;
        include!(concat!(env!("CARGO_MANIFEST_DIR"), "/parts/pasted.rs"));
        fn table() -> Vec<u8> { vec![include!("sum.in")] }
        --- extra/twice.rs
        mod beside;
        --- extra/beside.rs
        --- src/type.rs
        mod inline { mod deep; #[path = "p.rs"] mod p; }
        #[path = "sibling.rs"] mod sibling;
        fn f() { mod local { #[path = "q.rs"] mod q; } }
        --- src/type/inline/deep/mod.rs
        --- src/type/inline/p.rs
        --- src/local/q.rs
        --- src/sibling.rs
        --- src/depot/gate.rs
        --- src/chosen.rs
        --- src/word.rs
        --- parts/pasted.rs
        mod child;
        --- parts/child.rs
        --- src/sum.in
        1 + 2"#,
    );
    check_files(
        &tree.load(),
        "extra/beside.rs Code Yes one::beside two::beside
        extra/twice.rs Code Yes one two
        parts/child.rs Code Yes child
        parts/pasted.rs Code Yes
        src/chosen.rs Code Yes word
        src/depot/gate.rs Code Yes yard::gate
        src/lib.rs Code Yes
        src/local/q.rs Code Yes r#type::local::q
        src/sibling.rs Code Yes r#type::sibling
        src/sum.in Code Yes
        src/type/inline/deep/mod.rs Code Yes r#type::inline::deep
        src/type/inline/p.rs Code Yes r#type::inline::p
        src/type.rs Code Yes r#type
        src/word.rs Orphan No",
    );
}

#[test]
fn every_file_is_accounted_for() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @demo
        --- src/lib.rs
        mod gone;
        #[cfg(any())] mod never_written;
        mod broken; mod latin; mod off; mod circle;
        #[cfg(test)] mod tests;
        cfg_if::cfg_if! { if #[cfg(any())] { mod first; } else if #[cfg(all())] { mod second; } else { mod third; } }
        wrapped! { #![any = "thing"] pub mod inside; }
        declare!(listed, first);
        macro_rules! root { () => { #[macro_use] pub mod declared; } }
        --- src/broken.rs
        fn f() {}
        fn g() { 1 + }
        --- src/off.rs
        #![cfg(feature = "none")]
        mod below;
        --- src/off/below.rs
        --- src/circle.rs
        #[path = "circle.rs"] mod again;
        --- src/tests.rs
        --- src/first.rs
        --- src/second.rs
        --- src/third.rs
        --- src/inside.rs
        --- src/declared.rs
        --- src/listed.rs
        --- src/target/stray.rs
        not Rust
        --- target/debug/generated.rs
        --- fuzz/Cargo.toml
        --- fuzz/main.rs
        --- benches/speed.rs
        --- tests/it.rs"#,
    );
    tree.write("src/latin.rs", b"\n// caf\xe9");
    let project = tree.load();
    check_files(
        &project,
        r#"benches/speed.rs Test No
        src/broken.rs Unparsed("line 2: unexpected end of input, expected an expression") Yes broken
        src/circle.rs Code Yes circle
        src/declared.rs Code Maybe declared
        src/first.rs Code No first
        src/inside.rs Code Maybe inside
        src/latin.rs Unparsed("line 2: a byte is not UTF-8; save the file as UTF-8") Yes latin
        src/lib.rs Code Yes
        src/listed.rs Code Maybe listed
        src/off/below.rs Code No off::below
        src/off.rs Code No off
        src/second.rs Code Yes second
        src/target/stray.rs Orphan No
        src/tests.rs Test Yes tests
        src/third.rs Code No third
        tests/it.rs Test Yes"#,
    );
    assert_eq!(
        project.notices,
        ["src/lib.rs:1: the file `src/gone.rs` does not exist"]
    );
}

#[cfg(unix)]
#[test]
fn a_file_has_one_entry_however_it_is_reached() {
    let tree = Tree::new(
        r#"--- inner/Cargo.toml
        @demo
        --- inner/src/lib.rs
        mod real; mod link;
        #[path = "../../shared.rs"] mod shared;
        --- inner/src/real.rs
        --- shared.rs
        --- inner/mutants.toml
        fault = [{ name = "a", file = "src/real.rs" }, { name = "b", file = "../shared.rs" }]"#,
    );
    std::os::unix::fs::symlink("real.rs", tree.root.join("inner/src/link.rs")).unwrap();
    let project = tree.load_with("inner", |_| {}).unwrap();
    check_files(
        &project,
        "../shared.rs Code Yes shared
        src/lib.rs Code Yes
        src/real.rs Code Yes real link",
    );
    tree.write(
        "inner/mutants.toml",
        "fault = [{ name = 'a', file = 'src/link.rs' }]",
    );
    let project = tree.load_with("inner", |_| {}).unwrap();
    let named = project.file("src/link.rs".into()).unwrap();
    assert_eq!(named.path, "src/real.rs");
}

#[test]
fn code_is_compiled_if_any_unit_of_the_test_build_has_it() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @demo
        [features]
        default = ["on"]
        on = []
        off = []
        [[test]]
        name = "needs"
        required-features = ["off"]
        [profile.dev]
        debug-assertions = false
        --- build.rs
        #[cfg(from_build)] fn no() {}
        --- src/lib.rs
        #[cfg(feature = "on")] fn yes() {}
        #[cfg(feature = "off")] fn no() {}
        #[cfg(debug_assertions)] fn no() {}
        #[cfg(from_build)] fn maybe() {}
        #[cfg(all(from_build, target_os = "none"))] fn no() {}
        #[cfg(test)] mod tests { #[cfg(not(test))] fn no() {} fn yes() {} }
        #[cfg_attr(feature = "on", cfg(false))] fn no() {}
        fn f() {
            match 1 { #[cfg(not(test))] 1 => yes(), #[cfg(any())] 2 => no(), _ => yes() }
            #[cfg(any())] x = no();
            #[cfg(any())] let x = no();
            S { #[cfg(any())] a: no(), b: [#[cfg(any())] no(), yes()] };
            cfg_select! { feature = "off" => no(), test => { yes() } _ => yes() }
        }
        --- tests/needs.rs
        fn no() {}"#,
    );
    check_marks(&tree.load());
}

#[test]
fn modules_that_macros_declare_lie_where_they_are_called() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @demo
        --- src/lib.rs
        #[macro_use] mod rules;
        mod shapes;
        mod steps { automod::dir!(pub "src/all"); }
        --- src/rules.rs
        macro_rules! declare { () => { mod square; } }
        --- src/shapes/mod.rs
        declare!();
        --- src/shapes/square.rs
        --- src/all/first-step.rs"#,
    );
    check_files(
        &tree.load(),
        "src/all/first-step.rs Code Maybe steps::first_step
        src/lib.rs Code Yes
        src/rules.rs Code Yes rules
        src/shapes/mod.rs Code Yes shapes
        src/shapes/square.rs Code Maybe shapes::square",
    );
}
