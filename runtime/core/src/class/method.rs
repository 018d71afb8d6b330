//! Methods.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize, Ordering};

use foldhash::HashMap;
use foldhash::fast::FixedState;
use merapi_classfile::{
    Access, Attributes, BasicType, Code, ConstantPool, Member, annotation_types, descriptor, flow, mutf8,
};
use parking_lot::Mutex;

use super::Class;
use crate::{Id, NativeFunction, vm};

const NO_VTABLE_INDEX: u32 = u32::MAX;

#[repr(C)]
pub struct Method {
    /// Where callers in compiled code jump: the method's compiled code, or the way into the interpreter.
    pub(crate) entry: AtomicUsize,
    /// The interpreter's form of the method, once it has run.
    pub body: AtomicPtr<()>,
    pub(super) native: AtomicPtr<()>,
    /// The address of the `JniFunction` that the method is bound to, or zero.
    pub native_data: AtomicUsize,
    pub member: &'static Member<'static>,
    class: Id<Class>,
    signature_hash: u32,
    vtable_index: u32,
    /// The position in the class file.
    pub index: u16,
    pub access: Access,
    parameter_slots: u16,
    return_type: BasicType,
    pub polymorphic: Option<Polymorphic>,
    annotations: AtomicU8,
    pub(crate) is_overridden: AtomicBool,
}

const _: () = assert!(size_of::<Method>() == 64);

/// The methods of `MethodHandle` that the two tiers carry out themselves. There is a `Method` for each descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Polymorphic {
    /// Calls the entry method of the receiver's `LambdaForm`.
    InvokeBasic,
    /// `linkToStatic` and `linkToSpecial`: calls the method of the `MemberName` that is the last argument.
    LinkToExact,
    /// `linkToVirtual` and `linkToInterface`: the same, selected by the class of the first argument.
    LinkToSelected,
    /// Calls C, as the `NativeEntryPoint` that is the last argument says. The class library does it for the interpreter.
    LinkToNative,
}

impl Polymorphic {
    pub fn named(name: &[u8]) -> Option<Polymorphic> {
        match name {
            b"invokeBasic" => Some(Polymorphic::InvokeBasic),
            b"linkToStatic" | b"linkToSpecial" => Some(Polymorphic::LinkToExact),
            b"linkToVirtual" | b"linkToInterface" => Some(Polymorphic::LinkToSelected),
            b"linkToNative" => Some(Polymorphic::LinkToNative),
            _ => None,
        }
    }
}

/// The JDK's annotations that the VM acts on. They count only in the JDK's own classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Annotation {
    /// Left out of stack traces.
    Hidden = 1,
    CallerSensitive = 2,
    ForceInline = 4,
    DontInline = 8,
    ReservedStackAccess = 16,
    /// The method of a `LambdaForm`.
    Compiled = 32,
    /// On a field: once it is not zero, it does not change.
    Stable = 64,
}

/// The bits of the annotations among `attributes`, which are read on first use and kept in `cache`.
pub(super) fn annotation_bits(cache: &AtomicU8, class: &Class, attributes: Attributes<'static>) -> u8 {
    const KNOWN: u8 = 128;
    let bit = |name: &[u8]| match name {
        b"Ljdk/internal/vm/annotation/Hidden;" => Annotation::Hidden as u8,
        b"Ljdk/internal/reflect/CallerSensitive;" => Annotation::CallerSensitive as u8,
        b"Ljdk/internal/vm/annotation/ForceInline;" => Annotation::ForceInline as u8,
        b"Ljdk/internal/vm/annotation/DontInline;" => Annotation::DontInline as u8,
        b"Ljdk/internal/vm/annotation/ReservedStackAccess;" => Annotation::ReservedStackAccess as u8,
        b"Ljava/lang/invoke/LambdaForm$Compiled;" => Annotation::Compiled as u8,
        b"Ljdk/internal/vm/annotation/Stable;" => Annotation::Stable as u8,
        _ => 0,
    };
    if cache.load(Ordering::Relaxed) == 0 {
        let pool = class.file.filter(|_| class.loader.is_privileged()).map(|file| &file.pool);
        let types = pool.into_iter().flat_map(|pool| annotation_types(attributes, pool));
        cache.store(types.fold(KNOWN, |bits, name| bits | bit(name)), Ordering::Relaxed);
    }
    cache.load(Ordering::Relaxed)
}

