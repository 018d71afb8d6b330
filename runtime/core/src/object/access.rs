//! Reading and writing objects. An [`Obj`] borrows a thread, so one that outlives a collection does not compile.

use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering, fence};

use merapi_classfile::descriptor::BasicType;
use merapi_heap::layout::{ARRAY_BASE, HASH_SHIFT, STATUS_OFFSET};
use merapi_heap::{Encoding, ObjectRef, write_barrier};

use crate::jdk::{self, KnownField};
use crate::memory::Id;
use crate::{Class, Field, Thread, Value};

/// A non-null object that cannot move for `'t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Obj<'t>(NonZeroUsize, PhantomData<&'t Thread>);

/// What a field or an array element can hold.
pub trait Storable {
    type Value<'t>: Copy;
    const SIZE: usize;

    /// # Safety
    /// `address` must be that of a field or element of this type.
    unsafe fn load<'t>(address: usize) -> Self::Value<'t>;

    /// # Safety
    /// As for `load`; a reference must also suit the declared type.
    unsafe fn store(address: usize, value: Self::Value<'_>);
}

/// A type of which every bit pattern is a value, so that arrays of it can be seen as slices.
pub trait Primitive: Copy + Default + 'static {}

impl Primitive for u8 {}
impl Primitive for i8 {}
impl Primitive for u16 {}
impl Primitive for i16 {}
impl Primitive for i32 {}
impl Primitive for u32 {}
impl Primitive for i64 {}
impl Primitive for u64 {}
impl Primitive for f32 {}
impl Primitive for f64 {}

impl<T: Primitive> Storable for T {
    type Value<'t> = T;
    const SIZE: usize = size_of::<T>();

    #[inline(always)]
    unsafe fn load<'t>(address: usize) -> Self::Value<'t> {
        // SAFETY: promised by the caller. Volatile, since Java threads may race.
        unsafe { (address as *const T).read_volatile() }
    }

    #[inline(always)]
    unsafe fn store(address: usize, value: T) {
        // SAFETY: promised by the caller.
        unsafe { (address as *mut T).write_volatile(value) }
    }
}

impl Storable for bool {
    type Value<'t> = bool;
    const SIZE: usize = 1;

    #[inline(always)]
    unsafe fn load<'t>(address: usize) -> Self::Value<'t> {
        // SAFETY: promised by the caller.
        unsafe { u8::load(address) != 0 }
    }

    #[inline(always)]
    unsafe fn store(address: usize, value: bool) {
        // SAFETY: promised by the caller.
        unsafe { u8::store(address, value.into()) }
    }
}

/// A field or element that holds an object or null.
pub enum Reference {}

impl Storable for Reference {
    type Value<'t> = Option<Obj<'t>>;
    const SIZE: usize = 4;

    #[inline(always)]
    unsafe fn load<'t>(address: usize) -> Option<Obj<'t>> {
        // SAFETY: promised by the caller; such a field holds an encoded object or null.
        unsafe { Obj::from_address(Encoding::current().decode(i32::load(address) as u32)) }
    }

    #[inline(always)]
    unsafe fn store(address: usize, value: Option<Obj<'_>>) {
        // SAFETY: promised by the caller.
        unsafe { i32::store(address, Encoding::current().encode(Obj::address_of(value)) as i32) };
        write_barrier(address);
    }
}

impl<'t> Obj<'t> {
    /// # Safety
    /// `address` must be zero, or an object that does not move for `'t`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Option<Obj<'t>> {
        NonZeroUsize::new(address).map(|address| Obj(address, PhantomData))
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get()
    }

    #[inline(always)]
    pub fn address_of(object: Option<Obj<'_>>) -> usize {
        object.map_or(0, Obj::address)
    }

    #[inline]
    pub fn as_object_ref(self) -> ObjectRef {
        ObjectRef::new(self.address()).expect("an object is not null")
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        // SAFETY: an object begins with the id of its class.
        unsafe { Id::from_bits(*(self.address() as *const u32)).unwrap_unchecked().get() }
    }

    #[inline]
    pub fn is_instance_of(self, class: &'static Class) -> bool {
        self.class().is_subtype_of(class)
    }

