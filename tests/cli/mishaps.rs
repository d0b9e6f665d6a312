//! Runaway faults, signals, and disks that take no more.

use crate::support::{Project, Run, fault};
use rustix::process::{Pid, Signal};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const MUTATE: [&str; 4] = [
    "mutate",
    "--families=named",
    "--no-doctests",
    "--out=../out",
];

/// While there is a file `stall` beside the project, `pause` starts a child and waits for ever.
const PAUSE: &str = r#"
pub fn pause(phase: &str) {
    let beside = std::path::PathBuf::from(std::env::var("BESIDE").unwrap());
    if std::fs::read_to_string(beside.join("stall")).is_ok_and(|stall| stall == phase) {
        let mut child = std::process::Command::new("sleep");
        std::os::unix::process::CommandExt::process_group(&mut child, 0).arg("600").spawn().unwrap();
        std::fs::write(beside.join("stalled"), "").unwrap();
        while beside.join("stall").exists() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}
"#;

fn pausing_project() -> Project {
    let project = Project::with_lib(&format!(
        r#"{PAUSE}
        pub fn double(value: u32) -> u32 {{ value * 2 }}
        #[test] fn doubles() {{ pause("baseline"); assert_eq!(double(5), 10); }}"#
    ));
    let script = r#"fn main() { println!("cargo:rerun-if-env-changed=BUILD"); pause("build"); }"#;
    project.write("build.rs", format!("{PAUSE}{script}"));
    let fault = r#"name = "double", in = "double", body = '{ pause("fault"); value }'"#;
    project.write(
        "mutants.toml",
        format!("fault = [{{ {fault} }}]\ntests.timeout = 600"),
    );
    project
}

fn mutate(project: &Project) -> Command {
    let mut command = project.command(&MUTATE);
    command.env("BESIDE", project.path(".."));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Returns once the run has got to that phase. No two calls may share `repeat`, or results are reused.
fn stalled_in(project: &Project, phase: &str, repeat: usize) -> Child {
    project.write("../stall", phase);
    let mut command = mutate(project);
    if phase == "build" {
        command.env("BUILD", repeat.to_string());
    }
    let mut run = command.arg(format!("--repeat={repeat}")).spawn().unwrap();
    wait_until(phase, || {
        assert!(run.try_wait().unwrap().is_none(), "it ended before {phase}");
        fs::remove_file(project.path("../stalled")).is_ok()
    });
    run
}

/// The limit only keeps a failure from being a hang.
#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(300), "no {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The processes that work in the project's folder, or in the copy of it.
fn processes_in(project: &Project) -> Vec<PathBuf> {
    let folder = project.path("").canonicalize().unwrap();
    let all = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path());
    all.filter(|it| {
        it.join("cwd")
            .read_link()
            .is_ok_and(|it| it.starts_with(&folder))
    })
    .collect()
}

fn reports(project: &Project) -> [String; 2] {
    ["../out/evidence.json", "../out/evidence.md"].map(|path| project.read(path))
}

/// Past the test harness's capture, so that it shows for a test that passes.
fn skip(why: &str) {
    let mut past_capture = std::io::stderr();
    writeln!(past_capture, "SKIPPED: {why}").unwrap();
}

#[test]
fn a_runaway_fault_is_stopped_and_classed() {
    let cases = [
        ("loops", "loop { std::hint::black_box(()); }", "hang"),
        (
            "blocks",
            "let lock = std::sync::Mutex::new(()); let _held = lock.lock(); let _again = lock.lock();",
            "hang",
        ),
        (
            "stops",
            r#"Command::new("sh").args(["-c", "kill -STOP $PPID"]).status();"#,
            "hang",
        ),
        ("recurses", "work();", "crash"),
        (
            "allocates",
            "let mut all = Vec::new(); loop { all.push(Vec::<u8>::with_capacity(1 << 26)); }",
            "memory",
        ),
        (
            "prints",
            "loop { std::io::Write::write_all(&mut std::io::stderr(), &[b'x'; 4096]); }",
            "hang",
        ),
        (
            "litters",
            r#"Command::new("sleep").arg("600").env_clear().spawn(); Command::new("sleep").arg("600").process_group(0).spawn(); panic!();"#,
            "panic",
        ),
    ];
    let project = Project::with_lib(
        "use std::{os::unix::process::CommandExt, process::Command};
        pub fn work() {}
        #[test] fn works() { work(); }",
    );
    let table = |(name, body, _)| {
        format!("[[fault]]\nname = '{name}'\nin = 'work'\nbody = '''{{ {body} }}'''\n")
    };
    project.write("mutants.toml", cases.map(table).concat());
    project
        .run(&[&MUTATE[..], &["--timeout=1.5"]].concat())
        .exits(0);
    let evidence = project.json("../out/evidence.json");
    for (name, _, cause) in cases {
        assert_eq!(
            fault(&evidence, name)["killers"][0]["cause"],
            cause,
            "{name}"
        );
    }
    wait_until("end of every process", || processes_in(&project).is_empty());
}

#[test]
fn the_portable_path_stops_a_deadlock_by_the_clock() {
    let project = Project::with_lib("pub fn work() {} #[test] fn works() { work(); }");
    let config = "[[fault]]\nname = 'waits'\nin = 'work'\nbody = '{ std::thread::park() }'";
    project.write("mutants.toml", config);
    let mut command = project.command(&MUTATE);
    command.arg("--timeout=0.5").env("TOUCHSTONE_PORTABLE", "1");
    Run::from(command.output().unwrap()).exits(0);
    let evidence = project.json("../out/evidence.json");
    let killer = &fault(&evidence, "waits")["killers"][0];
    assert_eq!(killer["cause"], "hang");
    // Linux's own path would have seen the threads, and said so.
    assert!(killer["message"].is_null(), "{killer}");
}

#[test]
fn a_build_that_never_ends_makes_its_fault_unviable() {
    let project = Project::with_lib("#[test] fn passes() {}");
    project.write("build.rs", "fn main() {}");
    let fault_table = "name = 'waits'\nin = 'main'\nbody = '{ loop { std::thread::park() } }'";
    project.write("mutants.toml", format!("[[fault]]\n{fault_table}"));
    let arguments = [&MUTATE[..], &["--build-timeout=1", "--engine=rebuild"]].concat();
    // With no viable fault there is nothing for the gate to judge.
    project.run(&arguments).exits(1);
    let evidence = project.json("../out/evidence.json");
    let waits = fault(&evidence, "waits");
    assert_eq!(waits["verdict"], "unviable");
    assert!(waits.to_string().contains("the build does not end"));
    wait_until("end of every process", || processes_in(&project).is_empty());
}

#[test]
fn a_signal_leaves_no_process_and_spoils_nothing() {
    let project = pausing_project();
    Run::from(mutate(&project).output().unwrap()).exits(0);
    let before = (project.files(), reports(&project));
    let cases = [
        ("fault", Signal::INT),
        ("fault", Signal::KILL),
        ("baseline", Signal::TERM),
        ("baseline", Signal::HUP),
        ("build", Signal::INT),
        ("build", Signal::KILL),
    ];
    for (index, (phase, signal)) in cases.into_iter().enumerate() {
        let run = stalled_in(&project, phase, index + 2);
        // Under `nohup` a hangup is rightly ignored.
        let is_heeded = signal != Signal::HUP || !ignores_hangups();
        let sent = if is_heeded { signal } else { Signal::TERM };
        rustix::process::kill_process(Pid::from_child(&run), sent).unwrap();
        let run = Run::from(run.wait_with_output().unwrap());
        assert_eq!(
            run.code,
            (signal != Signal::KILL).then_some(130),
            "{phase}: {}",
            run.stderr
        );
        wait_until("end of every process", || processes_in(&project).is_empty());
        assert!((project.files(), reports(&project)) == before, "{phase}");
    }
    fs::remove_file(project.path("../stall")).unwrap();
    project.write("../out/.touchstone-draft-left", "half");
    Run::from(mutate(&project).output().unwrap()).exits(0);
    assert!(!project.path("../out/.touchstone-draft-left").exists());
}

fn ignores_hangups() -> bool {
    let shell = Command::new("sh").args(["-c", "kill -HUP $$"]).status();
    shell.unwrap().success()
}

#[test]
fn a_second_run_waits_for_the_first() {
    let project = pausing_project();
    let first = stalled_in(&project, "baseline", 1);
    let mut second = mutate(&project).spawn().unwrap();
    let mut said = BufReader::new(second.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("waiting for another run")));
    fs::remove_file(project.path("../stall")).unwrap();
    for run in [first, second] {
        Run::from(run.wait_with_output().unwrap()).exits(0);
    }
}

