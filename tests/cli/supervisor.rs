//! Builds and tests cannot harm the user's files, and leave nothing behind.

use crate::support::{Project, Run, fault, killers};
use std::process::Command;

const DOUBLE: &str = "pub fn double(value: u32) -> u32 { value * 2 }\n";
const FAULT: &str = "[[fault]]\nname = 'double'\nin = 'double'\nfind = '*'\nreplace = '+'\n";

/// Tests find the user's folder in `OWN`.
fn mutate(project: &Project, more: &[&str]) -> Run {
    let mut command = project.command(&[
        "mutate",
        "--families=named",
        "--no-doctests",
        "--out=../out",
    ]);
    command.args(more).env("OWN", project.path(""));
    command.output().unwrap().into()
}

fn with_test(body: &str) -> Project {
    let project = Project::with_lib(&format!(
        r#"{DOUBLE}
        #[test] fn t() {{
            #[allow(unused)] use std::{{fs, path::Path, process::Command}};
            #[allow(unused)] let own = std::path::PathBuf::from(std::env::var("OWN").unwrap());
            {body}
        }}"#
    ));
    project.write("mutants.toml", FAULT);
    project
}

#[test]
fn no_write_reaches_the_project_by_any_way() {
    let project = with_test(
        r#"let script = "echo x > kept; echo x > new; rm kept; mv kept other; chmod 0 kept; mkdir made; \
            ln kept $TMPDIR/hard && echo x > $TMPDIR/hard; ln -s $PWD/later $TMPDIR/soft; echo x > $TMPDIR/soft; mv $PWD $PWD.old";
        Command::new("sh").args(["-c", script]).current_dir(&own).status().unwrap();
        assert!(fs::write(own.join("src/../kept"), "x").is_err());
        assert_eq!(double(5), 10);"#,
    );
    project.write("kept", "precious");
    let script =
        r#"fn main() { let _ = std::fs::write(std::env::var("OWN").unwrap() + "/kept", "x"); }"#;
    project.write("build.rs", script);
    let (before, mode) = (
        project.files(),
        project.path("kept").metadata().unwrap().permissions(),
    );
    for engine in ["--engine=auto", "--engine=rebuild"] {
        mutate(&project, &[engine])
            .exits(0)
            .says("cannot write to your project");
        assert_eq!(project.files(), before);
        assert_eq!(project.path("kept").metadata().unwrap().permissions(), mode);
        assert!(!project.path("made").exists());
    }
}

#[test]
fn a_refused_write_is_explained_and_the_config_can_allow_it() {
    let project =
        with_test(r#"fs::write(own.join("cache/x"), "x").unwrap(); assert_eq!(double(5), 10);"#);
    project.write("cache/x", "");
    mutate(&project, &[])
        .exits(4)
        .says("cache/x`, since it is one of your own files")
        .says("`writable`");
    project.write(
        "mutants.toml",
        format!("{FAULT}[files]\nwritable = ['cache']"),
    );
    mutate(&project, &[]).exits(0);
    assert_eq!(project.read("cache/x"), "x");
    project.write(
        "mutants.toml",
        format!("{FAULT}[files]\nunsupervised = true"),
    );
    mutate(&project, &[]).exits(0).says("are not supervised");
}

#[test]
fn a_search_for_the_outermost_manifest_ends_in_the_copy() {
    let project = with_test(
        r#"let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        assert_eq!(here.ancestors().filter(|it| it.join("Cargo.toml").exists()).last(), Some(here));
        assert_eq!(double(5), 10);"#,
    );
    mutate(&project, &[]).exits(0);
}

#[test]
fn what_a_cell_leaves_elsewhere_is_undone() {
    let project = with_test(
        r#"let beside = own.join("../beside");
        assert_eq!(fs::read_to_string(beside.join("state")).unwrap(), "clean");
        fs::File::create_new(beside.join("lock")).unwrap();
        std::os::unix::net::UnixListener::bind(beside.join("socket")).unwrap();
        fs::create_dir_all(beside.join("deep/er")).unwrap();
        fs::write(beside.join("state"), "dirty").unwrap();
        fs::rename(beside.join("folder"), beside.join("deep/er/moved")).unwrap();
        assert!(Command::new("rm").arg(beside.join("link")).status().unwrap().success());
        assert!(double(5) > 0);"#,
    );
    project.write("../beside/state", "clean");
    project.write("../beside/folder/inner", "kept");
    project.link("../beside/link", "state");
    mutate(&project, &[]).exits(2);
    assert_eq!(
        fault(&project.json("../out/evidence.json"), "double")["verdict"],
        "survived"
    );
    assert_eq!(project.path("../beside").read_dir().unwrap().count(), 3);
    assert_eq!(
        project.read("../beside/link") + &project.read("../beside/folder/inner"),
        "cleankept"
    );
}

#[test]
fn git_sees_the_tree_under_test_and_never_changes_the_users_repository() {
    let project = with_test(
        r#"let git = |words: &str| Command::new("git").args(words.split(' ')).output().unwrap();
        assert_eq!(git("ls-files samples").stdout, b"samples/one\n");
        assert_eq!(git("show HEAD:samples/one").stdout, b"1");
        assert!(fs::read_to_string(".git/HEAD").unwrap().starts_with("ref: "));
        assert!(git("tag made").status.success());
        assert!(!Command::new("git").arg("status").current_dir(std::env::temp_dir()).status().unwrap().success());
        assert_eq!(double(5), 10);"#,
    );
    project.write("samples/one", "1");
    let git = |words: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
        let output = git
            .args(words.split(' '))
            .current_dir(project.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    };
    for words in ["init", "add .", "commit -m one", "worktree add ../linked"] {
        git(words);
    }
    mutate(&project, &[]).exits(0);
    mutate(&project, &["--manifest-path=../linked/Cargo.toml"]).exits(0);
    assert_eq!(git("tag"), b"");
}

#[test]
fn a_test_that_reads_a_source_finds_the_patch_there_and_no_guards() {
    let project = Project::with_lib(
        "pub fn sum(a: u8, b: u8) -> u8 { a + b }\npub const WIDTH: usize = 5 - 3;\npub type Row = [u8; WIDTH];\n",
    );
    project.write(
        "tests/style.rs",
        r#"
        #[test] fn is_short() { assert!(std::fs::read("src/lib.rs").unwrap().len() < 120); }
        #[test] fn never_multiplies() { assert!(!std::fs::read_to_string("tests/../src/lib.rs").unwrap().contains('*')); }
        #[test] fn never_divides() {
            let found = std::process::Command::new("grep").args(["-q", "/", "src/lib.rs"]).status();
            assert_eq!(found.unwrap().code(), Some(1));
        }
        #[test] fn sums() { assert_eq!(demo::sum(2, 2), 4); }"#,
    );
    project
        .run(&["mutate", "--families=classic", "--out=../out"])
        .exits(2);
    let evidence = project.json("../out/evidence.json");
    assert_eq!(evidence["notices"], serde_json::json!([]));
    for (name, engine, expected) in [
        (
            "replace + with * in sum",
            "switch",
            &["never_multiplies"][..],
        ),
        ("replace + with - in sum", "switch", &["sums"]),
        ("replace - with /", "rebuild", &["never_divides"]),
        ("replace - with +", "rebuild", &[]),
    ] {
        let fault = fault(&evidence, name);
        assert_eq!(fault["engine"], engine, "{name}");
        assert_eq!(killers(&evidence, fault), expected, "{name}");
    }
}
