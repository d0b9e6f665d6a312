//! A test that can never go on is convicted at once, and one that something may yet wake is not.

use crate::support::{Project, Run, fault, killers};
use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

const LIB: &str = "pub fn answers() -> bool { true }";
const FAULT: &str = "replace answers -> bool with false";

/// Each test waits for a byte, which comes late or never if the fault is on.
const TESTS: &str = r#"
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

fn pair() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let mut server = listener.accept().unwrap().0;
    if demo::answers() { server.write_all(b"x").unwrap(); }
    (client, server)
}

#[test]
fn own_socket() {
    let (mut client, _server) = pair();
    client.read_exact(&mut [0]).unwrap();
}

#[test]
fn own_child() {
    let mut child = Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    if demo::answers() { child.stdin.as_mut().unwrap().write_all(b"x").unwrap(); }
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
}

#[test]
fn with_a_time_limit() {
    let (mut client, _server) = pair();
    client.set_read_timeout(Some(Duration::from_millis(400))).unwrap();
    let _ = client.read(&mut [0]);
}

#[test]
fn with_a_late_thread() {
    let (mut client, mut server) = pair();
    std::thread::spawn(move || { std::thread::sleep(Duration::from_millis(400)); server.write_all(b"x") });
    client.read_exact(&mut [0]).unwrap();
}

#[test]
fn with_an_alarm() {
    unsafe extern "C" { fn ualarm(micros: u32, again: u32) -> u32; fn signal(number: i32, handler: extern "C" fn(i32)) -> usize; fn _exit(code: i32) -> !; }
    extern "C" fn end(_: i32) { unsafe { _exit(1) } }
    let (mut client, _server) = pair();
    unsafe { signal(14, end); ualarm(400_000, 0); }
    client.read_exact(&mut [0]).unwrap();
}

#[test]
fn with_an_orphan() {
    let script = if demo::answers() { "echo" } else { "(sleep 0.4; echo) &" };
    let mut child = Command::new("sh").args(["-c", script]).stdout(Stdio::piped()).spawn().unwrap();
    child.wait().unwrap();
    child.stdout.unwrap().read_exact(&mut [0]).unwrap();
}

#[test]
fn with_a_server_outside() {
    let mut client = TcpStream::connect(std::env::var("SERVER").unwrap()).unwrap();
    client.write_all(&[demo::answers().into()]).unwrap();
    client.read_exact(&mut [0]).unwrap();
}
"#;

/// It answers a zero late.
fn start_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut byte = [0];
            if stream.read_exact(&mut byte).is_ok() && byte == [0] {
                std::thread::sleep(Duration::from_millis(400));
            }
            let _ = stream.write_all(b"x");
        }
    });
    address
}

#[test]
fn only_a_wait_that_nothing_can_end_is_a_deadlock() {
    let project = Project::with_lib(LIB);
    project.write("tests/waits.rs", TESTS);
    let mut command = project.command(&["mutate", "-j2", "--re=with false", "--out=out"]);
    Run::from(command.env("SERVER", start_server()).output().unwrap()).exits(0);
    let evidence = project.json("out/evidence.json");
    let killers = fault(&evidence, FAULT)["killers"]
        .as_array()
        .unwrap()
        .iter();
    let mut killers = Vec::from_iter(killers.map(|it| {
        let test = &evidence["tests"][it["test"].as_u64().unwrap() as usize];
        let is_deadlock = it["message"] == "every thread waits for another";
        (test["name"].as_str().unwrap(), is_deadlock)
    }));
    killers.sort_unstable();
    let expected = [
        ("own_child", true),
        ("own_socket", true),
        ("with_an_alarm", false),
    ];
    assert_eq!(killers, expected);
}

#[test]
fn tests_that_read_their_number_get_no_worker_beyond_the_jobs() {
    let test = |number| {
        format!(
            r#"#[test] fn t{number}() {{
                answers();
                std::thread::sleep(std::time::Duration::from_millis(100));
                assert!(std::env::var("TOUCHSTONE_WORKER").unwrap().parse::<u8>().unwrap() < 2);
            }}"#
        )
    };
    let project = Project::with_lib(&format!("{LIB}{}", String::from_iter((0..6).map(test))));
    project.run(&["mutate", "-j2", "--out=out"]).exits(2);
    let evidence = project.json("out/evidence.json");
    assert_eq!(fault(&evidence, FAULT)["verdict"], "survived");
    assert_eq!(evidence["notices"], serde_json::json!([]));
}

#[test]
fn tests_on_one_fixed_port_run_side_by_side_where_they_can_have_networks_of_their_own() {
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let test = |number| {
        format!(
            r#"#[test] fn t{number}() {{
                let _listener = std::net::TcpListener::bind("{port}").unwrap();
                std::net::TcpStream::connect("{port}").unwrap();
                std::thread::sleep(std::time::Duration::from_millis(50));
                assert!(answers() || {number} > 0);
            }}"#
        )
    };
    let project = Project::with_lib(&format!("{LIB}{}", String::from_iter((0..3).map(test))));
    project.run(&["mutate", "-j2", "--out=out"]).exits(0);
    let evidence = project.json("out/evidence.json");
    assert_eq!(killers(&evidence, fault(&evidence, FAULT)), ["t0"]);
    let mut unshare = std::process::Command::new("unshare");
    let are_allowed = unshare
        .args(["-rn", "true"])
        .output()
        .unwrap()
        .status
        .success();
    let are_serial = evidence["notices"]
        .to_string()
        .contains("take a fixed port");
    assert_eq!(are_serial, !are_allowed);
}
