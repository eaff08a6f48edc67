//! Snippets, colour and progress.

use std::process::Command;

use crate::project::{Project, Run};
use crate::tea;

/// What `krmgen generate` shows on a terminal, which `script` provides.
fn on_a_terminal(project: &Project, variables: &[(&str, &str)]) -> String {
    let (mut script, krmgen) = (Command::new("script"), env!("CARGO_BIN_EXE_krmgen"));
    if cfg!(target_os = "macos") {
        script.args(["-q", "/dev/null", krmgen, "generate"]);
    } else {
        script.args(["-qc", &format!("'{krmgen}' generate"), "/dev/null"]);
    }
    script.env_remove("NO_COLOR").env_remove("CLICOLOR").env("TERM", "xterm").envs(variables.iter().copied());
    Run::of(script.current_dir(&project.root)).stdout
}

#[test]
fn only_a_terminal_gets_colour_and_progress_and_no_color_is_honoured() {
    let project = tea::project();
    project.append(&format!("{}/resource.yaml", tea::CUP), "tokn: etag\n");
    let piped = project.run(&["generate"]).exits(2).stderr;
    assert!(piped.starts_with("error: ") && piped.contains("| tokn: etag\n") && !piped.contains('\x1b'), "{piped}");
    let shown = on_a_terminal(&project, &[]);
    assert!(shown.contains("Reading the protos") && shown.contains("\x1b[31merror:\x1b[0m"), "{shown:?}");
    let plain = on_a_terminal(&project, &[("NO_COLOR", "1")]);
    assert!(plain.ends_with(&piped.replace('\n', "\r\n")), "{plain:?}");
}

#[test]
fn a_proto_s_mistake_is_underlined_where_the_compiler_found_it() {
    let project = tea::project();
    let proto = "\u{feff}syntax = \"proto3\";\r\n// \x1b[2J é\r\nmessage Tin { Leaf leaf = 1; }\r\n";
    // The kinds' messages stay, or their absence would be told first.
    project.write(tea::PROTO, &format!("{proto}package example.tea.v1; message Pot {{}} message Cup {{}}"));
    let said = project.run(&["generate"]).exits(2).stderr;
    assert!(said.starts_with("error: protos/tea.proto:3: name 'Leaf' is not defined\n  help: "), "{said}");
    assert!(said.contains(" 2 | // ?[2J é\n 3 | message Tin { Leaf leaf = 1; }\n   :               ^^|^\n"), "{said}");
}
