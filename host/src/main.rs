/// A tree is a great many small allocations, and with the system's allocator they are a fifth of a static fetch.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    domloader::cli::run(std::env::args_os()).into()
}
