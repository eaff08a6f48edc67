//! `krmgen completions`.

use clap_complete::Shell;

use super::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen completions bash > ~/.local/share/bash-completion/completions/krmgen
  krmgen completions zsh > ~/.zfunc/_krmgen
  krmgen completions fish > ~/.config/fish/completions/krmgen.fish")]
pub struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(mut krmgen: clap::Command, arguments: &Arguments) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut krmgen, "krmgen", &mut script);
    super::print(&String::from_utf8_lossy(&script))
}
