use super::{Tree, check_files, check_marks};
use crate::project::CargoOptions;

const WORKSPACE: &str = r#"--- Cargo.toml
    [workspace]
    resolver = "2"
    members = ["core", "user", "checks", "apart"]
    --- core/Cargo.toml
    @core-lib
    [features]
    default = ["std"]
    std = []
    extra = []
    --- core/src/lib.rs
    --- user/Cargo.toml
    @user
    [features]
    default = []
    extra = []
    [dependencies]
    renamed = { package = "core-lib", path = "../core", default-features = false }
    --- user/src/lib.rs
    --- checks/Cargo.toml
    @checks
    [dev-dependencies]
    user = { path = "../user" }
    --- checks/tests/it.rs
    --- apart/Cargo.toml
    @apart
    --- apart/src/lib.rs"#;

fn arguments(tree: &Tree, folder: &str, change: fn(&mut CargoOptions)) -> String {
    let all = tree
        .load_with(folder, change)
        .unwrap()
        .cargo_arguments
        .join(" ");
    all.replace("@1.0.0", "")
}

#[test]
fn dependants_are_tested_and_features_keep_their_meaning() {
    let tree = Tree::new(WORKSPACE);
    let check = |folder, change: fn(&mut CargoOptions), expected: &str| {
        assert_eq!(arguments(&tree, folder, change), expected);
    };
    check("", |_| {}, "-p apart -p checks -p core-lib -p user");
    check("user", |_| {}, "-p checks -p user");
    check(
        "",
        |options| options.packages = vec!["ap*".into(), "checks@1".into()],
        "-p apart -p checks",
    );
    check(
        "core",
        |options| options.features = vec!["extra".into()],
        "-p checks -p core-lib -p user --features core-lib/extra",
    );
    check(
        "user",
        |options| options.all_features = true,
        "-p checks -p user --features user/default,user/extra",
    );
    check(
        "core",
        |options| options.no_default_features = true,
        "-p checks -p core-lib -p user --features user/default --no-default-features",
    );
    check(
        "core",
        |options| {
            (options.test_packages, options.features) = (vec!["user".into()], vec!["std".into()])
        },
        "-p user --features renamed/std",
    );

    let error = tree
        .load_with("", |options| options.packages = vec!["usre".into()])
        .unwrap_err();
    assert!(
        error.to_string().ends_with("the nearest name is `user`"),
        "{error}"
    );
}

#[test]
fn defaults_that_stay_on_get_a_notice_unless_they_were_asked_for() {
    let tree = Tree::new(&WORKSPACE.replace("extra", "default-tls"));
    for (feature, expected) in [("default-tls", true), ("user/default", false)] {
        let project = tree.load_with("", |options| {
            options.no_default_features = true;
            options.features = vec![feature.into()];
        });
        let notices = project.unwrap().notices.join("\n");
        assert_eq!(
            notices.contains("`user` keeps its default"),
            expected,
            "{feature}"
        );
    }
}

#[test]
fn default_members_leave_dependants_out() {
    let tree =
        Tree::new(&WORKSPACE.replace("resolver", "default-members = ['./core', 'u*']\nresolver"));
    assert_eq!(arguments(&tree, "core", |_| {}), "-p core-lib -p user");
}

#[test]
fn a_dependant_with_other_features_is_built_apart() {
    // Under resolver 1, the root package has a say in every command.
    for (resolver, apart, together) in [("1", "no", "yes"), ("2", "yes", "no")] {
        let tree = Tree::new(&format!(
            r#"--- Cargo.toml
            @top
            [workspace]
            resolver = "{resolver}"
            [features]
            asked = []
            [dev-dependencies]
            low = {{ path = "low", features = ["by-top"] }}
            --- src/lib.rs
            #[cfg(feature = "asked")] fn no() {{}}
            --- low/Cargo.toml
            @low
            [features]
            asked = []
            by-top = []
            other = []
            --- low/src/lib.rs
            #[cfg(all(feature = "asked", not(feature = "by-top")))] fn {apart}() {{}}
            #[cfg(all(feature = "by-top", not(feature = "asked")))] fn {apart}() {{}}
            #[cfg(all(feature = "asked", feature = "by-top"))] fn {together}() {{}}
            #[cfg(feature = "other")] fn no() {{}}"#
        ));
        check_marks(
            &tree
                .load_with("low", |options| options.features = vec!["asked".into()])
                .unwrap(),
        );
    }
}