/// Runs a shell script with mounts of its own, in which `"$@"` is `mutate`.
fn with_own_mounts(project: &Project, script: &str) -> Option<Run> {
    let run = |script: &str| {
        let inner = mutate(project);
        let mut command = Command::new("unshare");
        command
            .args(["-rm", "sh", "-c", script, "sh"])
            .current_dir(project.path(""));
        command.arg(inner.get_program()).args(inner.get_args());
        for (name, value) in inner.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.output().ok().map(Run::from)
    };
    run("mount -t tmpfs none src").filter(|tried| tried.code == Some(0))?;
    run(script)
}

#[test]
fn a_full_disk_is_an_error_and_never_a_verdict() {
    let project = pausing_project();
    Run::from(mutate(&project).output().unwrap()).exits(0);
    let before = (project.files(), reports(&project));
    let full_out = r#"cp -r ../out ../old && mount -t tmpfs -o size=1m none ../out && cp -r ../old/. ../out
        cat /dev/zero > ../out/filler; "$@"; code=$?; rm ../out/filler; diff -r ../old ../out && exit $code"#;
    let Some(run) = with_own_mounts(&project, full_out) else {
        return skip("a full disk needs `unshare -rm` and tmpfs");
    };
    run.exits(1).says("cannot write").says("No space left");
    let full_target = r#"mount -t tmpfs -o size=2m none target && "$@""#;
    with_own_mounts(&project, full_target)
        .unwrap()
        .exits(1)
        .says("is full");
    assert!((project.files(), reports(&project)) == before);
}

#[test]
fn a_read_only_output_folder_is_refused_before_any_build() {
    let project = pausing_project();
    project.write("../out/evidence.md", "old");
    let set_mode =
        |mode| fs::set_permissions(project.path("../out"), PermissionsExt::from_mode(mode));
    set_mode(0o555).unwrap();
    // Permissions do not bind root.
    let run = if tempfile::tempfile_in(project.path("../out")).is_ok() {
        with_own_mounts(&project, r#"mount --bind -o ro ../out ../out && "$@""#)
    } else {
        Some(mutate(&project).output().unwrap().into())
    };
    set_mode(0o755).unwrap();
    let Some(run) = run else {
        return skip("as root, a read-only folder needs `unshare -rm`");
    };
    run.exits(1).says("cannot write to the output folder");
    assert_eq!(project.read("../out/evidence.md"), "old");
    assert!(!project.path("target/touchstone/lab/build").exists());
}
