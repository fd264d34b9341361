//! What holds for every command.

use crate::support::Scratch;

#[test]
fn a_wrong_call_gets_one_line_and_exit_code_2() {
    let scratch = Scratch::new();
    scratch.fails("completoins", 2, "a similar subcommand exists");
    scratch.fails("completions", 2, "<SHELL>");
}

#[test]
fn completions_cover_the_commands() {
    assert!(Scratch::new().succeeds("completions bash").contains("completions"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = Scratch::new();
    let output = scratch.command("completions bash").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn every_command_has_a_man_page_with_an_example() {
    let scratch = Scratch::new();
    scratch.succeeds("manual -o .");
    let pages = scratch.names();
    assert!(pages.contains(&"gaussip-encode.1".into()) && pages.contains(&"gaussip.1".into()));
    for page in pages.iter().filter(|page| page.matches('-').count() < 2) {
        assert!(String::from_utf8(scratch.read(page)).unwrap().contains("Example"), "{page}");
    }
}
