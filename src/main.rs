fn main() -> std::process::ExitCode {
    fleetwright::cli::main()
}
