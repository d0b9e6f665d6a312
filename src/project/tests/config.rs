use super::{Tree, check_files};

const PACKAGE: &str = "--- Cargo.toml\n@demo\n[features]\nx = []\n--- src/lib.rs\n";

#[test]
fn a_mistake_gets_its_line_and_cause() {
    let tree = Tree::new(&format!(
        "{}--- secret.md\n",
        PACKAGE.replace("--- ", "--- in/")
    ));
    let check = |config: &[u8], expected: &str| {
        tree.write("in/mutants.toml", config);
        let error = tree.error("in");
        assert!(error.contains(expected), "{error}");
    };
    check(
        b"\xef\xbb\xbf[tests]\r\nskipp = []\r\n",
        "mutants.toml:2: unknown key `skipp`\nhelp: did you mean `skip`?",
    );
    check(
        b"\n[[fault]]\nfind = 'x'",
        "mutants.toml:2: missing key `name`",
    );
    let deep = "(".repeat(1001) + &")".repeat(1001);
    check(
        format!("[generate]\nerror_values = ['{deep}']").as_bytes(),
        "mutants.toml:2: brackets nest deeper than the limit of 1000",
    );
    check(b"\n\nout = ", "mutants.toml:3: ");
    check(
        b"new = 1\nformat = 2",
        "mutants.toml:2: this config has format 2",
    );
    check(
        b"[tests]\ntimeout = -1",
        "mutants.toml:2: a test cannot have -1 seconds",
    );
    let utf16 = "\u{feff}\r\noutt = 'é'".encode_utf16();
    check(
        &Vec::from_iter(utf16.flat_map(u16::to_le_bytes)),
        "mutants.toml:2: unknown key `outt`",
    );
    check(b"\nout = '\xe9'", "line 2: a byte is not UTF-8");
    check(
        b"\ntarget = 'nowhere'",
        "mutants.toml:2: there is no `in/nowhere/Cargo.toml`",
    );
    check(
        b"[specs]\nfiles = [\n'*.md']",
        "mutants.toml:3: `*.md` matches no file",
    );
    check(
        b"[specs]\nfiles = ['../*.md']",
        "mutants.toml:2: `../*.md` leads outside the workspace",
    );
    check(
        b"out = 'new/../../out'",
        "`new/../../out` leads outside the workspace",
    );
    check(
        b"[[fault]]\nname = 'a'\nfile = '../secret.md'",
        "mutants.toml:3: `../secret.md` leads outside",
    );
    check(
        b"[[fault]]\nname = 'a'\npatch = 'x.diff'",
        "mutants.toml:3: cannot read the patch",
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../secret.md", tree.root.join("in/link.md")).unwrap();
        check(
            b"[[fault]]\nname = 'a'\nfile = 'link.md'",
            "`link.md` leads outside",
        );
        check(b"specs.files = ['*.md']", "`*.md` leads outside");
    }
}

#[test]
fn only_an_explicit_config_must_exist() {
    let tree = Tree::new(PACKAGE);
    let usual = tree.config(None).unwrap();
    assert_eq!(usual.path, tree.root.join("mutants.toml"));
    assert!(tree.config(Some(&usual.path)).is_err());
}

#[test]
fn the_files_that_a_config_names_are_read() {
    let tree = Tree::new(&format!(
        r#"{}
        --- mutants.toml
        target = "app"
        fault = [{{ name = "a", file = "./data/a.txt" }}, {{ name = "b", patch = "b.diff" }}]
        specs = {{ files = ["specs/**/*.md"], exclude = ["specs/old/*"], search = ["*.yaml"] }}
        --- app/data/a.txt
        --- app/data/b ä.txt
        --- specs/a.md
        --- specs/old/c.md
        --- case.yaml"#,
        PACKAGE.replace("--- ", "--- app/")
    ));
    tree.write("specs/deep/b.md", b"\xff\xfeK\x001\x00");
    tree.write(
        "b.diff",
        "--- \"a/app/data/b \\303\\244.txt\"\r\n+++ \"b/app/data/b \\303\\244.txt\"\r\n",
    );
    let project = tree.load();
    check_files(
        &project,
        "data/a.txt Data Yes\ndata/b ä.txt Data Yes\nsrc/lib.rs Code Yes",
    );
    let documents = project
        .specs
        .iter()
        .chain(&project.searched)
        .chain(&project.patches);
    let paths: Vec<_> = documents.map(|document| document.path.as_str()).collect();
    assert_eq!(
        paths,
        [
            "../specs/a.md",
            "../specs/deep/b.md",
            "../case.yaml",
            "b.diff"
        ]
    );
    assert_eq!(project.specs[1].text.as_str(), "K1");
}

#[test]
fn the_config_of_cargo_mutants_is_honoured() {
    let tree = Tree::new(&format!(
        r#"{PACKAGE}
        --- mutants.toml
        generate.exclude_files = ["own.rs"]
        --- .cargo/mutants.toml
        exclude_globs = ["theirs.rs"]
        profile = "release"
        copy_vcs = true
        additional_cargo_test_args = ["--features=x", "--all-targets", "--odd", "--", "--include-ignored"]"#
    ));
    let config = tree.config(None).unwrap().config;
    assert_eq!(config.generate.exclude_files, ["own.rs", "theirs.rs"]);
    assert_eq!(config.tests.args, ["--include-ignored"]);
    let project = tree.load();
    assert_eq!(
        project.cargo_arguments.join(" "),
        "-p demo@1.0.0 --features x --all-targets --profile release"
    );
    let notices = [
        ".cargo/mutants.toml: `copy_vcs` has no meaning here; Touchstone decides what its copy needs",
        ".cargo/mutants.toml: in `additional_cargo_test_args`, `--odd` has no meaning here",
    ];
    assert_eq!(project.notices, notices);
}

#[test]
fn a_space_that_only_looks_like_one_is_named() {
    let tree = Tree::new("--- mutants.toml\nout =\u{a0}'reports'");
    assert!(tree.error("").contains("no-break"), "{}", tree.error(""));
}
