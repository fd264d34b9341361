//! What holds for every command.

use crate::support::{Scratch, glide};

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
fn a_closed_pipe_that_costs_a_file_is_a_failure() {
    let scratch = Scratch::new();
    scratch.write_wav("in.wav", 16_000, &glide(16_000, 16_000).repeat(3));
    scratch.succeeds("simulate in.wav -o out.wav --capture air.pcapng");
    for arguments in ["simulate in.wav -o - --capture new", "inspect air.pcapng --list --html new"]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let output = scratch.command(arguments).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("no file was written"));
    }
}

#[test]
fn results_go_to_standard_error_when_an_output_has_standard_output() {
    let scratch = Scratch::new();
    scratch.write_wav("in.wav", 16_000, &glide(16_000, 1_600));
    for (arguments, ending) in [
        ("simulate in.wav -o -", None),
        ("simulate in.wav -o /dev/stdout", None),
        ("tune in.wav --spacings 40 --divisors 2 --html -", Some("</html>")),
    ] {
        let output = scratch.command(&format!("{arguments} --json")).output().unwrap();
        assert!(serde_json::from_slice::<serde_json::Value>(&output.stderr).unwrap().is_object());
        match ending {
            Some(ending) => assert!(output.stdout.ends_with(ending.as_bytes())),
            None => assert_eq!(output.stdout.len(), 44 + 2 * 1_600),
        }
    }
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
