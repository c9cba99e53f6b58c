//! The command line: the commands that run the service, and a client that uses only the public API.

mod dev;
mod local;
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// One REST API for managed Kubernetes on Alibaba, Tencent, Huawei, Open Telekom Cloud and IONOS
#[derive(Parser)]
#[command(version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the API and the workers
    Serve(serve::Serve),
    /// Run the five emulated clouds, and print how to reach them as one line of JSON
    Sandbox(dev::SandboxFlags),
    /// Run the service on emulated clouds, with a project and accounts ready to use
    Dev(dev::Dev),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // It fails only if a provider is installed already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let run = async {
        match cli.command {
            Command::Serve(serve) => serve.run().await,
            Command::Sandbox(sandbox) => sandbox.run().await,
            Command::Dev(dev) => dev.run().await,
        }
    };
    match tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| runtime.block_on(run)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
