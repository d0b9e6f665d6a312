fn main() -> std::process::ExitCode {
    cargo_touchstone::run()
}
