fn main() -> std::process::ExitCode {
    pwsh_terminal::main()
}