/// A name and descriptor, with a hash that settles most comparisons.
#[derive(Clone, Copy)]
pub(super) struct Signature<'a> {
    pub hash: u32,
    name: &'a [u8],
    descriptor: &'a [u8],
}

impl<'a> Signature<'a> {
    pub fn new(name: &'a [u8], descriptor: &'a [u8]) -> Signature<'a> {
        Signature { hash: FixedState::default().hash_one((name, descriptor)) as u32, name, descriptor }
    }
}

impl Method {
    pub(super) fn new(
        class: Id<Class>,
        index: usize,
        member: &'static Member,
        plan: &super::dispatch::Placement,
    ) -> Method {
        let receiver = usize::from(!member.access.is_static());
        let (slots, result) = descriptor::shape(member.descriptor);
        Method {
            entry: vm().engine.interpreter_entry().into(),
            body: AtomicPtr::default(),
            native: AtomicPtr::default(),
            native_data: AtomicUsize::new(0),
            member,
            class,
            signature_hash: plan.signature_hash,
            vtable_index: plan.vtable_index.unwrap_or(NO_VTABLE_INDEX),
            index: index as u16,
            access: member.access,
            parameter_slots: (receiver + slots) as u16,
            return_type: BasicType::of(result),
            polymorphic: None,
            annotations: AtomicU8::new(0),
            is_overridden: AtomicBool::new(false),
        }
    }

    /// The form for one descriptor of `invokeBasic` or a `linkTo` method. `None` for another method, or without memory.
    pub fn specialize(&'static self, descriptor: &[u8]) -> Option<&'static Method> {
        type Forms = HashMap<(&'static Method, Box<[u8]>), &'static Method>;
        static FORMS: LazyLock<Mutex<Forms>> = LazyLock::new(Mutex::default);
        let polymorphic = Some(Polymorphic::named(self.name())?);
        let (mut forms, key) = (FORMS.lock(), (self, descriptor.into()));
        if let Some(form) = forms.get(&key) {
            return Some(form);
        }
        let arena = &self.class().cohort.arena;
        let member =
            arena.place(Member { descriptor: arena.place_all(descriptor.iter().copied())?, ..*self.member })?;
        let placement = super::dispatch::Placement { signature_hash: 0, vtable_index: None };
        let form =
            arena.place(Method { polymorphic, ..Method::new(self.class, self.index.into(), member, &placement) })?;
        Some(*forms.entry(key).or_insert(form))
    }

    #[inline(always)]
    pub fn id(&'static self) -> Id<Method> {
        Id::of(self)
    }

    #[inline(always)]
    pub fn class(&self) -> &'static Class {
        self.class.get()
    }

    #[inline]
    pub fn name(&self) -> &'static [u8] {
        self.member.name
    }

