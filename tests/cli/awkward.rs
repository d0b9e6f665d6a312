//! The projects of `tests/awkward`, whose verdicts and killers were established with plain cargo.

use crate::support::{Project, Run, fault, killers};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::Command;

const PORTABLE: &str = "TOUCHSTONE_PORTABLE";

macro_rules! projects {
    ($($name:ident)*) => {
        const PROJECTS: &[&str] = &[$(stringify!($name)),*];

        $(
            #[test]
            fn $name() {
                Sample::copy(stringify!($name)).agrees_with_plain_cargo();
            }
        )*

        mod generated {
            $(
                #[test]
                #[ignore = "rebuilds the project for every fault"]
                fn $name() {
                    super::Sample::copy(stringify!($name)).run(&["verify"]).exits(0);
                }
            )*
        }
    };
}

projects! {
    cfg_features const_eval doctest_killers edition_2015 expression_forms file_paths global_state
    hangs linked_sources listed_harness local_settings macro_code module_paths nested_cargo
    outside_paths
    own_main parent_member proc_macro_crate shared_file shared_port source_text split_workspace
    strict_no_std test_outcomes
}

/// Kills, exits, child processes and shared files, with none of Linux's own facilities.
#[test]
fn the_portable_path_gives_the_same_verdicts() {
    for name in ["test_outcomes", "shared_file"] {
        let sample = Sample {
            is_portable: true,
            ..Sample::copy(name)
        };
        sample.agrees_with_plain_cargo();
    }
}

#[test]
fn every_project_has_its_test() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/awkward");
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let mut names: Vec<String> = entries
        .filter(|entry| entry.path().join("expect.toml").exists())
        .map(|entry| entry.file_name().to_str().unwrap().replace('-', "_"))
        .collect();
    names.sort();
    assert_eq!(names, PROJECTS);
}

#[derive(Deserialize)]
struct Expected {
    #[serde(default)]
    cargo_args: Vec<String>,
    fault: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    file: PathBuf,
    line: u32,
    find: String,
    replace: String,
    verdict: String,
    killers: Vec<String>,
    why: String,
    #[serde(default)]
    rebuilt: bool,
}

struct Sample {
    project: Project,
    expected: Expected,
    is_portable: bool,
}

impl Sample {
    fn copy(name: &str) -> Sample {
        let project = Project::copy_of(&format!("awkward/{}", name.replace('_', "-")));
        if std::fs::rename(project.path("gitignore"), project.path(".gitignore")).is_ok() {
            let mut git = Command::new("git");
            git.args(["init", "-q"]).current_dir(project.path(""));
            assert!(git.status().unwrap().success());
        }
        let expected = toml::from_str(&project.read("expect.toml")).unwrap();
        Sample {
            project,
            expected,
            is_portable: std::env::var_os(PORTABLE).is_some(),
        }
    }

    fn run(&self, arguments: &[&str]) -> Run {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let free_port = listener.local_addr().unwrap().port().to_string();
        drop(listener);
        let mut command = self.project.command(arguments);
        command
            .args(["-j2", "--offline"])
            .args(&self.expected.cargo_args);
        command
            .env("AWKWARD_PORT", free_port)
            .envs(self.is_portable.then_some((PORTABLE, "1")))
            .output()
            .unwrap()
            .into()
    }

    fn write_config(&self) {
        let mut words = self.expected.cargo_args.iter();
        let manifest = words.find(|word| word.ends_with("Cargo.toml"));
        let workspace = manifest.and_then(|it| Path::new(it).parent());
        let workspace = workspace.unwrap_or(Path::new(""));
        let text = |text: &str| toml::Value::from(text).to_string();
        let table = |(number, case): (usize, &Case)| {
            let file = pathdiff::diff_paths(&case.file, workspace).unwrap();
            format!(
                "[[fault]]\nname = 'case {number}'\nfile = {}\nline = {}\nfind = {}\nreplace = {}\n",
                text(&file.to_str().unwrap().replace('\\', "/")),
                case.line,
                text(&case.find),
                text(&case.replace),
            )
        };
        let config: String = self.expected.fault.iter().enumerate().map(table).collect();
        let path = workspace.join("mutants.toml");
        self.project.write(path.to_str().unwrap(), config);
    }

    fn agrees_with_plain_cargo(&self) {
        self.write_config();
        let before = self.project.files();
        let run = self.run(&["mutate", "--families", "named", "--out", "../out"]);
        assert!(matches!(run.code, Some(0 | 2)), "{}", run.stderr);
        assert!(self.project.files() == before, "the project was changed");

        let evidence = self.project.json("../out/evidence.json");
        let mut wrong = Vec::new();
        for (number, case) in self.expected.fault.iter().enumerate() {
            let found = fault(&evidence, &format!("case {number}"));
            let verdict = found["verdict"].as_str().unwrap();
            let verdict = verdict.replace("unreached", "survived");
            let without_line = |name: String| name.split(" (line ").next().unwrap().to_owned();
            let mut names: Vec<_> = killers(&evidence, found)
                .into_iter()
                .map(without_line)
                .collect();
            names.sort();
            let place = format!("{}:{}", case.file.display(), case.line);
            if (&verdict, &names) != (&case.verdict, &case.killers) {
                wrong.push(format!(
                    "{place}: expected {} {:?}, got {verdict} {names:?}. {}",
                    case.verdict, case.killers, case.why
                ));
            }
            if found["engine"] == "rebuild" && !case.rebuilt {
                wrong.push(format!("{place}: `{}` was not switched", case.replace));
            }
        }
        assert!(wrong.is_empty(), "{}\n{}", wrong.join("\n"), run.stderr);
    }
}
