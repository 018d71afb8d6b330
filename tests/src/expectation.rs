//! The output that a test expects: a text for its oldest JDK, and the lines that each later JDK changes.

use std::collections::BTreeMap;

const START: &str = "\n/* Expected output:\n";
const CHANGES: &str = "\n/* Since JDK ";
const END: &str = "*/\n";
/// Begins a change: `@@ 7 2` stands for two lines from the seventh on, and what follows takes their place.
const HUNK: &str = "@@ ";

/// The whole text, by the first release that prints it. The oldest counts as release zero.
#[derive(Clone, Default)]
pub struct Expectation(BTreeMap<u32, String>);

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn apply(changes: &str, old: &str) -> Option<String> {
    let (old, mut new, mut next) = (lines(old), String::new(), 0);
    for line in lines(changes) {
        match line.strip_prefix(HUNK).and_then(|hunk| hunk.trim_end().split_once(' ')) {
            Some((first, count)) => {
                let start = first.parse::<usize>().ok()?.checked_sub(1)?;
                new += &old.get(next..start)?.concat();
                next = start + count.parse::<usize>().ok()?;
            }
            None => new += line,
        }
    }
    Some(new + &old.get(next..)?.concat())
}

fn changes(old: &str, new: &str) -> String {
    let (difference, new) = (similar::TextDiff::from_lines(old, new), lines(new));
    let changes = difference.ops().iter().filter(|change| change.tag() != similar::DiffTag::Equal);
    let hunk = |change: &similar::DiffOp| {
        let old = change.old_range();
        format!("{HUNK}{} {}\n{}", old.start + 1, old.len(), new[change.new_range()].concat())
    };
    changes.map(hunk).collect()
}

impl Expectation {
    /// The program, and what follows it. `None` if that is malformed.
    pub fn split(file: &str) -> Option<(&str, Expectation)> {
        let Some((program, ending)) = file.split_once(START) else { return Some((file, Expectation::default())) };
        let mut blocks = ending.split(CHANGES);
        let mut texts = BTreeMap::from([(0, blocks.next()?.strip_suffix(END)?.to_owned())]);
        for block in blocks {
            let (release, changes) = block.strip_suffix(END)?.split_once(":\n")?;
            texts.insert(release.parse().ok()?, apply(changes, texts.last_key_value()?.1)?);
        }
        Some((program, Expectation(texts)))
    }

    pub fn on(&self, release: u32) -> Option<String> {
        self.0.range(..=release).next_back().map(|(_, text)| text.clone())
    }

    /// As it is written after the program, once `release` expects `text`.
    pub fn with(&self, release: u32, text: &str) -> String {
        let mut texts = self.0.clone();
        texts.insert(if texts.is_empty() { 0 } else { release }, text.to_owned());
        let later = texts.values().zip(texts.iter().skip(1)).filter(|(old, (_, new))| old != new);
        let later = later.map(|(old, (release, new))| format!("{CHANGES}{release}:\n{}{END}", changes(old, new)));
        [START, &texts[&0], END, &later.collect::<String>()].concat()
    }
}
