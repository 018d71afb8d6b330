//! Resolution of classes, fields and methods, as in JVMS 5.4.3.

use merapi_classfile::bytecode::InvokeKind;
use merapi_classfile::{Constant, ConstantPool, MemberRef, descriptor, mutf8, tag};

use super::pool::{Failure, Key};
use super::{LinkError, access, package_access, select};
use crate::class::require_same_classes;
use crate::jdk::{self, KnownClass};
use crate::{Class, Edition, Field, Handle, Method, Result, Root, Thread, Thrown, string, vm};

/// How a call finds its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    /// The method itself, after its class is initialised.
    Static,
    /// The method itself, on a receiver that is not null.
    Direct,
    /// Through the vtable.
    Virtual,
    /// Through the interface table.
    Interface,
}

impl Dispatch {
    /// For a call that the receiver's class decides.
    pub fn on_receiver(method: &Method) -> Dispatch {
        match method.vtable_index() {
            _ if method.is_statically_bound() => Dispatch::Direct,
            Some(_) => Dispatch::Virtual,
            None => Dispatch::Interface,
        }
    }
}

/// A linked call instruction.
#[derive(Clone, Copy)]
pub struct Call {
    pub method: &'static Method,
    pub dispatch: Dispatch,
    /// An object to pass after the instruction's own arguments.
    pub appendix: Option<Root>,
    /// The interface that the instruction names, if selecting the method does not show that the receiver implements it.
    pub interface: Option<&'static Class>,
}

/// For a method that is named through a class as if that were an interface, or the reverse.
pub fn wrong_holder_error(holder: &Class) -> LinkError {
    let (found, expected) = if holder.is_interface() { ("interface", "class") } else { ("class", "interface") };
    let message = format!("Found {found} {holder}, but {expected} was expected");
    LinkError::new(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, message)
}

/// Resolves the symbolic references of one class.
///
/// A quiet resolver, which the compiler uses, does the same work but stops wherever it would load a class, run Java code
/// or throw. It then gives `Err` with no exception pending.
pub struct Resolver<'t> {
    pub(super) thread: Option<&'t mut Thread>,
    pub(super) caller: &'static Class,
    pub(super) edition: Edition,
    pub(super) pool: &'static ConstantPool<'static>,
}

impl<'t> Resolver<'t> {
    /// `caller` must have a class file. For the references of a method's code, it must be `Method::edition`.
    pub fn new(thread: &'t mut Thread, caller: impl Into<Edition>) -> Resolver<'t> {
        Resolver { thread: Some(thread), ..Resolver::quiet(caller) }
    }

    pub fn quiet(caller: impl Into<Edition>) -> Resolver<'t> {
        let edition = caller.into();
        Resolver { thread: None, caller: edition.class, edition, pool: &edition.file().pool }
    }

    pub(super) fn thread(&mut self) -> Result<&mut Thread> {
        self.thread.as_deref_mut().ok_or(Thrown)
    }

    pub(super) fn fail(&mut self, error: LinkError) -> Thrown {
        self.thread().map_or_else(|thrown| thrown, |thread| error.throw(thread))
    }

    pub(super) fn throw(&mut self, class: &'static KnownClass, message: String) -> Thrown {
        self.fail(LinkError::new(class, message))
    }

    pub(super) fn wrong_kind(&mut self, index: u16) -> Thrown {
        self.throw(&jdk::CLASS_FORMAT_ERROR, format!("Illegal constant pool index {index} in class {}", self.caller))
    }

    /// Runs `resolve`, unless it has failed before. A `LinkageError` is kept, so that each later attempt fails alike.
    pub(super) fn once<T>(&mut self, key: Key, resolve: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let caller = self.caller;
        if let Some(failure) = self.edition.cache().read_rare(|rare| rare.failures.get(&key).cloned()) {
            let thread = self.thread()?;
            let cause = failure.cause.and_then(|cause| cause.load(thread));
            return Err(thread.throw_instance_of(failure.class, failure.message.as_deref(), cause));
        }
        let result = resolve(self);
        if let (Err(_), Some(thread)) = (&result, &self.thread)
            && let Some(error) = thread.exception().filter(|_| thread.exception_is(&jdk::LINKAGE_ERROR))
        {
            let cause = error.get(&jdk::THROWABLE_CAUSE).filter(|&cause| cause != error);
            let cause = cause.and_then(|cause| caller.cohort.roots.add(Some(cause)));
            caller.cohort.need(error.class().cohort);
            let message = error.get(&jdk::THROWABLE_MESSAGE).map(string::to_string);
            self.edition
                .cache()
                .write_rare(|rare| drop(rare.failures.insert(key, Failure { class: error.class(), message, cause })));
        }
        result
    }

