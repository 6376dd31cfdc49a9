//! Data flows one way, and every command explains itself.

use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

#[test]
fn no_module_uses_one_that_comes_after_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let order: Vec<&str> = lib.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    let uses = Regex::new(r"crate::(?:(\w+)|\{([\w, ]+)\})").unwrap();
    for entry in WalkDir::new(&source)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "rs"))
    {
        let top = entry
            .path()
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let Some(position) = order.iter().position(|module| *module == top) else { continue };
        let code = std::fs::read_to_string(entry.path()).unwrap();
        for used in uses.captures_iter(&code).flat_map(|found| found.extract::<1>().1[0].split(", ")) {
            assert!(!order[position + 1..].contains(&used), "{} uses {used}", entry.path().display());
        }
    }
}

#[test]
fn every_help_has_an_example() {
    let mut commands = vec![runform::cli::command()];
    while let Some(command) = commands.pop() {
        let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(example.contains("runform "), "{}", command.get_name());
        commands.extend(command.get_subcommands().filter(|command| !command.is_hide_set()).cloned());
    }
}