    /// The class that a `java.lang.Class` stands for.
    #[inline]
    pub fn mirrored(self) -> &'static Class {
        // SAFETY: the VM fills this field in before it lets a mirror out.
        unsafe { Id::from_bits(self.get(&jdk::CLASS_VM_CLASS) as u32).expect("a mirror has its class").get() }
    }

    /// The header word with the lock bits and the identity hash.
    #[inline(always)]
    pub fn status(self) -> &'t AtomicU32 {
        // SAFETY: every object has this word, and running threads change it only atomically.
        unsafe { AtomicU32::from_ptr((self.address() + STATUS_OFFSET) as *mut u32) }
    }

    pub(crate) fn has_identity_hash(self) -> bool {
        self.status().load(Ordering::Relaxed) >> HASH_SHIFT != 0
    }

    #[inline]
    pub fn identity_hash(self, thread: &Thread) -> i32 {
        loop {
            let hash = self.status().load(Ordering::Relaxed) >> HASH_SHIFT;
            if hash != 0 {
                return hash as i32;
            }
            let mut seed = thread.hash_seed.get();
            seed ^= seed << 13;
            seed ^= seed >> 17;
            seed ^= seed << 5;
            thread.hash_seed.set(seed);
            let install = |status: u32| (status >> HASH_SHIFT == 0).then_some(status | seed << HASH_SHIFT);
            let _ = self.status().fetch_update(Ordering::Relaxed, Ordering::Relaxed, install);
        }
    }

    /// Reads a field of a JDK class, of which this must be an instance.
    #[inline]
    pub fn get<T: Storable>(self, field: &KnownField<T>) -> T::Value<'t> {
        // SAFETY: the field was found, with this size, in a class of the object.
        let value = unsafe { T::load(self.address() + field.offset_in(self.class())) };
        fence(Ordering::Acquire);
        value
    }

    #[inline]
    pub fn set<T: Storable>(self, field: &KnownField<T>, value: T::Value<'_>) {
        fence(Ordering::Release);
        // SAFETY: as in `get`.
        unsafe { T::store(self.address() + field.offset_in(self.class()), value) }
    }

    /// Reads any field of the object. A static field is in its class's mirror.
    pub fn field(self, thread: &Thread, field: &Field) -> Value {
        debug_assert!(field.is_in(self));
        if field.access.is_volatile() {
            // A plain load could overtake the volatile store of an interpreted or compiled method.
            fence(Ordering::SeqCst);
        }
        // SAFETY: the object has this field.
        let value = unsafe { load_value(thread, self.address() + field.offset(), field.basic_type()) };
        fence(Ordering::Acquire);
        value
    }

    /// Reads the field or element at `offset`, if the object has one of this type there.
    pub fn read_at(self, thread: &Thread, offset: usize, basic_type: BasicType) -> Option<Value> {
        (self.type_at(offset)? == basic_type).then(|| {
            // SAFETY: the object has a place of this type here.
            let value = unsafe { load_value(thread, self.address() + offset, basic_type) };
            fence(Ordering::Acquire);
            value
        })
    }

    /// The type of the element, field or static field that starts at `offset`.
    pub fn type_at(self, offset: usize) -> Option<BasicType> {
        let class = self.class();
        if let Some(component) = class.component() {
            let (bytes, shift) = (offset.checked_sub(ARRAY_BASE)?, class.shape.element_shift);
            return (bytes.is_multiple_of(1 << shift) && bytes >> shift < self.length())
                .then_some(component.basic_type());
        }
        let statics = if jdk::CLASS.is_superclass_of(class) { self.mirrored().fields() } else { &[] };
        let static_field = || statics.iter().find(|field| field.access.is_static() && field.offset() == offset);
        class.instance_field_at(offset).or_else(static_field).map(Field::basic_type)
    }

    /// The value must be of the field's type.
    pub fn set_field(self, thread: &Thread, field: &Field, value: Value) {
        debug_assert!(field.is_in(self));
        fence(Ordering::Release);
        // SAFETY: the object has this field.
        unsafe { store_bits(self.address() + field.offset(), field.basic_type(), value.bits(thread)) };
        if field.access.is_volatile() {
            fence(Ordering::SeqCst);
        }
    }
}

/// # Safety
/// `address` must be that of a field or element of this type.
#[inline(always)]
pub unsafe fn load_value(thread: &Thread, address: usize, basic_type: BasicType) -> Value {
    // SAFETY: promised by the caller.
    unsafe {
        match basic_type {
            BasicType::Boolean | BasicType::Byte => Value::Int(i8::load(address).into()),
            BasicType::Char => Value::Int(u16::load(address).into()),
            BasicType::Short => Value::Int(i16::load(address).into()),
            BasicType::Int => Value::Int(i32::load(address)),
            BasicType::Long => Value::Long(i64::load(address)),
            BasicType::Float => Value::Float(f32::load(address)),
            BasicType::Double => Value::Double(f64::load(address)),
            BasicType::Reference => Value::Reference(thread.root_nullable(Reference::load(address))),
            BasicType::Void => Value::Void,
        }
    }
}

/// Stores a value as a slot holds it.
///
/// # Safety
/// `address` must be that of a field or element of this type, and `bits` a value of it.
#[inline(always)]
pub unsafe fn store_bits(address: usize, basic_type: BasicType, bits: u64) {
    // SAFETY: promised by the caller.
    unsafe {
        match basic_type {
            BasicType::Boolean => u8::store(address, bits as u8 & 1),
            BasicType::Byte => u8::store(address, bits as u8),
            BasicType::Char | BasicType::Short => u16::store(address, bits as u16),
            BasicType::Int | BasicType::Float => i32::store(address, bits as i32),
            BasicType::Long | BasicType::Double => i64::store(address, bits as i64),
            BasicType::Reference => Reference::store(address, Obj::from_address(bits as usize)),
            BasicType::Void => {}
        }
    }
}