    #[inline]
    pub fn descriptor(&self) -> &'static [u8] {
        self.member.descriptor
    }

    /// The pool that its code refers to.
    pub fn pool(&self) -> &'static ConstantPool<'static> {
        &self.edition().file().pool
    }

    /// The pool that `member` refers to, which is another once the class has been redefined.
    pub fn declared_pool(&self) -> &'static ConstantPool<'static> {
        &self.class().file.expect("a class with methods has a class file").pool
    }

    /// With the receiver.
    #[inline(always)]
    pub fn parameter_slots(&self) -> usize {
        self.parameter_slots.into()
    }

    /// With the receiver.
    pub fn parameter_types(&self) -> impl Iterator<Item = BasicType> + use<> {
        let receiver = (!self.access.is_static()).then_some(BasicType::Reference);
        receiver.into_iter().chain(descriptor::parameters(self.descriptor()).map(BasicType::of))
    }

    #[inline]
    pub fn return_type(&self) -> BasicType {
        self.return_type
    }

    pub fn is_constructor(&self) -> bool {
        self.name() == b"<init>"
    }

    /// Whether its end is a freeze action (JLS 17.5.1).
    pub fn freezes_final_fields(&self) -> bool {
        self.is_constructor()
            && self.class().fields().iter().any(|field| field.access.is_final() && !field.access.is_static())
    }

    /// Whether it takes any descriptor, as in JVMS 2.9.3.
    pub fn is_signature_polymorphic(&self) -> bool {
        self.access.has(Access::NATIVE)
            && self.access.has(Access::VARARGS)
            && self.class().loader.is_boot()
            && self.class().is_handle_root()
    }

    /// The code to run, in which subroutines have been inlined. `None` for abstract and native methods.
    pub fn code(&'static self) -> Option<Code<'static>> {
        let edition = self.edition();
        edition.cache().rewritten_code(self).or_else(|| edition.member(self).code(&edition.file().pool))
    }

    /// Whether structured locking could not be proved, so that the interpreter must enforce it and the compiler must
    /// leave the method alone. The JDK's own classes come from `javac`, and need no proof.
    pub fn needs_monitor_checks(&'static self) -> bool {
        !self.class().loader.is_privileged() && self.code().is_some_and(|code| !flow::has_balanced_monitors(&code))
    }

    pub fn line_at(&'static self, bci: u32) -> Option<u16> {
        self.code()?.line_at(self.pool(), bci)
    }

    #[inline(always)]
    pub fn entry(&self) -> usize {
        self.entry.load(Ordering::Acquire)
    }

    /// `None` unless calls of it go through the vtable.
    #[inline(always)]
    pub fn vtable_index(&self) -> Option<usize> {
        (self.vtable_index != NO_VTABLE_INDEX).then_some(self.vtable_index as usize)
    }

    /// Whether a virtual call of it can only ever reach it.
    #[inline]
    pub fn is_statically_bound(&self) -> bool {
        let access = self.access;
        access.is_private()
            || access.is_final()
            || self.class().access.is_final()
            || self.vtable_index().is_none() && { access.is_static() || !self.class().is_interface() }
    }

    /// Whether any loaded class overrides it.
    pub fn is_overridden(&self) -> bool {
        self.is_overridden.load(Ordering::Acquire)
    }

    pub fn has(&self, annotation: Annotation) -> bool {
        annotation_bits(&self.annotations, self.class(), self.member.attributes) & annotation as u8 != 0
    }

    /// Whether stack traces leave it out.
    pub fn is_hidden(&self) -> bool {
        self.class().is_hidden() || self.polymorphic.is_some() || self.has(Annotation::Hidden)
    }

    #[inline(always)]
    pub fn native(&self) -> Option<NativeFunction> {
        // SAFETY: the field holds null or a function of this type.
        unsafe { std::mem::transmute::<*mut (), Option<NativeFunction>>(self.native.load(Ordering::Acquire)) }
    }

    /// With `None`, the method is linked again at its next call.
    pub fn set_native(&self, function: Option<NativeFunction>) {
        self.native.store(function.map_or(std::ptr::null_mut(), |function| function as *mut ()), Ordering::Release);
    }

    pub(super) fn signature(&self) -> Signature<'static> {
        Signature { hash: self.signature_hash, name: self.name(), descriptor: self.descriptor() }
    }

    #[inline]
    pub(super) fn has_signature(&self, signature: &Signature<'_>) -> bool {
        self.signature_hash == signature.hash
            && self.name() == signature.name
            && self.descriptor() == signature.descriptor
    }

    /// As HotSpot's messages name it: `int java.lang.String.indexOf(int, int)`.
    pub fn source_name(&self) -> String {
        descriptor::source_method(self.class().name, self.name(), self.descriptor())
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}::{}", self.class(), mutf8::display(self.name()))
    }
}
