//! Everything that a compilation learns about the running program, as a log of questions and answers.
//!
//! The compiler names classes, methods and objects by symbols, each of which is introduced by the answer to a question
//! about earlier ones. Asking the same questions in another process binds the symbols there, and shows whether the code
//! is right there too.

mod premises;

use foldhash::HashMap;
use merapi_runtime::cache::digest;
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::classfile::{BasicType, mutf8};
use merapi_runtime::code::{Binding, SymbolId};
use merapi_runtime::link::{self, Call, Resolver};
use merapi_runtime::native::SignatureId;
use merapi_runtime::{Class, Field, Method, Obj, Root, Thread, jdk, vm};
use serde::{Deserialize, Serialize};

pub use self::premises::{Miss, Premises};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    /// The loaded class with the symbol's key, for one that no other answer has given.
    Class(SymbolId),
    DeclaringClass(SymbolId),
    PoolClass(SymbolId, u16),
    PoolObject(SymbolId, u16),
    /// The class that declares the field at this index of a class's pool.
    FieldOwner(SymbolId, u16),
    /// What a field descriptor means to a class.
    NamedType(SymbolId, Vec<u8>),
    ArrayClass(SymbolId),
    IsInitialized(SymbolId),
    /// The method that the call at this bci of a method is linked to.
    Callee(SymbolId, u32),
    Appendix(SymbolId, u32),
    /// For a class and a method.
    Selected(SymbolId, SymbolId),
    ClassOf(SymbolId),
    Length(SymbolId),
    /// The field or element at this offset of an object or mirror, by the letter of its type.
    Read(SymbolId, u32, u8),
    /// The method of a `MemberName`.
    MemberMethod(SymbolId),
    /// The method that `invokeBasic` calls for a `MethodHandle`.
    HandleEntry(SymbolId),
    /// A hash of the signature of a `NativeEntryPoint`.
    DowncallSignature(SymbolId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// A class stands for its mirror where an object is asked for.
    Symbol(SymbolId),
    /// A number, or zero for null.
    Bits(u64),
}

/// What compiled code relies on, and that can change later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Assumed {
    NotOverridden(SymbolId),
    CallSiteTarget { call_site: SymbolId, target: SymbolId },
}