#[test]
fn what_a_build_script_or_proc_macro_uses_runs_in_the_compiler() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @top
        [workspace]
        [dependencies]
        macros.path = "macros"
        [build-dependencies]
        tool.path = "tool"
        --- build.rs
        #[path = "src/shared.rs"] mod shared;
        --- src/lib.rs
        mod shared;
        --- src/shared.rs
        --- macros/Cargo.toml
        @macros
        [lib]
        proc-macro = true
        [dev-dependencies]
        aid.path = "../aid"
        --- macros/src/lib.rs
        --- tool/Cargo.toml
        @tool
        [dependencies]
        deep.path = "../deep"
        --- tool/src/lib.rs
        #[cfg(test)] mod tests;
        --- tool/src/tests.rs
        --- deep/Cargo.toml
        @deep
        --- deep/src/lib.rs
        --- aid/Cargo.toml
        @aid
        --- aid/src/lib.rs"#,
    );
    check_files(
        &tree
            .load_with("", |options| options.workspace = true)
            .unwrap(),
        "aid/src/lib.rs Code Yes
        build.rs Code Yes (in compiler)
        deep/src/lib.rs Code Yes (in compiler)
        macros/src/lib.rs Code Yes (in compiler)
        src/lib.rs Code Yes
        src/shared.rs Code Yes shared shared (in compiler)
        tool/src/lib.rs Code Yes (in compiler)
        tool/src/tests.rs Test Yes tests",
    );
}

#[test]
fn the_manifest_gives_harnesses_and_outside_packages() {
    let tree = Tree::new(
        r#"--- app/Cargo.toml
        @app
        [dependencies]
        near = { path = "../near", optional = true }
        [[test]]
        name = "own-main"
        harness = false
        --- app/tests/own-main.rs
        --- app/tests/usual.rs
        --- near/Cargo.toml
        @near
        [target.'cfg(any())'.dependencies]
        far.path = "../far"
        --- near/src/lib.rs
        --- far/Cargo.toml
        @far
        --- far/src/lib.rs"#,
    );
    let project = tree.load_with("app", |_| {}).unwrap();
    assert_eq!(
        project.outside_packages,
        [tree.root.join("far"), tree.root.join("near")]
    );
    let targets = project.packages[0].targets.iter();
    let harnesses: Vec<_> = targets
        .map(|target| (target.name.as_str(), target.harness))
        .collect();
    assert_eq!(harnesses, [("own-main", false), ("usual", true)]);
}

#[test]
fn rustflags_and_the_profile_set_cfgs() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @demo
        [profile.fast]
        inherits = "release"
        --- .cargo/config.toml
        include = ["more.toml"]
        build.rustflags = "--cfg general"
        --- .cargo/more.toml
        target.'cfg(all())'.rustflags = ["--cfg", 'mode="special"']
        --- src/lib.rs
        #[cfg(debug_assertions)] fn no() {}
        #[cfg(general)] fn no() {}
        #[cfg(mode = "special")] fn flagged() {}"#,
    );
    let project = tree
        .load_with("", |options| options.profile = Some("fast".into()))
        .unwrap();
    check_marks(&project);
    // As in cargo, flags in the environment replace those of the config.
    let is_replaced = ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"]
        .iter()
        .any(|name| std::env::var_os(name).is_some());
    let flagged = project.files[0].regions.last().unwrap();
    assert_eq!(flagged.compiled == crate::model::Compiled::No, is_replaced);
}

#[test]
fn the_errors_of_cargo_are_passed_on() {
    let error = Tree::new("--- Cargo.toml\n@demo").error("");
    assert!(
        error.starts_with("`cargo metadata` failed") && error.contains("no targets specified"),
        "{error}"
    );
}

#[test]
fn a_member_may_depend_on_its_published_self() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @twin
        [workspace]
        members = ["other"]
        [dev-dependencies]
        published = { package = "twin", version = "1" }
        --- src/lib.rs
        #[cfg(test)] fn yes() {}
        --- other/Cargo.toml
        @other
        --- other/src/lib.rs
        fn no() {}
        --- .cargo/config.toml
        source.crates-io.replace-with = "vendored"
        source.vendored.directory = "vendor"
        --- vendor/twin/Cargo.toml
        @twin
        --- vendor/twin/src/lib.rs
        --- vendor/twin/.cargo-checksum.json
        { "files": {} }"#,
    );
    assert_eq!(arguments(&tree, "", |_| {}), "--workspace --exclude other");
    check_marks(&tree.load());
}

#[test]
fn a_source_that_is_included_as_text_is_not_switched() {
    let tree = Tree::new(
        r#"--- Cargo.toml
        @demo
        --- src/lib.rs
        mod a; mod b; mod c;
        const A: &str = include_str!("a.rs");
        const B: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/b.rs"));
        --- src/a.rs
        --- src/b.rs
        --- src/c.rs"#,
    );
    check_files(
        &tree.load(),
        "src/a.rs Code Yes a (in compiler)
        src/b.rs Code Yes b (in compiler)
        src/c.rs Code Yes c
        src/lib.rs Code Yes",
    );
}
