//! The command line. The comments below are its help text.

use std::path::PathBuf;

use argh::FromArgs;

/// Measure Java programs and catch regressions. Exit status: 0 no regression, 1 a regression, 2 an error or a wrong
/// result. See docs/benchmarking.md.
#[derive(FromArgs)]
pub struct Options {
    #[argh(subcommand)]
    pub command: Command,
}

#[derive(FromArgs)]
#[argh(subcommand)]
pub enum Command {
    Compare(Compare),
    Counts(Counts),
    List(List),
    Show(ShowCommand),
    Report(Report),
    Trials(Trials),
    Slow(Slow),
}

/// Time two JVMs, or two versions of a program, in turn.
#[derive(FromArgs)]
#[argh(subcommand, name = "compare")]
pub struct Compare {
    /// the JVM to compare against: an executable or a git revision, then any options, as in 'java -Xint'
    #[argh(option)]
    pub base: String,
    /// the JVM under test, in the same form
    #[argh(option)]
    pub new: String,
    /// run only the benchmarks tagged quick, for three minutes at most
    #[argh(switch)]
    pub quick: bool,
    /// the suite file (default: the project's)
    #[argh(option)]
    pub suite: Option<PathBuf>,
    /// the folder of the base's programs (default: that of the suite file)
    #[argh(option)]
    pub base_root: Option<PathBuf>,
    /// the folder of the new side's programs (default: that of the suite file)
    #[argh(option)]
    pub new_root: Option<PathBuf>,
    /// leave out the benchmarks with this tag or part of a name
    #[argh(option)]
    pub skip: Vec<String>,
    /// seconds to measure for at most (default: 3600, or 170 with --quick)
    #[argh(option)]
    pub time: Option<u64>,
    /// pairs of runs before the first verdict; more give narrower intervals (default: 6)
    #[argh(option)]
    pub min_pairs: Option<usize>,
    /// pairs of runs of one benchmark at most (default: 100)
    #[argh(option)]
    pub max_pairs: Option<usize>,
    /// the folder for the JSON, Markdown and HTML (default: target/bench/results)
    #[argh(option)]
    pub output: Option<PathBuf>,
    /// tags or parts of names (default: every benchmark that is not optional)
    #[argh(positional)]
    pub filter: Vec<String>,
}

/// Check Merapi's own counts, which noise cannot touch, against a baseline.
#[derive(FromArgs)]
#[argh(subcommand, name = "counts")]
pub struct Counts {
    /// an executable or a git revision of Merapi (default: target/release/merapi)
    #[argh(option)]
    pub jvm: Option<String>,
    /// the suite file (default: the project's)
    #[argh(option)]
    pub suite: Option<PathBuf>,
    /// the baseline (default: counts.json beside the suite file)
    #[argh(option)]
    pub baseline: Option<PathBuf>,
    /// rewrite the baseline's counts, keeping its tolerances
    #[argh(switch)]
    pub update: bool,
    /// tags or parts of names (default: every benchmark tagged counts)
    #[argh(positional)]
    pub filter: Vec<String>,
}

/// List benchmarks with their thresholds and tags.
#[derive(FromArgs)]
#[argh(subcommand, name = "list")]
pub struct List {
    /// the suite file (default: the project's)
    #[argh(option)]
    pub suite: Option<PathBuf>,
    /// only the benchmarks tagged quick
    #[argh(switch)]
    pub quick: bool,
    /// list the Debian packages that they need instead
    #[argh(switch)]
    pub packages: bool,
    /// tags or parts of names
    #[argh(positional)]
    pub filter: Vec<String>,
}

/// Build one benchmark and print the shell command that runs it.
#[derive(FromArgs)]
#[argh(subcommand, name = "command")]
pub struct ShowCommand {
    /// the JVM (default: java)
    #[argh(option, default = "\"java\".into()")]
    pub jvm: String,
    /// the suite file (default: the project's)
    #[argh(option)]
    pub suite: Option<PathBuf>,
    /// the benchmark's whole name
    #[argh(positional)]
    pub name: String,
}

/// Show stored results again.
#[derive(FromArgs)]
#[argh(subcommand, name = "report")]
pub struct Report {
    /// also write the JSON, Markdown and HTML into this folder
    #[argh(option)]
    pub output: Option<PathBuf>,
    /// a results.json
    #[argh(positional)]
    pub results: PathBuf,
}

/// Test the quick gate on this machine: compare a JVM with itself, without and with a planted slowdown.
#[derive(FromArgs)]
#[argh(subcommand, name = "trials")]
pub struct Trials {
    /// an executable or a git revision, then any options
    #[argh(option)]
    pub jvm: String,
    /// the suite file (default: the project's)
    #[argh(option)]
    pub suite: Option<PathBuf>,
    /// comparisons with nothing planted (default: 20)
    #[argh(option, default = "20")]
    pub same: usize,
    /// comparisons with a slowdown planted in one benchmark, chosen at random (default: 10)
    #[argh(option, default = "10")]
    pub planted: usize,
    /// the planted slowdown, in percent (default: 10)
    #[argh(option, default = "10")]
    pub percent: u16,
}

/// Run a JVM more slowly. This is the wrapper that `trials` plants.
#[derive(FromArgs)]
#[argh(subcommand, name = "slow")]
pub struct Slow {
    /// the slowdown, in percent
    #[argh(positional)]
    pub percent: u16,
    /// the JVM's executable
    #[argh(positional)]
    pub executable: PathBuf,
    /// its arguments
    #[argh(positional, greedy)]
    pub arguments: Vec<String>,
}
