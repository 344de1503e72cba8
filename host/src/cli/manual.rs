//! `domloader completions` and `domloader man`, both made from the definitions of the flags.

use std::path::PathBuf;
use std::{fs, io};

use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Exit, print};
use crate::{Error, ErrorKind};

const INSTALLING: &str = "\
Examples:
  domloader completions bash > ~/.local/share/bash-completion/completions/domloader
  domloader completions zsh > ~/.zfunc/_domloader
  domloader completions fish > ~/.config/fish/completions/domloader.fish";

const READING: &str = "\
Examples:
  domloader man | man -l -
  domloader man --output-dir ~/.local/share/man/man1";

#[derive(Args)]
#[command(after_help = INSTALLING)]
pub struct CompletionsArgs {
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(Args)]
#[command(after_help = READING)]
pub struct ManArgs {
    /// Write domloader.1, domloader-fetch.1 and so on into this folder
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

pub fn completions(args: &CompletionsArgs) -> Result<Exit, Error> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "domloader", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Exit::Complete)
}

pub fn man(args: &ManArgs) -> Result<Exit, Error> {
    let command = Cli::command().disable_help_subcommand(true);
    let failed = |error: io::Error| Error::new(ErrorKind::Io, format!("cannot write the man pages: {error}"));
    match &args.output_dir {
        Some(folder) => {
            fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder)).map_err(failed)?;
        }
        None => print(String::from_utf8_lossy(&one_page(command).map_err(failed)?).trim_end())?,
    }
    Ok(Exit::Complete)
}

/// The main page, and then each command with its options.
fn one_page(mut command: Command) -> io::Result<Vec<u8>> {
    command.build();
    let mut page = Vec::new();
    Man::new(command.clone()).render(&mut page)?;
    for subcommand in command.get_subcommands() {
        let (man, mut part) = (Man::new(subcommand.clone()), Vec::new());
        man.render_synopsis_section(&mut part)?;
        man.render_description_section(&mut part)?;
        man.render_options_section(&mut part)?;
        if subcommand.has_subcommands() {
            man.render_subcommands_section(&mut part)?;
        }
        let part = String::from_utf8_lossy(&part).replace("\n.SH ", "\n.SS ");
        page.extend(format!(".SH \"DOMLOADER {}\"\n{part}", subcommand.get_name().to_uppercase()).bytes());
    }
    Ok(page)
}
