//! The `papan` program.

fn main() -> std::process::ExitCode {
    papan::run_cli()
}
