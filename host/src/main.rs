fn main() -> std::process::ExitCode {
    domloader::cli::run(std::env::args_os()).into()
}
