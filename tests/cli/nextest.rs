//! With nextest as the test tool, the real cargo-nextest says which tests run, and with what.

use crate::support::{Project, Run, fault, killers};

const LIB: &str = r#"
pub fn double(n: u32) -> u32 { n * 2 }
pub const SIZE: usize = 1 + 2;
pub fn size() -> usize { [0u8; SIZE].len() }
#[test]
fn seeded() {
    let Ok(seed) = std::env::var("SEED") else { return };
    assert_eq!(std::env::var("NEXTEST_TEST_NAME").unwrap(), "seeded");
    let expected = std::fs::read_to_string("made-by-setup").unwrap();
    assert_eq!(double(seed.parse().unwrap()).to_string(), expected.trim());
    assert_eq!(size(), 3);
}
#[test]
fn plain() { assert!(std::env::var("SEED").is_err()); assert_eq!(double(3), 6); }
#[test]
fn live() { panic!("it needs a service"); }
#[test]
#[ignore]
fn slow() { assert_eq!(double(3), 6); }
"#;
const CONFIG: &str = "
experimental = ['setup-scripts']
scripts.setup.seed.command = 'sh seed.sh'
[profile.default]
default-filter = 'not test(live)'
scripts = [{ filter = 'test(seeded)', setup = 'seed' }]
[profile.small]
default-filter = 'test(plain)'
";
const FAULT: &str = "replace * with + in double";

fn project() -> Project {
    let project = Project::with_lib(LIB);
    project.write(".config/nextest.toml", CONFIG);
    project.write(
        "seed.sh",
        "echo SEED=4 >>\"$NEXTEST_ENV\"\necho 8 >made-by-setup\n",
    );
    project
}

fn mutate(project: &Project, line: &str) -> Run {
    let line = format!("mutate --out=target/out --families=classic -j2 {line}");
    project.run(&Vec::from_iter(line.split_whitespace()))
}

fn killers_of(project: &Project, name: &str) -> String {
    let evidence = project.json("target/out/evidence.json");
    killers(&evidence, fault(&evidence, name)).join(" ")
}

#[test]
fn a_config_that_is_not_heeded_is_mentioned() {
    let project = project();
    let warning = ".config/nextest.toml has `default-filter`";
    mutate(&project, "-F [*].with").exits(4).says(warning);
    let run = mutate(&project, "-F [*].with --test-tool=cargo --skip-test live").exits(0);
    assert!(!run.stderr.contains(warning), "{}", run.stderr);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn its_profile_filters_and_setup_scripts_are_heeded() {
    let project = project();
    for (line, expected) in [
        ("-- --profile small", "plain"),
        (
            "-- -E test(seeded)|test(slow) --run-ignored all",
            "seeded slow",
        ),
        ("-- -- --skip seeded", "plain"),
    ] {
        mutate(&project, &format!("-F [*].with --test-tool=nextest {line}")).exits(0);
        assert_eq!(killers_of(&project, FAULT), expected, "{line}");
    }
    mutate(&project, "--test-tool=nextest").exits(0);
    assert_eq!(killers_of(&project, FAULT), "plain seeded");
    assert_eq!(killers_of(&project, "replace + with *"), "seeded");
    assert!(!project.path("made-by-setup").exists());
    project.run(&["replay", FAULT, "--out=target/out"]).exits(0);

    // The seed is now one that cannot tell the fault, so the stored kill must go.
    project.write(
        "seed.sh",
        "echo SEED=2 >>\"$NEXTEST_ENV\"\necho 4 >made-by-setup\n",
    );
    mutate(&project, "--test-tool=nextest").exits(0);
    assert_eq!(killers_of(&project, FAULT), "plain");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn the_tests_of_a_group_never_meet() {
    let test = |name| format!("#[test]\nfn {name}() {{ alone(); assert_eq!(double(3), 6); }}\n");
    let alone = "
        pub fn double(n: u32) -> u32 { n * 2 }
        #[cfg(test)]
        fn alone() {
            use std::io::{Read, Write};
            let mut server = std::net::TcpStream::connect(std::env::var(\"SERVER\").unwrap()).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(50));
            server.write_all(b\"x\").unwrap();
            let _ = server.read(&mut [0]);
        }\n";
    let project = Project::with_lib(&format!("{alone}{}{}", test("one"), test("two")));
    let config = "test-groups.db.max-threads = 1\nprofile.default.overrides = [{ filter = 'all()', test-group = 'db' }]";
    project.write(".config/nextest.toml", config);
    project.write("mutants.toml", "tests.tool = 'nextest'");

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = project.command(&["mutate", "--families=classic", "-j2"]);
    command.env("SERVER", listener.local_addr().unwrap().to_string());
    let (tell, heard) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        while let Ok((mut client, _)) = listener.accept() {
            let _ = std::io::Read::read(&mut client, &mut [0]);
            listener.set_nonblocking(true).unwrap();
            tell.send(listener.accept().is_ok()).unwrap();
            listener.set_nonblocking(false).unwrap();
        }
    });
    Run::from(command.output().unwrap()).exits(0);
    let had_company = Vec::from_iter(heard.try_iter());
    assert!(
        had_company.len() > 8 && !had_company.contains(&true),
        "{had_company:?}"
    );
}

#[test]
#[ignore = "needs cargo-nextest"]
fn what_cannot_be_followed_is_refused() {
    let project = project();
    let nextest = |line: &str| mutate(&project, &format!("--test-tool=nextest {line}"));
    nextest("-- --profile nope").exits(4).says("nope");
    project.write("seed.sh", "echo no database >&2; exit 1");
    nextest("").exits(4).says("no database");
    let wrapper = "experimental = ['wrapper-scripts']\nscripts.wrapper.quiet.command = 'true'\nprofile.default.scripts = [{ filter = 'all()', run-wrapper = 'quiet' }]";
    project.write(".config/nextest.toml", wrapper);
    nextest("").exits(1).says("through a wrapper script");
}
