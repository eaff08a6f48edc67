//! `--help`, `--version` and completions.

use std::process::Command;

use crate::project::{Project, Run};

fn commands(project: &Project) -> Vec<String> {
    let help = project.ok(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    names.map(str::to_owned).collect()
}

#[test]
fn every_command_has_examples_whose_flags_exist() {
    let project = Project::empty();
    let commands = commands(&project);
    assert!(commands.contains(&"init".to_owned()), "{commands:?}");
    for command in commands {
        let help = project.ok(&[&command, "--help"]).stdout;
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("{command} has no examples"));
        for example in examples.lines() {
            let words = example.split_whitespace().skip(1).take_while(|word| !["|", ">", "--"].contains(word));
            // A wrong flag is refused before this is reached.
            let arguments: Vec<_> = words.chain(["--help"]).collect();
            assert!(arguments.contains(&command.as_str()), "{example}");
            project.ok(&arguments);
        }
    }
}

#[test]
fn the_version_is_the_package_s() {
    assert_eq!(Project::empty().ok(&["--version"]).stdout, format!("krmgen {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::empty();
    project.write("krmgen.bash", &project.ok(&["completions", "bash"]).stdout);
    let complete = |line: &str| {
        let script = format!(
            "source krmgen.bash; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _krmgen krmgen \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        Run::of(Command::new("bash").args(["-c", &script]).current_dir(&project.root)).exits(0).stdout
    };
    assert_eq!(complete("krmgen gen"), "generate\n");
    assert_eq!(complete("krmgen init --dom"), "--domain\n");
}
