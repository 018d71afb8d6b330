//! Expands `JDK_JAVA_OPTIONS` and `@argfiles`. Expansion ends at the main class: later arguments are the program's.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;

use crate::environment::{Environment, split_words};
use crate::error::{Outcome, UsageError};
use crate::table::{self, Form};
use crate::text::Text;

const MAXIMUM_FILE_SIZE: u64 = 64 << 20;

pub fn expand(
    arguments: Vec<OsString>,
    environment: &Environment,
    notices: &mut Vec<String>,
) -> Outcome<Vec<OsString>> {
    let mut expansion = Expansion::default();
    if let Some(text) = &environment.jdk_java_options {
        notices.push(format!("NOTE: Picked up JDK_JAVA_OPTIONS: {}", text.display()));
        expansion.add_variable(text)?;
    }
    arguments.into_iter().try_for_each(|argument| expansion.add(argument))?;
    Ok(expansion.arguments)
}

#[derive(Default)]
struct Expansion {
    arguments: Vec<OsString>,
    operand_is_due: bool,
    main_seen: bool,
    disabled: bool,
}

impl Expansion {
    fn add_variable(&mut self, text: &OsStr) -> Outcome {
        let refuse = |what: &str| UsageError::launcher(format!("{what} in environment variable JDK_JAVA_OPTIONS"));
        for word in split_words(text).ok_or_else(|| refuse("Unmatched quote"))? {
            let start = self.arguments.len();
            self.add(word)?;
            let chooses_action = |argument: &&OsString| {
                matches!(table::find(argument), Some((Form::Launch(_) | Form::Final(_) | Form::Main(_), _)))
            };
            if let Some(option) = self.arguments[start..].iter().find(chooses_action) {
                return Err(refuse(&format!("Option {} is not allowed", option.display())));
            }
            if self.main_seen {
                return Err(refuse("Cannot specify main class"));
            }
        }
        Ok(())
    }

    fn add(&mut self, argument: OsString) -> Outcome {
        match argument.after("@").filter(|rest| !rest.is_empty() && !self.main_seen && !self.disabled) {
            None => self.push(argument),
            Some(escaped) if escaped.begins("@") => self.push(escaped.to_owned()),
            Some(path) => tokens(&read(path)?).into_iter().for_each(|token| self.push(token)),
        }
        Ok(())
    }

    fn push(&mut self, argument: OsString) {
        let is_operand = std::mem::take(&mut self.operand_is_due);
        if !argument.begins("-") {
            self.main_seen |= !is_operand;
        } else if !self.main_seen {
            match table::find(&argument) {
                Some((Form::Operand { .. } | Form::Modules { .. }, None)) => self.operand_is_due = true,
                Some((Form::Main(_), Some(_))) => self.main_seen = true,
                Some((Form::DisableArgumentFiles, _)) => self.disabled = true,
                _ => {}
            }
        }
        self.arguments.push(argument);
    }
}

pub fn read(path: &OsStr) -> Outcome<Vec<u8>> {
    let name = path.display();
    let file = File::open(path).map_err(|_| UsageError::launcher(format!("could not open `{name}'")))?;
    let mut bytes = Vec::new();
    let size = file.take(MAXIMUM_FILE_SIZE + 1).read_to_end(&mut bytes);
    if size.map_err(|_| UsageError::launcher(format!("loading: {name}")))? as u64 > MAXIMUM_FILE_SIZE {
        return Err(UsageError::launcher(format!("Argument file {name} is larger than {MAXIMUM_FILE_SIZE} bytes")));
    }
    Ok(bytes)
}

#[derive(Clone, Copy)]
enum State {
    Between,
    Bare,
    Comment,
    Quoted(u8),
    Escape(u8),
    /// After a backslash at the end of a line, inside quotes.
    Continuation(u8),
}

fn tokens(bytes: &[u8]) -> Vec<OsString> {
    let is_blank = |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r' | b'\x0c');
    // An argument is a C string, so it ends at its first NUL.
    let finish = |token: &[u8]| OsStr::from_bytes(token.split(|&byte| byte == 0).next().unwrap_or_default()).to_owned();
    let mut tokens = Vec::new();
    let mut token = Vec::new();
    // Like `java`, a comment swallows the unquoted text that touches it.
    let mut quoted_length = 0;
    let mut state = State::Between;
    for &byte in bytes {
        state = match state {
            State::Between | State::Continuation(_) if is_blank(byte) => continue,
            State::Between => State::Bare,
            State::Continuation(quote) => State::Quoted(quote),
            other => other,
        };
        state = match (state, byte) {
            (State::Comment, b'\n' | b'\r') => State::Between,
            (State::Comment, _) => State::Comment,
            (State::Escape(quote), b'\n' | b'\r') => State::Continuation(quote),
            (State::Escape(quote), _) => {
                token.push(unescape(byte));
                State::Quoted(quote)
            }
            (State::Quoted(quote), b'\\') => State::Escape(quote),
            (State::Quoted(quote), _) if quote == byte => {
                quoted_length = token.len();
                State::Bare
            }
            (State::Bare, b'"' | b'\'') => State::Quoted(byte),
            (State::Bare, b'#') => {
                token.truncate(quoted_length);
                State::Comment
            }
            (State::Bare, b' ' | b'\t' | b'\x0c') | (_, b'\n' | b'\r') => {
                tokens.push(finish(&std::mem::take(&mut token)));
                quoted_length = 0;
                State::Between
            }
            _ => {
                token.push(byte);
                state
            }
        };
    }
    if matches!(state, State::Bare | State::Quoted(_)) && !token.is_empty() {
        tokens.push(finish(&token));
    }
    tokens
}

fn unescape(byte: u8) -> u8 {
    match byte {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'f' => b'\x0c',
        other => other,
    }
}
