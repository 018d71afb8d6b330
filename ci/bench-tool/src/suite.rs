//! The suite file: which programs there are, how each benchmark runs one, and what counts as a regression.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::format::Versioned;
use crate::workspace;

const VERSION: u32 = 1;
const DEFAULT_THRESHOLD: Percent = Percent(5.0);
const DEFAULT_TIMEOUT_SECONDS: u32 = 600;
pub const QUICK_TAG: &str = "quick";

/// Written with its sign, as in "5%", because a bare 0.5 could mean half a percent or a half.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Percent(pub f64);

impl TryFrom<String> for Percent {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
        let number = number.filter(|number| number.is_finite() && *number > 0.0);
        number.map(Self).ok_or_else(|| format!("{text:?} is not a percentage above zero, such as \"5%\""))
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Cache {
    /// Every run is a first run.
    #[default]
    Empty,
    /// The runs share a cache that untimed runs have filled.
    Warm,
}

/// Which runs must print the same.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    #[default]
    Same,
    SamePerSide,
    Ignored,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    #[serde(skip)]
    pub name: String,
    pub source: Option<PathBuf>,
    pub release: Option<u32>,
    pub classpath: Vec<PathBuf>,
    pub packages: Vec<String>,
    pub prepare: Option<String>,
    pub args: Vec<String>,
}

/// A benchmark or a group as written. A benchmark takes what it leaves out from its group.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    program: Option<String>,
    options: Option<Vec<String>>,
    args: Option<Vec<String>>,
    gate: Option<BTreeMap<String, Percent>>,
    cache: Option<Cache>,
    output: Option<Output>,
    expect: Option<String>,
    timeout: Option<u32>,
    optional: Option<bool>,
    tags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SuiteFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    programs: BTreeMap<String, Program>,
    #[serde(default)]
    groups: BTreeMap<String, Settings>,
    benchmarks: BTreeMap<String, Settings>,
}

pub struct Benchmark {
    pub name: String,
    pub program: Program,
    pub options: Vec<String>,
    pub args: Vec<String>,
    /// The metrics that are judged, each with its threshold.
    pub gate: BTreeMap<String, Percent>,
    pub cache: Cache,
    pub output: Output,
    pub expect: Option<String>,
    pub timeout: Duration,
    pub optional: bool,
    pub tags: Vec<String>,
}

pub struct Suite {
    folder: PathBuf,
    pub benchmarks: Vec<Benchmark>,
}

pub struct Filter<'a> {
    pub words: &'a [String],
    pub skip: &'a [String],
    /// A tag that every selected benchmark must have.
    pub tag: Option<&'a str>,
}

/// The part of a benchmark's name before the first slash.
pub fn group_of(name: &str) -> &str {
    name.split_once('/').map_or("", |(group, _)| group)
}

impl SuiteFile {
    fn resolve(&self, name: &str, own: &Settings) -> Result<Benchmark> {
        ensure!(!name.trim().is_empty() && !name.contains(char::is_control), "the name must be one line of text");
        let no_group = Settings::default();
        let group = self.groups.get(group_of(name)).unwrap_or(&no_group);
        let program = match own.program.as_ref().or(group.program.as_ref()) {
            Some(name) => {
                let program = self.programs.get(name).with_context(|| format!("there is no [programs.{name}]"))?;
                Program { name: name.clone(), ..program.clone() }
            }
            None => Program::default(),
        };
        let gate = own.gate.clone().or(group.gate.clone());
        let seconds = own.timeout.or(group.timeout).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let benchmark = Benchmark {
            name: name.into(),
            program,
            options: own.options.clone().or(group.options.clone()).unwrap_or_default(),
            args: own.args.clone().or(group.args.clone()).unwrap_or_default(),
            gate: gate.unwrap_or_else(|| [("wall".into(), DEFAULT_THRESHOLD)].into()),
            cache: own.cache.or(group.cache).unwrap_or_default(),
            output: own.output.or(group.output).unwrap_or_default(),
            expect: own.expect.clone().or(group.expect.clone()),
            timeout: Duration::from_secs(seconds.into()),
            optional: own.optional.or(group.optional).unwrap_or_default(),
            tags: [&group.tags[..], &own.tags[..]].concat(),
        };
        ensure!(!benchmark.gate.is_empty(), "`gate` names no metric");
        ensure!(seconds > 0, "`timeout` must be at least one second");
        ensure!(benchmark.args.len() + benchmark.program.args.len() > 0, "no `args` say what to run");
        Ok(benchmark)
    }
}

fn parse(text: &str) -> Result<Vec<Benchmark>> {
    toml::from_str::<Versioned>(text)?.require(VERSION)?;
    let file: SuiteFile = toml::from_str(text)?;
    for name in file.programs.keys() {
        let plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        ensure!(plain, "the program name {name:?} names a folder, so it may hold only letters, digits, - and _");
    }
    for group in file.groups.keys() {
        let used = file.benchmarks.keys().any(|name| group_of(name) == group);
        ensure!(used, "no benchmark is in the group {group:?}: its name would begin with \"{group}/\"");
    }
    let resolve = |(name, own)| file.resolve(name, own).with_context(|| format!("benchmark {name:?}"));
    file.benchmarks.iter().map(|(name, own)| (name.as_str(), own)).map(resolve).collect()
}

impl Benchmark {
    fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    fn matches(&self, word: &str) -> bool {
        self.has_tag(word) || self.name.contains(word)
    }

