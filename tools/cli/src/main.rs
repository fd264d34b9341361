//! The `gaussip` program: parses the command line, runs a command, and reports how it ended.

// The printing macros panic on a closed pipe; see `gaussip::terminal`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod commands;
mod phone;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
use clap::{CommandFactory, FromArgMatches, Parser};
use gaussip::args::WrongCall;
use gaussip::{interrupt, note, terminal};

const FAILURE: u8 = 1;
const WRONG_CALL: u8 = 2;

/// Private, live audio over small radios or UDP
#[derive(Parser)]
#[command(name = "gaussip", version, max_term_width = 100)]
#[command(after_help = "Examples:
  gaussip demo                      Hear two simulated boards talk through loss
  gaussip pair --listen             Pair once; it prints the other person's command
  gaussip listen                    Wait for a call
  gaussip call NAME                 Call a paired peer
  gaussip COMMAND --help            More about a command")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let arguments = with_negative_numbers(Cli::command()).try_get_matches();
    let cli = match arguments.and_then(|arguments| Cli::from_arg_matches(&arguments)) {
        Ok(cli) => cli,
        Err(help) if is_help(&help) => help.exit(),
        Err(error) => return fail(&one_line(&error), WRONG_CALL),
    };
    match interrupt::install().and_then(|()| cli.command.run()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads our output has seen enough, as `head` does.
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) if error.is::<WrongCall>() => fail(&format!("{error:#}"), WRONG_CALL),
        Err(error) => fail(&format!("{error:#}"), FAILURE),
    }
}

/// Lets every option's own parser see a negative number, so that its complaint names the range.
fn with_negative_numbers(command: clap::Command) -> clap::Command {
    let allow = |arg: clap::Arg| {
        let takes_values = arg.get_action().takes_values();
        arg.allow_negative_numbers(takes_values)
    };
    command.mut_args(allow).mut_subcommands(with_negative_numbers)
}

fn fail(message: &str, code: u8) -> ExitCode {
    note!("gaussip: {}", terminal::printable(message));
    ExitCode::from(code)
}

fn is_help(error: &clap::Error) -> bool {
    !error.use_stderr() || error.kind() == DisplayHelpOnMissingArgumentOrSubcommand
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

/// Clap's complaint and its tips, without the usage paragraphs that follow them.
fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let complaints: Vec<String> = paragraphs
        .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"))
        .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    format!("{} (see --help)", complaints.join("; "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn arguments_of_every_command_are_consistent() {
        super::with_negative_numbers(<super::Cli as clap::CommandFactory>::command())
            .debug_assert();
    }
}
