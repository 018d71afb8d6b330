//! A compilation's log in a form that holds no address, and asking its questions again in another run.

use std::fmt;

use merapi_runtime::cache::digest;
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::classfile::{Constant, descriptor, mutf8};
use merapi_runtime::code::{Binding, SymbolId};
use merapi_runtime::link::Resolver;
use merapi_runtime::{Class, ClassKey, Method, Thread, kinship, vm};
use serde::{Deserialize, Serialize};

use super::{Answer, Knowledge, Question};
use crate::Decline;

/// Symbol 0 is the compiled method.
#[derive(Serialize, Deserialize)]
pub struct Premises {
    /// By symbol: of a class, of a method's class file with the method's place in it, or of an object's class.
    fingerprints: Vec<[u8; 8]>,
    /// For each [`Question::Class`].
    keys: Vec<ClassKey>,
    answers: Vec<(Question, Answer)>,
    /// The compiler tests for subtypes without asking.
    kinship: u64,
}

/// Why stored code was not put to use. The texts are empty unless `-Xlog:cache` is on.
pub enum Miss {
    /// The program has not got as far as the one that the code was made for.
    Waits(String),
    Differs(String),
    /// Its classes are related in another way.
    Kinship,
    Missing,
    Declined(Decline),
}

impl fmt::Display for Miss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Miss::Waits(subject) => write!(formatter, "it waits for {subject}"),
            Miss::Differs(subject) => write!(formatter, "{subject} has changed"),
            Miss::Kinship => formatter.write_str("its classes come from other loaders"),
            Miss::Missing => formatter.write_str("it is not in the cache"),
            Miss::Declined(Decline::Outdated) => {
                formatter.write_str("a method is overridden, or a call site has changed")
            }
            Miss::Declined(why) => why.fmt(formatter),
        }
    }
}

impl Premises {
    /// Binds the symbols in this run, if every answer is the same.
    pub fn replay<'t>(&self, thread: &'t mut Thread, method: &'static Method) -> Result<Knowledge<'t>, Miss> {
        let (mut knowledge, mut keys) = (Knowledge::new(thread, method), self.keys.iter());
        let tell = |describe: &dyn Fn() -> String| vm().settings.cache_log.map(|_| describe()).unwrap_or_default();
        for (question, expected) in &self.answers {
            let known = knowledge.bindings.len();
            let answer = match question {
                Question::Class(_) => keys
                    .next()
                    .and_then(|key| key.find())
                    .map(|class| Answer::Symbol(knowledge.bind(Binding::Class(class)))),
                _ => knowledge
                    .answer(question)
                    .or_else(|| knowledge.provide(question).and_then(|()| knowledge.answer(question))),
            };
            let is_same =
                |symbol: SymbolId| self.fingerprints.get(symbol.index()) == Some(&knowledge.fingerprint(symbol));
            match answer {
                // Later questions use offsets that are right only for these classes.
                Some(Answer::Symbol(symbol))
                    if answer == Some(*expected) && symbol.index() >= known && !is_same(symbol) =>
                {
                    return Err(Miss::Differs(tell(&|| knowledge.describe(symbol))));
                }
                Some(answer) if answer == *expected => {}
                None | Some(Answer::Bits(0)) => return Err(Miss::Waits(tell(&|| knowledge.subject(question)))),
                Some(_) => return Err(Miss::Differs(tell(&|| knowledge.subject(question)))),
            }
        }
        let is_same = self.fingerprints.first() == Some(&knowledge.fingerprint(Knowledge::ROOT_METHOD));
        if is_same && !knowledge.has_redefined_code() && knowledge.kinship() == self.kinship {
            Ok(knowledge)
        } else {
            Err(Miss::Kinship)
        }
    }
}

/// The class that a pool entry names, or through which it names a member.
fn class_named_at(user: &Class, index: u16) -> Option<&'static [u8]> {
    let pool = &user.file?.pool;
    pool.class_name(pool.member(index).map_or(index, |member| member.class))
}

