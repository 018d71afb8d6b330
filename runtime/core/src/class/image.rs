//! The boot loader's classes as one block of memory, which a later run puts at the same address and uses as it is.
//!
//! An image is taken before any Java code has run, so its classes are linked but not initialised, and it holds nothing
//! of a program's. Of its pointers, those into the executable are listed and moved, and the four that each class has
//! to this process's own data are written anew. Decoding a portable form would cost as much as loading does.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use merapi_classfile::Store;

use merapi_heap::layout::METADATA_START;

use super::{Class, InitState, Loader, Method};
use crate::memory::{self, Arena, ImageRoom, ImageSize};
use crate::{Id, Result, Thread, vm};

const WORD: usize = size_of::<usize>();
const BITS: usize = u64::BITS as usize;

/// The last bytes of an image's variables.
#[derive(Clone, Copy)]
struct Trailer {
    contents: Adopted,
    /// A bit for each word of the variables, set if that points into the executable.
    pointers: &'static [u64],
    anchor: usize,
}

/// An address that moves with the executable.
fn anchor() -> usize {
    vm().engine.interpreter_entry()
}

/// What came from an image.
#[derive(Clone, Copy, Default)]
pub struct Adopted {
    /// In order of definition.
    pub classes: &'static [&'static Class],
    /// The methods that had a body.
    pub prepared: &'static [Id<Method>],
}

/// An image in the making.
#[derive(Default)]
pub struct ClassImage {
    pointers: Vec<u64>,
}

impl ClassImage {
    /// Notes that the word of metadata at `address` points into the executable.
    pub fn note_pointer(&mut self, address: usize) {
        let word = (address - METADATA_START) / WORD;
        self.pointers.resize(self.pointers.len().max(word / BITS + 1), 0);
        self.pointers[word / BITS] |= 1 << (word % BITS);
    }

    /// Gives the parts, which hold until Java code runs. `None` if a class has data elsewhere.
    ///
    /// # Safety
    /// The VM must have had no other thread, and run no Java code. Each pointer into the executable that the engine has
    /// put in a method's body must have been noted, and the bodies must point nowhere else outside the metadata.
    pub unsafe fn take(mut self) -> Option<(ImageSize, impl Iterator<Item = &'static [u8]>)> {
        let (arena, classes) = (&Loader::boot().cohort.arena, Loader::boot().defined_classes());
        classes.iter().all(|class| class.is_self_contained()).then_some(())?;
        let methods = || classes.iter().flat_map(|class| class.methods);
        methods().flat_map(Method::pointers_to_code).for_each(|address| self.note_pointer(address));
        let prepared: Vec<_> =
            methods().filter(|method| !method.body.load(Ordering::Relaxed).is_null()).map(Method::id).collect();
        let contents = Adopted { classes: arena.keep(&classes), prepared: arena.keep(&prepared) };
        let trailer = arena.place(Trailer { contents, pointers: arena.keep(&self.pointers), anchor: anchor() })?;
        let variables = std::ptr::from_ref(trailer).wrapping_add(1).addr() - METADATA_START;
        let size = ImageSize { variables, constants: memory::constants_size() };
        // SAFETY: all of the metadata space is mapped, and no other thread writes it.
        let bytes = |part: Range<usize>| unsafe { std::slice::from_raw_parts(part.start as *const u8, part.len()) };
        Arena::holds_everything().then(|| (size, size.parts().map(bytes)))
    }

    /// Makes the classes the boot loader's.
    ///
    /// # Safety
    /// The room must hold what [`ClassImage::take`] gave in this build, for this JDK and encoding of references. No class
    /// may have been loaded.
    pub unsafe fn adopt(thread: &mut Thread, room: ImageRoom) -> Result<Adopted> {
        let (loader, end) = (Loader::boot(), METADATA_START + room.keep().variables);
        // SAFETY: promised by the caller.
        let Trailer { contents, pointers, anchor: old_anchor } = unsafe { *(end as *const Trailer).sub(1) };
        let distance = anchor().wrapping_sub(old_anchor);
        for (index, mut bits) in pointers.iter().copied().enumerate() {
            while bits != 0 {
                let word = (METADATA_START + (index * BITS + bits.trailing_zeros() as usize) * WORD) as *mut usize;
                // SAFETY: the word is in the image, which nothing uses yet.
                unsafe { *word = (*word).wrapping_add(distance) };
                bits &= bits - 1;
            }
        }
        for class in contents.classes.iter().map(|class| class.id().bits() as usize as *mut Class) {
            // SAFETY: as above. The class is not read as a whole until these are written.
            unsafe {
                let package = loader.package(Class::package_name((*class).name));
                ((*class).loader, (*class).cohort, (*class).package) = (loader, loader.cohort, package);
                (*class).mirror = AtomicUsize::new(0);
            }
        }
        loader.add_from_image(contents.classes);
        Class::adopt_keys(contents.classes);
        Class::adopt_primitives(contents.classes);
        vm().load_core_classes(thread)?;
        contents.classes.iter().try_for_each(|class| thread.scope(|thread| class.create_mirror(thread, None, None)))?;
        Ok(contents)
    }
}

impl Class {
    /// The package of the class with this name. That of the primitive types is `Object`'s.
    fn package_name(name: &[u8]) -> &[u8] {
        let element = match &name[merapi_classfile::descriptor::dimensions(name)..] {
            [b'L', inner @ .., b';'] if name.starts_with(b"[") => inner,
            other => other,
        };
        Some(merapi_classfile::descriptor::package_of(element)).filter(|name| !name.is_empty()).unwrap_or(b"java/lang")
    }

    /// Every field is named, so that whoever adds one must decide how it gets from run to run.
    fn is_self_contained(&self) -> bool {
        let Class {
            // These are written anew.
            loader: _,
            cohort: _,
            package: _,
            mirror: _,
            // These are plain data, or lead only to metadata.
            shape: _,
            display: _,
            interface_table: _,
            empty_table: _,
            component: _,
            display_index: _,
            state: _,
            basic_type: _,
            has_finalizer: _,
            is_hidden: _,
            is_trusted: _,
            access: _,
            name: _,
            super_class: _,
            interfaces: _,
            all_interfaces: _,
            all_fields: _,
            methods: _,
            initializer: _,
            vtable_length: _,
            fields_end: _,
            array: _,
            mirror_shape: _,
            modifiers: _,
            key: _,
            code_fingerprint: _,
            nest_host: _,
            // These may own other memory.
            file,
            pool,
            revisions: _,
        } = self;
        let is_untouched = file.is_none_or(|file| file.is_wholly_stored() && self.state() <= InitState::Linked);
        is_untouched && pool.is_plain() && !self.is_redefined()
    }
}

impl Method {
    /// The addresses of its words that point into the executable.
    fn pointers_to_code(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.entry.as_ptr().addr()).chain(self.native().map(|_| self.native.as_ptr().addr()))
    }
}