    pub fn class(&mut self, index: u16) -> Result<&'static Class> {
        if self.pool.tag(index) != Some(tag::CLASS) {
            return Err(self.wrong_kind(index));
        }
        // This entry is the only way in which a hidden class can name itself.
        if self.edition.file().this_class == index {
            return Ok(self.caller);
        }
        // SAFETY: the entry is a class.
        if let Some(class) = unsafe { self.edition.cache().get::<Class>(index) } {
            return Ok(class.get());
        }
        let name = self.pool.class_name(index).ok_or_else(|| self.wrong_kind(index))?;
        let class = self.once(Key::Entry(index), |this| this.class_named(name))?;
        Ok(self.edition.settle(index, class.id()).get())
    }

    /// Loads a class by the caller's loader, and checks that the caller may use it.
    pub fn class_named(&mut self, name: &[u8]) -> Result<&'static Class> {
        let caller = self.caller;
        let class = match &mut self.thread {
            _ if caller.name == name && !caller.is_hidden() => return Ok(caller),
            Some(thread) => {
                let class = caller.loader.resolve(thread, name)?;
                package_access::check_package_access(thread, caller.loader, caller, class).map(|()| class)?
            }
            None if package_access::is_guarded(caller.loader) => return Err(Thrown),
            None => caller.loader.peek(name).ok_or(Thrown)?,
        };
        access::check_class(caller, class.element()).map_err(|error| self.fail(error))?;
        Ok(class)
    }

    /// The field at `index`, for an instruction in `user` that reads or writes it as static or not.
    pub fn field_for(&mut self, user: &Method, index: u16, is_static: bool, is_write: bool) -> Result<&'static Field> {
        let field = self.field(index)?;
        let kind = if is_static { "static" } else { "non-static" };
        if field.access.is_static() != is_static {
            return Err(self.throw(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, format!("Expected {kind} field {field}")));
        }
        if !is_write || !field.access.is_final() || self.caller.loader.is_for_reflection() {
            return Ok(field);
        }
        let initializer = if is_static { "<clinit>" } else { "<init>" };
        let is_strict = self.edition.file().major_version >= 53;
        let source = if field.class() != self.caller {
            format!("class ({}) than the field's declaring class", self.caller)
        } else if is_strict && user.name() != initializer.as_bytes() {
            format!("method ({}) than the initializer method {initializer} ", mutf8::display(user.name()))
        } else {
            return Ok(field);
        };
        let message = format!("Update to {kind} final field {field} attempted from a different {source}");
        Err(self.throw(&jdk::ILLEGAL_ACCESS_ERROR, message))
    }

    pub fn field(&mut self, index: u16) -> Result<&'static Field> {
        // SAFETY: the entry is a field.
        let resolved =
            (self.pool.tag(index) == Some(tag::FIELD)).then(|| unsafe { self.edition.cache().get::<Field>(index) });
        if let Some(field) = resolved.flatten() {
            return Ok(field.get());
        }
        let Some(Constant::Field(member)) = self.pool.get(index) else { return Err(self.wrong_kind(index)) };
        let holder = self.class(member.class)?;
        let field = self.field_in(holder, member.name, member.descriptor)?;
        Ok(self.edition.settle(index, field.id()).get())
    }

    /// Looks a field up, and checks that the caller may use it.
    pub fn field_in(&mut self, holder: &'static Class, name: &[u8], descriptor: &[u8]) -> Result<&'static Field> {
        let field = holder.find_field(name, descriptor);
        let field =
            field.ok_or_else(|| self.throw(&jdk::NO_SUCH_FIELD_ERROR, jdk::missing_field(holder, name, descriptor)))?;
        self.check_member(holder, field.class(), field.access, || format!("field {field}"))?;
        self.constrain_field(field).map(|()| field)
    }

    /// Requires the caller's loader and the field's to agree on its type.
    pub fn constrain_field(&mut self, field: &Field) -> Result<()> {
        self.constrain(field.descriptor, field.class(), || format!("field \"{}\"", mutf8::display(field.name)))
    }

    /// The method at `index`. For a signature polymorphic one, that is its declaration.
    pub fn method(&mut self, index: u16) -> Result<&'static Method> {
        let (member, is_interface) = self.method_reference(index)?;
        // SAFETY: the entry is a method.
        if let Some(method) = unsafe { self.edition.cache().get::<Method>(index) } {
            return Ok(method.get());
        }
        let holder = self.class(member.class)?;
        if holder.is_interface() != is_interface {
            return Err(self.fail(wrong_holder_error(holder)));
        }
        let method = self.method_in(holder, member.name, member.descriptor)?;
        Ok(self.edition.settle(index, method.id()).get())
    }

    fn method_reference(&mut self, index: u16) -> Result<(MemberRef<'static>, bool)> {
        match self.pool.get(index) {
            Some(Constant::Method(member)) => Ok((member, false)),
            Some(Constant::InterfaceMethod(member)) => Ok((member, true)),
            _ => Err(self.wrong_kind(index)),
        }
    }

    /// Looks a method up, and checks that the caller may use it.
    pub fn method_in(&mut self, holder: &'static Class, name: &[u8], descriptor: &[u8]) -> Result<&'static Method> {
        let describe = |class: &Class| format!("'{}'", descriptor::source_method(class.name, name, descriptor));
        let method = select::find_method(holder, name, descriptor);
        let method = method.ok_or_else(|| self.throw(&jdk::NO_SUCH_METHOD_ERROR, describe(holder)))?;
        let what = || format!("method {}", describe(method.class()));
        // `clone` is protected in `Object`, but public in every array.
        if !(holder.is_array() && name == b"clone") {
            self.check_member(holder, method.class(), method.access, what)?;
        }
        self.constrain(method.descriptor(), method.class(), what)?;
        Ok(method)
    }

    fn constrain(&mut self, descriptor: &'static [u8], owner: &Class, what: impl Fn() -> String) -> Result<()> {
        let caller = self.caller;
        require_same_classes(descriptor, [caller.loader, owner.loader]).map_err(|name| {
            let message = format!(
                "loader constraint violation: when resolving {} the class loader {} of the current class, {caller}, and \
                 the class loader {} for the defining class, {owner}, have different Class objects for the type {name} \
                 used in the signature ({}; {})",
                what(),
                caller.loader,
                owner.loader,
                access::describe_lineage(caller),
                access::describe_lineage(owner),
            );
            self.throw(&jdk::LINKAGE_ERROR, message)
        })
    }

    /// Links an invoke instruction.
    pub fn call(&mut self, kind: InvokeKind, index: u16) -> Result<Call> {
        let mut method = self.method(index)?;
        if method.access.is_static() != (kind == InvokeKind::Static) {
            let expected = match kind {
                InvokeKind::Static => "Expected static",
                InvokeKind::Virtual => "Expecting non-static",
                InvokeKind::Special | InvokeKind::Interface => "Expected instance not static",
            };
            let message = format!("{expected} method '{}'", method.source_name());
            return Err(self.throw(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, message));
        }
        let (member, _) = self.method_reference(index)?;
        if method.is_signature_polymorphic() {
            let Some(form) = method.specialize(member.descriptor) else {
                let caller = self.caller;
                let link =
                    |thread: &mut Thread| vm().library.link_polymorphic(thread, caller, method, member.descriptor);
                return self.linked_by_library(Key::Entry(index), link);
            };
            method = form;
        }
        let holder = self.class(member.class)?;
        let dispatch = match kind {
            InvokeKind::Static => Dispatch::Static,
            InvokeKind::Special => {
                method = select::select_special(self.caller, holder, method).map_err(|error| self.fail(error))?;
                Dispatch::Direct
            }
            InvokeKind::Virtual | InvokeKind::Interface => Dispatch::on_receiver(method),
        };
        let is_shown = dispatch == Dispatch::Interface && holder == method.class();
        let interface = (kind == InvokeKind::Interface && !is_shown).then_some(holder);
        Ok(Call { method, dispatch, appendix: None, interface })
    }

    /// Links the `invokedynamic` at `bci` of `method`.
    pub fn call_site(&mut self, method: &Method, bci: u32, index: u16) -> Result<Call> {
        let Some(Constant::InvokeDynamic(site)) = self.pool.get(index) else { return Err(self.wrong_kind(index)) };
        let caller = self.edition;
        let link = |thread: &mut Thread| vm().library.link_call_site(thread, caller, index, site);
        self.linked_by_library(Key::CallSite(method.index, bci), link)
    }

    fn linked_by_library(
        &mut self,
        key: Key,
        link: impl FnOnce(&mut Thread) -> Result<(&'static Method, Option<Handle>)>,
    ) -> Result<Call> {
        if let Some(call) = self.edition.cache().read_rare(|rare| rare.calls.get(&key).copied()) {
            return Ok(call);
        }
        let call = self.once(key, |this| {
            let (method, appendix) = link(this.thread()?)?;
            this.caller.cohort.need(method.class().cohort);
            let appendix = appendix.map(|appendix| this.keep(Some(appendix))).transpose()?;
            Ok(Call { method, dispatch: Dispatch::Static, appendix, interface: None })
        })?;
        Ok(self.edition.cache().write_rare(|rare| *rare.calls.entry(key).or_insert(call)))
    }

    /// Keeps an object for as long as the caller lives.
    pub(super) fn keep(&mut self, object: Option<Handle>) -> Result<Root> {
        let roots = &self.caller.cohort.roots;
        let thread = self.thread()?;
        let root = roots.add(object.map(|object| object.get(thread)));
        thread.require_metadata(root)
    }
}