enum Found<'t> {
    Class(&'static Class),
    Method(&'static Method),
    Object(Option<Obj<'t>>),
    Bits(u64),
}

pub struct Knowledge<'t> {
    pub thread: &'t mut Thread,
    bindings: Vec<Binding>,
    /// The symbols of classes and methods, by id.
    metadata: HashMap<usize, SymbolId>,
    answers: Vec<(Question, Answer)>,
    asked: HashMap<Question, Option<Answer>>,
    pub assumptions: Vec<Assumed>,
    /// Whether the code holds a value that the program has computed, and so must not be stored.
    pub reveals_data: bool,
}

impl<'t> Knowledge<'t> {
    pub const ROOT_METHOD: SymbolId = SymbolId(0);

    pub fn new(thread: &'t mut Thread, method: &'static Method) -> Knowledge<'t> {
        let (bindings, metadata, answers, asked, assumptions) = Default::default();
        let mut knowledge = Knowledge { thread, bindings, metadata, answers, asked, assumptions, reveals_data: false };
        knowledge.bind(Binding::Method(method));
        knowledge
    }

    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    pub fn classes(&self) -> HashMap<SymbolId, &'static Class> {
        (0..self.bindings.len() as u32)
            .map(SymbolId)
            .filter_map(|symbol| Some((symbol, self.as_class(symbol)?)))
            .collect()
    }

    /// The roots among them become the caller's to free.
    pub fn take_bindings(&mut self) -> Box<[Binding]> {
        std::mem::take(&mut self.bindings).into()
    }

    fn bind(&mut self, binding: Binding) -> SymbolId {
        let next = SymbolId(self.bindings.len() as u32);
        let symbol = *self.metadata.entry(binding.address()).or_insert(next);
        if symbol == next {
            binding.class().inspect(|class| self.thread.keep_loaded(class));
            self.bindings.push(binding);
        }
        symbol
    }

    /// `None` if the answer is not known without loading a class or running Java code.
    fn ask(&mut self, question: Question) -> Option<Answer> {
        if let Some(&answer) = self.asked.get(&question) {
            return answer;
        }
        let answer = self.answer(&question);
        self.answers.extend(answer.map(|answer| (question.clone(), answer)));
        self.asked.insert(question, answer);
        answer
    }

    fn answer(&mut self, question: &Question) -> Option<Answer> {
        Some(match self.name(self.find(question)?)? {
            Ok(binding) => Answer::Symbol(self.bind(binding)),
            Err(bits) => Answer::Bits(bits),
        })
    }

    fn name(&self, found: Found<'_>) -> Option<Result<Binding, u64>> {
        Some(match found {
            Found::Class(class) => Ok(Binding::Class(class)),
            Found::Method(method) => Ok(Binding::Method(method)),
            Found::Object(Some(object)) if jdk::CLASS.is_superclass_of(object.class()) => {
                Ok(Binding::Class(object.mirrored()))
            }
            Found::Object(Some(object)) => {
                let known = self.roots().find(|root| root.get(self.thread) == Some(object));
                Ok(Binding::Object(known.or_else(|| vm().roots.add(Some(object)))?))
            }
            Found::Object(None) => Err(0),
            Found::Bits(bits) => Err(bits),
        })
    }

    fn roots(&self) -> impl Iterator<Item = Root> {
        self.bindings.iter().filter_map(|binding| if let Binding::Object(root) = binding { Some(*root) } else { None })
    }

    fn find(&self, question: &Question) -> Option<Found<'_>> {
        let resolver = |class: SymbolId| Resolver::quiet(self.class(class).current());
        Some(match *question {
            Question::Class(symbol) => Found::Class(self.class(symbol)),
            Question::DeclaringClass(method) => Found::Class(self.method(method).class()),
            Question::PoolClass(class, index) => Found::Class(resolver(class).class(index).ok()?),
            Question::PoolObject(class, index) => {
                Found::Object(resolver(class).object_constant(index).ok()?.get(self.thread))
            }
            Question::FieldOwner(class, index) => Found::Class(resolver(class).field(index).ok()?.class()),
            Question::NamedType(class, ref descriptor) => Found::Class(self.class(class).loader.peek_type(descriptor)?),
            Question::ArrayClass(class) => Found::Class(self.class(class).existing_array_class()?),
            Question::IsInitialized(class) => self.class(class).is_initialized().then_some(Found::Bits(1))?,
            Question::Callee(method, bci) => Found::Method(linked_call(self.method(method), bci)?.method),
            Question::Appendix(method, bci) => {
                Found::Object(linked_call(self.method(method), bci)?.appendix?.get(self.thread))
            }
            Question::Selected(class, method) => {
                Found::Method(link::select(self.class(class), self.method(method)).ok()?)
            }
            Question::ClassOf(object) => Found::Class(self.object(object)?.class()),
            Question::Length(array) => {
                Found::Bits(self.object(array).filter(|array| array.class().is_array())?.length() as u64)
            }
            Question::Read(object, offset, letter) => {
                let basic_type = BasicType::of(&[letter]);
                match self.object(object)?.read_at(self.thread, offset as usize, basic_type)? {
                    merapi_runtime::Value::Reference(handle) => {
                        Found::Object(handle.map(|handle| handle.get(self.thread)))
                    }
                    value => Found::Bits(value.bits(self.thread)),
                }
            }
            Question::MemberMethod(member) => {
                Found::Method(jdk::member_method(self.instance(member, &jdk::MEMBER_NAME)?)?)
            }
            Question::DowncallSignature(entry_point) => {
                Found::Bits(digest(jdk::downcall_signature(self.object(entry_point)?)?))
            }
            Question::HandleEntry(handle) => {
                Found::Method(jdk::handle_entry(self.instance(handle, &jdk::METHOD_HANDLE)?)?)
            }
        })
    }

    fn ask_symbol(&mut self, question: Question) -> Option<SymbolId> {
        if let Answer::Symbol(symbol) = self.ask(question)? { Some(symbol) } else { None }
    }

    fn ask_class(&mut self, question: Question) -> Option<&'static Class> {
        self.ask_symbol(question).map(|symbol| self.class(symbol))
    }

    fn ask_method(&mut self, question: Question) -> Option<&'static Method> {
        self.ask_symbol(question).map(|symbol| self.method(symbol))
    }

    /// The class of a symbol, if it is not an object's.
    pub fn as_class(&self, symbol: SymbolId) -> Option<&'static Class> {
        if let Binding::Class(class) = self.bindings[symbol.index()] { Some(class) } else { None }
    }

    pub fn as_method(&self, symbol: SymbolId) -> Option<&'static Method> {
        if let Binding::Method(method) = self.bindings[symbol.index()] { Some(method) } else { None }
    }

    pub fn class(&self, symbol: SymbolId) -> &'static Class {
        self.as_class(symbol).expect("the symbol is a class")
    }

    pub fn method(&self, symbol: SymbolId) -> &'static Method {
        self.as_method(symbol).expect("the symbol is a method")
    }

    fn object(&self, symbol: SymbolId) -> Option<Obj<'_>> {
        match self.bindings[symbol.index()] {
            Binding::Object(root) => root.get(self.thread),
            Binding::Class(class) => Some(class.mirror(self.thread)),
            Binding::Method(_) => None,
        }
    }

    fn instance(&self, symbol: SymbolId, class: &jdk::KnownClass) -> Option<Obj<'_>> {
        self.object(symbol).filter(|object| class.is_superclass_of(object.class()))
    }

    pub fn describe(&self, symbol: SymbolId) -> String {
        match self.bindings[symbol.index()] {
            Binding::Class(class) => mutf8::display(class.stable_name()),
            Binding::Method(method) => {
                format!("{}::{}", mutf8::display(method.class().stable_name()), mutf8::display(method.name()))
            }
            Binding::Object(_) => {
                format!("<{}>", self.object(symbol).map(|object| object.class().java_name()).unwrap_or_default())
            }
        }
    }

    /// The symbol of a class that an answer has given, or else of one from the JDK or from a profile.
    pub fn class_symbol(&mut self, class: &'static Class) -> SymbolId {
        let count = self.bindings.len();
        let symbol = self.bind(Binding::Class(class));
        if symbol.index() == count {
            self.answers.push((Question::Class(symbol), Answer::Symbol(symbol)));
        }
        symbol
    }

    /// The symbol of a method that an answer has given.
    pub fn method_symbol(&self, method: &'static Method) -> SymbolId {
        self.metadata[&Binding::Method(method).address()]
    }

    pub fn declaring_class(&mut self, method: &'static Method) -> SymbolId {
        self.ask_symbol(Question::DeclaringClass(self.method_symbol(method))).expect("a method has a class")
    }

    pub fn pool_class(&mut self, user: &'static Method, index: u16) -> Option<&'static Class> {
        let class = self.declaring_class(user);
        self.ask_class(Question::PoolClass(class, index))
    }

    pub fn pool_object(&mut self, user: &'static Method, index: u16) -> Option<Answer> {
        let class = self.declaring_class(user);
        self.ask(Question::PoolObject(class, index))
    }

    pub fn field(
        &mut self,
        user: &'static Method,
        index: u16,
        is_static: bool,
        is_write: bool,
    ) -> Option<&'static Field> {
        let class = self.declaring_class(user);
        self.ask(Question::FieldOwner(class, index))?;
        Resolver::quiet(user.edition()).field_for(user, index, is_static, is_write).ok()
    }

    pub fn named_type(&mut self, user: &'static Class, descriptor: &[u8]) -> Option<&'static Class> {
        let user = self.class_symbol(user);
        self.ask_class(Question::NamedType(user, descriptor.into()))
    }

    pub fn array_class(&mut self, component: &'static Class) -> Option<&'static Class> {
        let component = self.class_symbol(component);
        self.ask_class(Question::ArrayClass(component))
    }

    pub fn is_initialized(&mut self, class: &'static Class) -> bool {
        let class = self.class_symbol(class);
        self.ask(Question::IsInitialized(class)).is_some()
    }

    /// The linked call at `bci`, and its appendix.
    pub fn call(&mut self, user: &'static Method, bci: u32) -> Option<(Call, Option<Answer>)> {
        let symbol = self.method_symbol(user);
        let callee = self.ask_method(Question::Callee(symbol, bci))?;
        self.declaring_class(callee);
        let call = linked_call(user, bci)?;
        Some((call, call.appendix.and_then(|_| self.ask(Question::Appendix(symbol, bci)))))
    }

    pub fn select(&mut self, receiver: &'static Class, method: &'static Method) -> Option<&'static Method> {
        let question = Question::Selected(self.class_symbol(receiver), self.method_symbol(method));
        self.ask_method(question).filter(|selected| !selected.access.is_abstract())
    }

    pub fn class_of(&mut self, object: SymbolId) -> Option<&'static Class> {
        self.ask_class(Question::ClassOf(object))
    }

    pub fn length(&mut self, array: SymbolId) -> Option<i32> {
        if let Answer::Bits(length) = self.ask(Question::Length(array))? { Some(length as i32) } else { None }
    }

    pub fn read(&mut self, object: SymbolId, offset: usize, basic_type: BasicType) -> Option<Answer> {
        self.ask(Question::Read(object, offset.try_into().ok()?, basic_type.letter()))
    }

    /// As `read`, for a place that is constant only once it is set. Code that finds it unset relies on nothing.
    pub fn read_if_set(&mut self, object: SymbolId, offset: usize, basic_type: BasicType) -> Option<Answer> {
        let question = Question::Read(object, offset.try_into().ok()?, basic_type.letter());
        (!matches!(self.find(&question)?, Found::Bits(0) | Found::Object(None))).then(|| self.ask(question))?
    }

    pub fn member_method(&mut self, member: SymbolId) -> Option<&'static Method> {
        self.ask_method(Question::MemberMethod(member))
    }

    pub fn handle_entry(&mut self, handle: SymbolId) -> Option<&'static Method> {
        self.ask_method(Question::HandleEntry(handle))
    }

    pub fn downcall_signature(&mut self, entry_point: SymbolId) -> Option<SignatureId> {
        self.ask(Question::DowncallSignature(entry_point))?;
        Some(jdk::downcall_signature(self.object(entry_point)?)?.into_owned().intern())
    }

    pub fn assume(&mut self, assumed: Assumed) {
        if !self.assumptions.contains(&assumed) {
            self.assumptions.push(assumed);
        }
    }
}

impl Drop for Knowledge<'_> {
    fn drop(&mut self) {
        self.roots().for_each(|root| vm().roots.remove(root));
    }
}

fn linked_call(method: &'static Method, bci: u32) -> Option<Call> {
    let mut resolver = Resolver::quiet(method.edition());
    match bytecode::decode(method.code()?.bytecode, bci)?.0 {
        Instruction::Invoke(kind, index) => resolver.call(kind, index).ok(),
        Instruction::InvokeDynamic(index) => resolver.call_site(method, bci, index).ok(),
        _ => None,
    }
}
