//! A graph of the boot loader's objects as plain data, to be made again in another run without running any constructor.

use std::sync::atomic::Ordering;

use foldhash::HashMap;
use merapi_classfile::BasicType;
use merapi_heap::ShapeKind;
use merapi_heap::layout::{ARRAY_BASE, HASH_SHIFT, HEADER_SIZE};
use serde::{Deserialize, Serialize};

use super::{Obj, Reference, Storable, string};
use crate::{Class, Field, Handle, Loader, Result, Thread, jdk};

/// Marks a reference to an outsider. Other references count objects from one, and zero is null.
const OUTSIDE: u32 = 1 << 31;
/// Before each object's contents: the number of its class, its identity hash, and an array's length.
const PREFIX_SIZE: usize = 12;

/// An object that the graph refers to, but whose identity belongs to the run.
#[derive(Serialize, Deserialize)]
enum Outsider {
    Interned(String),
    /// The value of a static final field, such as an enum's constant. Tables in the graph may rely on its hash.
    Static {
        class: u32,
        field: u16,
        hash: u32,
    },
}

/// What is needed to read a snapshot's contents.
#[derive(Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// Names and fingerprints.
    classes: Vec<(Vec<u8>, u64)>,
    outsiders: Vec<Outsider>,
    roots: Vec<u32>,
}

/// What a snapshot leaves out, and what it takes in although a static field holds it.
pub struct Boundary {
    pub clears: fn(&Field) -> bool,
    pub includes: fn(&Field) -> bool,
}

fn stored_hash(object: Obj<'_>) -> u32 {
    object.status().load(Ordering::Relaxed) >> HASH_SHIFT
}

/// The range of an object's fields or elements.
fn extent(object: Obj<'_>) -> std::ops::Range<usize> {
    let shape = &object.class().shape;
    match object.class().is_array() {
        true => ARRAY_BASE..ARRAY_BASE + (object.length() << shape.element_shift),
        false => HEADER_SIZE..shape.size as usize,
    }
}

fn reference_offsets(object: Obj<'_>) -> impl Iterator<Item = usize> {
    let elements = if object.class().is_reference_array() { extent(object) } else { 0..0 };
    object.class().shape.references.iter().map(|&offset| offset as usize).chain(elements.step_by(Reference::SIZE))
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_ne_bytes(bytes[at..].as_chunks().0[0])
}

struct Walk<'t> {
    thread: &'t Thread,
    snapshot: Snapshot,
    statics: HashMap<usize, &'static Field>,
    classes: HashMap<&'static Class, u32>,
    numbers: HashMap<usize, u32>,
    objects: Vec<Obj<'t>>,
}

impl<'t> Walk<'t> {
    fn class_number(&mut self, class: &'static Class) -> u32 {
        *self.classes.entry(class).or_insert_with(|| {
            self.snapshot.classes.push((class.name.into(), class.fingerprint()));
            self.snapshot.classes.len() as u32 - 1
        })
    }

    fn outsider(&mut self, object: Obj<'t>) -> Option<Outsider> {
        let text = jdk::STRING.is_superclass_of(object.class()).then(|| string::to_string(object));
        if let Some(text) = text.filter(|text| string::find_interned(self.thread, text.as_bytes()) == Some(object)) {
            return Some(Outsider::Interned(text));
        }
        let field = *self.statics.get(&object.address())?;
        Some(Outsider::Static {
            class: self.class_number(field.class()),
            field: field.index,
            hash: stored_hash(object),
        })
    }

    fn number(&mut self, object: Obj<'t>) -> u32 {
        if let Some(&number) = self.numbers.get(&object.address()) {
            return number;
        }
        let number = if let Some(outsider) = self.outsider(object) {
            self.snapshot.outsiders.push(outsider);
            OUTSIDE | (self.snapshot.outsiders.len() as u32 - 1)
        } else {
            self.objects.push(object);
            self.objects.len() as u32
        };
        *self.numbers.entry(object.address()).or_insert(number)
    }

    /// `Err` names a class whose instances cannot be copied.
    fn copy(
        &mut self,
        object: Obj<'t>,
        boundary: &Boundary,
        contents: &mut Vec<u8>,
    ) -> std::result::Result<(), &'static Class> {
        let (class, extent) = (object.class(), extent(object));
        let is_plain = class.is_array() || class.shape.kind == ShapeKind::Instance;
        if !is_plain || !class.loader.is_boot() || class.element().is_hidden() || class.has_finalizer() {
            return Err(class);
        }
        let length = if class.is_array() { object.length() as u32 } else { 0 };
        contents.extend([self.class_number(class), stored_hash(object), length].map(u32::to_ne_bytes).as_flattened());
        let start = contents.len();
        let place = |offset: usize| start + offset - extent.start;
        // SAFETY: the range lies in the object.
        contents.extend(unsafe {
            std::slice::from_raw_parts((object.address() + extent.start) as *const u8, extent.len())
        });
        // The fields that the VM adds hold addresses of this process.
        let fields = class.ancestry().flat_map(Class::all_fields).filter(|field| !field.access.is_static());
        for field in fields.filter(|field| field.attributes().is_none() || (boundary.clears)(field)) {
            contents[place(field.offset())..][..1 << field.basic_type().size_shift()].fill(0);
        }
        for offset in reference_offsets(object) {
            // SAFETY: the object has a reference at this offset.
            let target =
                unsafe { Reference::load(object.address() + offset) }.filter(|_| word(contents, place(offset)) != 0);
            let number = target.map_or(0, |target| self.number(target));
            contents[place(offset)..][..Reference::SIZE].copy_from_slice(&number.to_ne_bytes());
        }
        Ok(())
    }
}