impl Knowledge<'_> {
    pub fn premises(&self) -> Premises {
        let key = |(question, _): &(Question, Answer)| match *question {
            Question::Class(symbol) => Some(self.class(symbol).key()),
            _ => None,
        };
        Premises {
            fingerprints: self.symbols().map(|symbol| self.fingerprint(symbol)).collect(),
            keys: self.answers.iter().filter_map(key).collect(),
            answers: self.answers.clone(),
            kinship: self.kinship(),
        }
    }

    /// A fingerprint covers only the file that a class was defined from.
    pub fn has_redefined_code(&self) -> bool {
        self.symbols().filter_map(|symbol| self.as_method(symbol)).any(|method| method.class().is_redefined())
    }

    /// Whether every class is one of the boot loader's, and has the same name in any program.
    pub fn is_all_jdk(&self) -> bool {
        self.symbols()
            .filter_map(|symbol| self.class_behind(symbol))
            .all(|class| class.loader.is_boot() && !class.is_hidden())
    }

    fn symbols(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.bindings.len() as u32).map(SymbolId)
    }

    fn class_behind(&self, symbol: SymbolId) -> Option<&'static Class> {
        match self.bindings[symbol.index()] {
            Binding::Class(class) => Some(class),
            Binding::Method(method) => Some(method.class()),
            Binding::Object(_) => self.object(symbol).map(|object| object.class()),
        }
    }

    fn fingerprint(&self, symbol: SymbolId) -> [u8; 8] {
        let class = self.class_behind(symbol).map_or(0, Class::fingerprint);
        let whole = match self.bindings[symbol.index()] {
            Binding::Class(_) => class,
            Binding::Method(method) => digest([method.class().code_fingerprint(), method.index.into()]),
            Binding::Object(_) => !class,
        };
        whole.to_le_bytes()
    }

    fn kinship(&self) -> u64 {
        kinship(self.symbols().filter_map(|symbol| self.class_behind(symbol)))
    }

    /// Brings about what a question needs, where no program can tell that it came early.
    fn provide(&mut self, question: &Question) -> Option<()> {
        self.thread.is_tentative.then_some(())?;
        match *question {
            Question::IsInitialized(class) => self.class(class).initialize_unseen(self.thread),
            Question::ArrayClass(class) => self.class(class).array_class(self.thread).ok().map(drop),
            Question::NamedType(class, ref descriptor) => {
                self.class(class).loader.load_unseen(self.thread, descriptor::class_name(descriptor)?).map(drop)
            }
            Question::PoolClass(class, index) | Question::FieldOwner(class, index) => {
                self.load_named(self.class(class), index)
            }
            Question::Callee(method, bci) => match bytecode::decode(self.method(method).code()?.bytecode, bci)?.0 {
                Instruction::Invoke(_, index) => self.load_named(self.method(method).class(), index),
                _ => None,
            },
            Question::PoolObject(class, index) => {
                let class = self.class(class);
                matches!(class.file?.pool.get(index)?, Constant::String(_)).then_some(())?;
                Resolver::new(self.thread, class).object_constant(index).ok().map(drop)
            }
            _ => None,
        }
    }

    fn load_named(&mut self, user: &'static Class, index: u16) -> Option<()> {
        user.loader.load_unseen(self.thread, class_named_at(user, index)?).map(drop)
    }

    /// What a question is about, in words.
    fn subject(&self, question: &Question) -> String {
        let entry = |class: SymbolId, index: u16| {
            let name = class_named_at(self.class(class), index);
            name.map_or_else(|| format!("constant {index} of {}", self.describe(class)), mutf8::display)
        };
        match *question {
            Question::Class(_) => "a class that its profile named".into(),
            Question::PoolClass(class, index)
            | Question::PoolObject(class, index)
            | Question::FieldOwner(class, index) => entry(class, index),
            Question::NamedType(_, ref descriptor) => format!("the type {}", mutf8::display(descriptor)),
            Question::ArrayClass(class) => format!("the array class of {}", self.describe(class)),
            Question::IsInitialized(class) => format!("the initialiser of {}", self.describe(class)),
            Question::Callee(method, bci) | Question::Appendix(method, bci) => {
                format!("the call in {} at {bci}", self.describe(method))
            }
            Question::Read(object, offset, _) => format!("the value in {} at offset {offset}", self.describe(object)),
            Question::DeclaringClass(symbol)
            | Question::Selected(symbol, _)
            | Question::ClassOf(symbol)
            | Question::Length(symbol)
            | Question::MemberMethod(symbol)
            | Question::DowncallSignature(symbol)
            | Question::HandleEntry(symbol) => self.describe(symbol),
        }
    }
}
