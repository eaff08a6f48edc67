//! A manager for the three cloud kinds alone. A cluster that runs `krmgen-gcp` does not need it.

fn main() -> std::process::ExitCode {
    krmgen_runtime::main("app-backend-cloud", &app_backend::CLOUD_KINDS)
}