impl Snapshot {
    /// Copies what the roots lead to, which no other thread may be changing. Gives the contents apart, as they are large.
    pub fn take(
        thread: &Thread,
        roots: &[Obj<'_>],
        boundary: &Boundary,
    ) -> std::result::Result<(Snapshot, Vec<u8>), &'static Class> {
        let is_constant = |field: &&Field| {
            field.access.is_static() && field.access.is_final() && field.basic_type() == BasicType::Reference
        };
        let fields = Loader::boot().defined_classes().into_iter().flat_map(Class::fields).filter(is_constant);
        let held = fields.filter(|field| !(boundary.includes)(field)).filter_map(|field| {
            Some((field.class().mirror(thread).field(thread, field).object()?.get(thread).address(), field))
        });
        let (snapshot, classes, numbers, objects) = Default::default();
        let mut walk = Walk { thread, snapshot, statics: held.collect(), classes, numbers, objects };
        walk.snapshot.roots = roots.iter().map(|&root| walk.number(thread.root(root).get(thread))).collect();
        let (mut contents, mut done) = (Vec::new(), 0);
        while let Some(&object) = walk.objects.get(done) {
            walk.copy(object, boundary, &mut contents)?;
            done += 1;
        }
        Ok((walk.snapshot, contents))
    }

    /// The classes of the graph's objects, which are loaded but not initialised. `None` if one has changed.
    pub fn load_classes(&self, thread: &mut Thread) -> Result<Option<Vec<&'static Class>>> {
        let load = |(name, fingerprint): &(Vec<u8>, u64)| {
            Ok(Loader::boot().load(thread, name)?.filter(|class| class.fingerprint() == *fingerprint))
        };
        self.classes.iter().map(load).collect()
    }

    /// Makes the objects again, and gives the roots. `None` if they do not fit this run.
    ///
    /// # Safety
    /// `contents` must have been taken with this snapshot, and `classes` must come from [`Snapshot::load_classes`].
    pub unsafe fn restore(
        &self,
        thread: &mut Thread,
        classes: &[&'static Class],
        contents: &[u8],
    ) -> Result<Option<Vec<Handle>>> {
        let outsiders = self.outsiders.iter().map(|outsider| outsider.find(thread, classes));
        let Some(outsiders) = outsiders.collect::<Result<Option<Vec<Handle>>>>()? else { return Ok(None) };
        // Nothing collects from here on, so addresses hold.
        let (mut objects, mut at) = (Vec::with_capacity(contents.len() / 32), 0);
        while at < contents.len() {
            let class = classes[word(contents, at) as usize];
            let length = class.is_array().then_some(word(contents, at + 8) as usize);
            let Some(object) = thread.try_allocate(class, length) else { return Ok(None) };
            objects.push(object.address());
            at += PREFIX_SIZE + extent(object).len();
        }
        let target = |number: u32| match number {
            0 => None,
            OUTSIDE.. => Some(outsiders[(number - OUTSIDE) as usize].get(thread)),
            // SAFETY: it has just been allocated.
            _ => unsafe { Obj::from_address(objects[number as usize - 1]) },
        };
        let mut rest = contents;
        for object in (1..=objects.len() as u32).filter_map(target) {
            let extent = extent(object);
            let (prefix, fields) = rest.split_at(PREFIX_SIZE);
            object.status().store(word(prefix, 4) << HASH_SHIFT, Ordering::Relaxed);
            // SAFETY: these bytes come from an object of the same class and length, and its references are put right at once.
            unsafe {
                std::ptr::copy_nonoverlapping(
                    fields.as_ptr(),
                    (object.address() + extent.start) as *mut u8,
                    extent.len(),
                );
                for offset in reference_offsets(object) {
                    u32::store(object.address() + offset, 0);
                    Reference::store(object.address() + offset, target(word(fields, offset - extent.start)));
                }
            }
            rest = &fields[extent.len()..];
        }
        Ok(self.roots.iter().map(|&root| thread.root_nullable(target(root))).collect())
    }
}

impl Outsider {
    fn find(&self, thread: &mut Thread, classes: &[&'static Class]) -> Result<Option<Handle>> {
        let (class, field, hash) = match *self {
            Outsider::Interned(ref text) => return string::intern_mutf8(thread, text.as_bytes()).map(Some),
            Outsider::Static { class, field, hash } => (classes[class as usize], field, hash),
        };
        class.initialize(thread)?;
        let object = class.mirror(thread).field(thread, &class.fields()[usize::from(field)]).object();
        Ok(object.filter(|object| {
            let object = object.get(thread);
            if stored_hash(object) == 0 {
                object.status().fetch_or(hash << HASH_SHIFT, Ordering::Relaxed);
            }
            hash == 0 || stored_hash(object) == hash
        }))
    }
}
