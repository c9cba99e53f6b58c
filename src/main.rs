use std::path::PathBuf;

use clap::Parser;
use fleetwright::sandbox::{Options, Sandbox};
use jiff::SignedDuration;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Run the five emulated clouds, and print how to reach them as one line of JSON
    Sandbox {
        /// How long a cloud operation takes
        #[arg(long, env = "FLEETWRIGHT_DELAY", default_value = "2s")]
        delay: SignedDuration,
        /// Lift rate limits and quotas
        #[arg(long, env = "FLEETWRIGHT_NO_LIMITS")]
        no_limits: bool,
        /// A real Kubernetes cluster that stands in for every emulated one
        #[arg(long, env = "FLEETWRIGHT_KUBECONFIG", value_name = "FILE")]
        kubeconfig: Option<PathBuf>,
    },
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Command::Sandbox { delay, no_limits, kubeconfig } = Command::parse();
    let sandbox =
        Sandbox::start(Options { delay: delay.try_into()?, limits: !no_limits, kubeconfig }).await?;
    println!("{}", sandbox.manifest());
    Ok(tokio::signal::ctrl_c().await?)
}
