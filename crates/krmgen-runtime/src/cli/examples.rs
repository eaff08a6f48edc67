//! The examples at the end of each subcommand's help.

/// For each subcommand: what an example does, and its arguments.
const EXAMPLES: &[(&str, &[(&str, &str)])] = &[
    (
        "run",
        &[
            ("Reconcile all objects in the current context's cluster", ""),
            ("Run as one of several replicas", "--leader-elect"),
            ("Reconcile one namespace against `krmgen mock`", "--namespace dev --endpoint http://127.0.0.1:8085"),
        ],
    ),
    (
        "plan",
        &[
            ("Hold a folder of manifests against the service, with no cluster", "-f manifests/"),
            ("Predict the controller exactly, and ask whether the service accepts", "-f manifests/ --live --validate"),
            (
                "Describe a pull request, deletions included",
                "-f manifests/ --base ../main/manifests/ --live -o markdown",
            ),
            ("Call nothing, and answer in JSON", "-f manifests/ --observed resources.json -o json"),
        ],
    ),
    (
        "export",
        &[
            ("One resource", "KIND NAME"),
            ("All of a kind under a parent", "KIND --parent PARENT > manifests.yaml"),
            ("All of every kind under a parent, for one namespace", "--parent PARENT --namespace prod"),
        ],
    ),
    ("pending", &[("All that waits in one namespace", "--namespace prod")]),
    (
        "approve",
        &[("Read one plan, and answer", "KIND NAME --namespace prod"), ("Approve all that waits", "--all --yes")],
    ),
    ("migrate", &[("Check every object in the current context's cluster", "check")]),
    ("argocd", &[("Write the patch, for `kubectl patch --patch-file`", "> health.json")]),
    ("install-crds", &[("Two kinds", "--kinds KIND,KIND --release NAME --release-namespace NAME")]),
    ("kinds", &[("Only the names, for a script", "-o name")]),
];

pub fn add_to(command: clap::Command, manager: &str) -> clap::Command {
    EXAMPLES.iter().fold(command, |command, (subcommand, examples)| {
        let show = |(what, args): &(&str, &str)| format!("  # {what}\n  {manager} {subcommand} {args}");
        let examples: Vec<_> = examples.iter().map(|example| show(example).trim_end().to_owned()).collect();
        command.mut_subcommand(subcommand, |help| help.after_help(format!("Examples:\n{}", examples.join("\n\n"))))
    })
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn every_example_parses() {
        for (subcommand, examples) in EXAMPLES {
            for (_, args) in *examples {
                let words = args.split_whitespace().take_while(|word| *word != ">");
                let parsed = crate::cli::Command::try_parse_from(["manager", subcommand].into_iter().chain(words));
                assert_eq!(parsed.err().map(|error| error.to_string()), None, "{subcommand} {args}");
            }
        }
    }
}
