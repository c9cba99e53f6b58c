//! The command line: the commands that run the service, and a client that uses only the public API.

mod client;
mod dev;
mod instance;
mod local;
mod runtime;
mod serve;

use std::{io::ErrorKind, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use tokio::runtime::{Builder, Runtime};

const EXIT_CODES: &str =
    "Exit codes: 0 done; 1 failed; 2 bad usage; 3 timed out while waiting; 4 the plan has changes.";

#[derive(Parser)]
#[command(version, about, max_term_width = 110, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: client::Connection,
}

#[derive(Subcommand)]
enum Command {
    /// Run the API and the workers
    Serve(serve::Serve),
    /// Run the service on emulated clouds, with a project and accounts ready to use
    Dev(dev::Dev),
    /// Run the five emulated clouds, and print how to reach them as one line of JSON
    Sandbox(dev::SandboxFlags),
    #[command(flatten)]
    Client(client::Command),
    /// Print a completion script, as in `source <(fleetwright completions bash)`
    #[command(alias = "completion")]
    Completions { shell: clap_complete::Shell },
}

/// How a command ended, if not in an error.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    Failed = 1,
    TimedOut = 3,
    ChangesPending = 4,
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(exit) => ExitCode::from(exit as u8),
        // Whoever read the output, such as `head`, has had enough.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{} {error:#}", console::style("error:").for_stderr().red().bold());
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<Exit> {
    // It fails only if a provider is installed already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    match cli.command {
        Command::Serve(serve) => runtime::for_service()?.block_on(serve.run(cli.connection.data_dir))?,
        Command::Dev(dev) => runtime::for_service()?.block_on(dev.run(cli.connection.data_dir))?,
        Command::Sandbox(sandbox) => Runtime::new()?.block_on(sandbox.run())?,
        Command::Client(command) => {
            return Builder::new_current_thread().enable_all().build()?.block_on(command.run(cli.connection));
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fleetwright", &mut script);
            std::io::Write::write_all(&mut std::io::stdout(), &script)?;
        }
    }
    Ok(Exit::Done)
}
