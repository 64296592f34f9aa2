//! The `quadrop` command.

fn main() -> std::process::ExitCode {
    quadrop::cli::run(std::env::args_os()).into()
}
