//! Writes the table of options as `--help`, as `--help-extra` and as the reference in `docs/options.md`.

use crate::table::{Definition, Form, SECTIONS};

const USAGE: &str = "\
Usage: merapi [options] <mainclass> [args...]
   or  merapi [options] -jar <jarfile> [args...]
   or  merapi [options] -m <module>[/<mainclass>] [args...]
   or  merapi [options] <sourcefile> [args...]

@<file> stands for the arguments in that file. A long option takes its value after a space or after =.
A size may end in k, m, g or t. A well-formed -XX: option that Merapi lacks is skipped with a warning.";

/// The first spellings of the options that `--help` shows.
const COMMON: &str = "-cp -jar -m -D -ea --enable-preview -p --add-modules --add-exports --add-opens --list-modules \
    --help --help-extra --version -Xss -verbose -Xms -Xmx HeapDumpOnOutOfMemoryError -Xint -Xshare: PrintCompilation \
    --make-jdk -javaagent: Profile Explain PerfMap";

const NAME_COLUMNS: usize = 36;
const LINE_COLUMNS: usize = 110;

/// The text of `--help`, without a final line break.
pub fn help() -> String {
    describe(USAGE, true)
}

/// The text of `--help-extra`, without a final line break.
pub fn extra_help() -> String {
    describe("The options that --help does not show.", false)
}

fn describe(heading: &str, common: bool) -> String {
    let is_common = |definition: &Definition| COMMON.split(' ').any(|name| definition.names().next() == Some(name));
    let mut lines = vec![heading.to_owned()];
    for section in SECTIONS {
        let mut definitions = section.definitions.iter().filter(|each| is_common(each) == common).peekable();
        lines.extend(definitions.peek().map(|_| format!("\n{}:", section.title)));
        for definition in definitions {
            let mut line = String::from(" ");
            for spelling in spellings(definition) {
                if line.len() + spelling.len() >= LINE_COLUMNS {
                    lines.push(std::mem::replace(&mut line, " ".into()));
                }
                line = format!("{line} {spelling}");
            }
            if line.len() >= NAME_COLUMNS {
                lines.push(std::mem::take(&mut line));
            }
            lines.push(format!("{line:NAME_COLUMNS$}{}", definition.help));
        }
    }
    lines.join("\n")
}

/// Every option, as Markdown tables.
pub fn markdown_reference() -> String {
    let mut text = String::new();
    for section in SECTIONS {
        text += &format!("\n### {}\n\n| Option | Meaning |\n|---|---|\n", section.title);
        for definition in section.definitions {
            let names = spellings(definition).join("`, `").replace('|', "\\|");
            text += &format!("| `{names}` | {} |\n", definition.help);
        }
    }
    text
}

/// The value is shown once, after the last name.
fn spellings(definition: &Definition) -> Vec<String> {
    let spell = |name: &str| match definition.form {
        _ if name.starts_with('-') => name.to_owned(),
        Form::Toggle(_) => format!("-XX:[+-]{name}"),
        Form::Setting(_) => format!("-XX:{name}="),
        _ => format!("-XX:{name}"),
    };
    let mut spellings: Vec<String> = definition.names().map(spell).collect();
    if let Some(last) = spellings.last_mut() {
        last.push_str(definition.value);
    }
    spellings
}