    /// An optional benchmark must be asked for by tag, group or whole name, so that "h2" does not bring "large/h2".
    fn is_asked_for(&self, word: &str) -> bool {
        if self.optional {
            self.has_tag(word) || self.name == word || group_of(&self.name) == word.trim_end_matches('/')
        } else {
            self.matches(word)
        }
    }
}

impl Suite {
    /// Reads `file`, or the project's suite.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let file = file.map_or_else(|| workspace::benchmarks().join("suite.toml"), Path::to_owned);
        let benchmarks = parse(&workspace::read(&file)?).with_context(|| file.display().to_string())?;
        let mut folder = std::path::absolute(file)?;
        folder.pop();
        Ok(Self { folder, benchmarks })
    }

    /// The folder that the suite's paths start from: `chosen`, or that of the suite file.
    pub fn root(&self, chosen: Option<&PathBuf>) -> Result<PathBuf> {
        let root = chosen.unwrap_or(&self.folder);
        root.canonicalize().with_context(|| format!("cannot open {}", root.display()))
    }

    pub fn benchmark(&self, name: &str) -> Result<&Benchmark> {
        let found = self.benchmarks.iter().find(|benchmark| benchmark.name == name);
        found.ok_or_else(|| anyhow!("no benchmark is named {name:?}; `ci/bench list` has the names"))
    }

    pub fn select(&self, filter: &Filter) -> Result<Vec<&Benchmark>> {
        for word in filter.words.iter().chain(filter.skip) {
            let known = self.benchmarks.iter().any(|benchmark| benchmark.matches(word));
            ensure!(known, "no benchmark has {word:?} as a tag or in its name; `ci/bench list` has the names");
        }
        let wanted = |benchmark: &&Benchmark| {
            let asked_for = match filter.words {
                [] => !benchmark.optional,
                words => words.iter().any(|word| benchmark.is_asked_for(word)),
            };
            asked_for
                && filter.tag.is_none_or(|tag| benchmark.has_tag(tag))
                && !filter.skip.iter().any(|word| benchmark.matches(word))
        };
        let selected: Vec<_> = self.benchmarks.iter().filter(wanted).collect();
        let tagged = filter.tag.map(|tag| format!(" with the tag {tag:?}")).unwrap_or_default();
        ensure!(!selected.is_empty(), "no benchmark{tagged} is selected");
        Ok(selected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"
        version = 1
        [programs.db]
        args = ["Main"]
        [groups]
        first = { program = "db", gate = { cpu = "2.5 %" }, tags = ["real"] }
        large = { program = "db", optional = true }
        [benchmarks]
        "first/db" = { tags = ["quick"] }
        "first/other" = { gate = { memory = "10%" }, cache = "warm" }
        "large/db" = {}
    "#;

    fn selected(words: &[&str], skip: &[&str], tag: Option<&str>) -> Result<Vec<String>> {
        let suite = Suite { folder: PathBuf::new(), benchmarks: parse(SAMPLE)? };
        let owned = |words: &[&str]| words.iter().map(|word| word.to_string()).collect::<Vec<_>>();
        let selected = suite.select(&Filter { words: &owned(words), skip: &owned(skip), tag })?;
        Ok(selected.iter().map(|benchmark| benchmark.name.clone()).collect())
    }

    #[test]
    fn benchmarks_inherit_from_their_group() {
        let benchmarks = parse(SAMPLE).unwrap();
        assert_eq!(benchmarks[0].gate["cpu"].0, 2.5);
        assert_eq!(benchmarks[0].tags, ["real", "quick"]);
        assert_eq!(benchmarks[1].gate.keys().collect::<Vec<_>>(), ["memory"]);
        assert_eq!(benchmarks[2].gate["wall"].0, 5.0);
    }

    #[test]
    fn filters_select_by_name_and_tag() {
        assert_eq!(selected(&[], &[], None).unwrap(), ["first/db", "first/other"]);
        assert_eq!(selected(&["db"], &[], None).unwrap(), ["first/db"]);
        assert_eq!(selected(&["large", "real"], &["quick"], None).unwrap(), ["first/other", "large/db"]);
        assert_eq!(selected(&[], &[], Some("quick")).unwrap(), ["first/db"]);
        assert!(selected(&["db", "typo"], &[], None).is_err());
    }

    #[test]
    fn mistakes_are_named() {
        for (from, to, message) in [
            ("version = 1", "version = 2\nfuture = 1", "has version 2"),
            ("version = 1", "", "no `version`"),
            ("\"10%\"", "\"0.1\"", "not a percentage"),
            ("cache =", "cash =", "unknown field `cash`"),
            ("programs.db", "programs.bd", "no [programs.db]"),
            ("programs.db", "programs.'../db'", "names a folder"),
            ("large =", "lrage =", "no benchmark is in the group"),
            ("{ memory = \"10%\" }", "{}", "names no metric"),
            ("first/other", "first/\\u001b[2J", "one line of text"),
            ("args = [\"Main\"]", "", "no `args`"),
        ] {
            let error = format!("{:#}", parse(&SAMPLE.replace(from, to)).err().expect(to));
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn the_projects_suite_names_sources_that_exist() {
        let suite = Suite::load(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../benchmarks/suite.toml"))).unwrap();
        for benchmark in &suite.benchmarks {
            assert!(suite.folder.join(benchmark.program.source.as_ref().unwrap()).is_dir(), "{}", benchmark.name);
        }
    }
}
