//! Making objects. Methods named `try_` never collect, so compiled code can call them between safepoints.

use std::sync::atomic::{AtomicU32, Ordering, fence};

use merapi_classfile::descriptor::BasicType;
use merapi_heap::layout::{ARRAY_BASE, ARRAY_LENGTH_OFFSET, HEADER_SIZE};
use merapi_heap::{Address, Collector, Request, Tlab, write_barrier};

use super::{Obj, Primitive, array};
use crate::memory::collection;
use crate::{Class, Handle, Result, Thread, jdk, vm};

/// HotSpot's limit, which the class library's growth policies assume.
const MAX_ARRAY_LENGTH: usize = i32::MAX as usize - 2;

/// Collect at every Nth allocation, if not zero.
static STRESS_INTERVAL: AtomicU32 = AtomicU32::new(0);

#[derive(Default)]
pub(crate) struct AllocationState {
    /// Under stress this buffer is used and the thread's own stays empty, so that every allocation is counted.
    pub stress_tlab: Tlab,
    since_stress_collection: u32,
    /// An `OutOfMemoryError` is being made, so collecting again is pointless.
    pub reporting_exhaustion: bool,
}

/// # Safety
/// `address` must be fresh, zeroed heap memory of the object's size.
#[inline(always)]
unsafe fn format<'t>(address: Address, class: &'static Class, length: Option<usize>) -> Obj<'t> {
    // SAFETY: promised by the caller.
    unsafe {
        *(address.0 as *mut u32) = class.id().bits();
        if let Some(length) = length {
            *((address.0 + ARRAY_LENGTH_OFFSET) as *mut u32) = length as u32;
        }
        // A thread that finds the object through a data race must still see its header.
        fence(Ordering::Release);
        Obj::from_address(address.0).unwrap_unchecked()
    }
}

#[inline(always)]
fn size_of_object(class: &Class, length: Option<usize>) -> usize {
    length.map_or(class.shape.size as usize, |length| class.shape.array_size(length))
}

impl Thread {
    /// From now on, collects at every `interval`th allocation of each thread.
    pub fn stress_collector(&mut self, interval: u32) {
        STRESS_INTERVAL.store(interval, Ordering::Relaxed);
        collection::collect(self, Request::Young);
    }

    /// An instance, or an array if there is a length, from the thread's buffer as it stands.
    #[inline(always)]
    pub fn try_bump(&mut self, class: &'static Class, length: Option<usize>) -> Option<Obj<'_>> {
        let address = self.tlab.allocate(size_of_object(class, length))?;
        // SAFETY: the buffer is zeroed.
        Some(unsafe { format(address, class, length) })
    }

    /// As `try_bump`, but takes a new buffer if the heap has one.
    pub fn try_allocate(&mut self, class: &'static Class, length: Option<usize>) -> Option<Obj<'_>> {
        let size = Some(size_of_object(class, length)).filter(|_| length <= Some(MAX_ARRAY_LENGTH))?;
        let address = if self.is_stress_due() { None } else { self.try_reserve(size) }?;
        // SAFETY: the heap hands out zeroed memory.
        Some(unsafe { format(address, class, length) })
    }

    fn is_stress_due(&self) -> bool {
        let interval = STRESS_INTERVAL.load(Ordering::Relaxed);
        interval != 0 && self.allocation.since_stress_collection + 1 >= interval
    }

    fn try_reserve(&mut self, size: usize) -> Option<Address> {
        let tlab = if STRESS_INTERVAL.load(Ordering::Relaxed) == 0 {
            &mut self.tlab
        } else {
            self.allocation.since_stress_collection += 1;
            &mut self.allocation.stress_tlab
        };
        tlab.allocate(size).or_else(|| vm().heap.allocate(tlab, size))
    }

    fn reserve(&mut self, size: usize, fixed: bool) -> Result<Address> {
        let attempt =
            |thread: &mut Thread| if fixed { vm().heap.allocate_fixed(size) } else { thread.try_reserve(size) };
        if self.is_stress_due() {
            self.allocation.since_stress_collection = 0;
            // Most stress collections are young, as most real ones are.
            let request = match (vm().heap.collector(), collection::count()) {
                (Collector::GarbageFirst, count) if count % 128 == 127 => Request::Full,
                (Collector::GarbageFirst, count) if count % 4 == 1 => Request::Marking,
                (Collector::Serial | Collector::Parallel, count) if count % 32 == 31 => Request::Full,
                _ => Request::Young,
            };
            collection::collect(self, request);
        }
        let seen = collection::count();
        let address = match attempt(self) {
            None if !self.allocation.reporting_exhaustion && !self.is_tentative => self.stop_world(|world| {
                // Allocating before the others resume means that they cannot take the room first.
                let after_another = (collection::count() != seen).then(|| attempt(world.current_mut())).flatten();
                after_another.or_else(|| {
                    [Request::Allocation { size, fixed }, Request::LastResort { size }].into_iter().find_map(
                        |request| {
                            collection::collect_stopped(world, request)
                                .satisfied
                                .then(|| attempt(world.current_mut()))?
                        },
                    )
                })
            }),
            address => address,
        };
        address.ok_or_else(|| self.throw_out_of_memory("Java heap space"))
    }

    fn allocate(&mut self, class: &'static Class, length: Option<usize>) -> Result<Handle> {
        if length > Some(MAX_ARRAY_LENGTH) {
            return Err(self.throw_out_of_memory("Requested array size exceeds VM limit"));
        }
        let address = self.reserve(size_of_object(class, length), false)?;
        // SAFETY: the heap hands out zeroed memory.
        Ok(self.root(unsafe { format(address, class, length) }))
    }

    /// A `java.lang.Class` of `size` bytes that never moves. The caller must give it its shape before any collection.
    pub(crate) fn new_mirror(&mut self, class_class: &'static Class, size: usize) -> Result<Handle> {
        let address = self.reserve(size, true)?;
        // SAFETY: the heap hands out zeroed memory.
        Ok(self.root(unsafe { format(address, class_class, None) }))
    }

    /// An instance of a concrete class, with every field zero. The class must be initialised.
    pub fn new_instance(&mut self, class: &'static Class) -> Result<Handle> {
        let object = self.allocate(class, None)?;
        self.register_finalizer(object)
    }

    fn register_finalizer(&mut self, object: Handle) -> Result<Handle> {
        if object.class(self).has_finalizer() {
            jdk::FINALIZER_REGISTER.call(self, &[object.into()])?;
        }
        Ok(object)
    }

    /// An array of the array class `class`.
    pub fn new_array(&mut self, class: &'static Class, length: i32) -> Result<Handle> {
        assert!(class.is_array());
        let length = usize::try_from(length).map_err(|_| self.throw(&jdk::NEGATIVE_ARRAY_SIZE_EXCEPTION, length))?;
        self.allocate(class, Some(length))
    }

    pub fn new_array_of(&mut self, component: &'static Class, length: usize) -> Result<Handle> {
        let class = component.array_class(self)?;
        self.allocate(class, Some(length))
    }

    pub fn new_primitive_array<T: Primitive>(&mut self, element: BasicType, values: &[T]) -> Result<Handle> {
        let array = self.new_array_of(Class::primitive(element), values.len())?;
        array.get(self).copy_from(0, values);
        Ok(array)
    }

    /// An array with the object that `make` gives for each item.
    pub fn new_array_from<T>(
        &mut self,
        component: &'static Class,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut make: impl FnMut(&mut Thread, T) -> Result<Option<Handle>>,
    ) -> Result<Handle> {
        let items = items.into_iter();
        let array = self.new_array_of(component, items.len())?;
        for (index, item) in items.enumerate() {
            self.scope(|thread| {
                let element = make(thread, item)?;
                array.get(thread).set_element(index, element.map(|element| element.get(thread)));
                Ok(())
            })?;
        }
        Ok(array)
    }

    /// `multianewarray`. The class must have at least as many dimensions as there are lengths.
    pub fn new_multi_array(&mut self, class: &'static Class, lengths: &[i32]) -> Result<Handle> {
        if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
            return Err(self.throw(&jdk::NEGATIVE_ARRAY_SIZE_EXCEPTION, negative));
        }
        match (lengths, class.component()) {
            ([length, inner @ ..], Some(component)) if !inner.is_empty() => {
                self.new_array_from(component, 0..*length, |thread, _| {
                    thread.new_multi_array(component, inner).map(Some)
                })
            }
            _ => self.new_array(class, lengths[0]),
        }
    }

    /// A shallow copy of any object but a `java.lang.Class`.
    pub fn clone_object(&mut self, object: Handle) -> Result<Handle> {
        let class = object.class(self);
        let length = class.is_array().then(|| object.get(self).length());
        let copy = self.allocate(class, length)?;
        // SAFETY: the copy was made with the original's class and length.
        unsafe { copy_contents(object.get(self), copy.get(self)) };
        self.register_finalizer(copy)
    }

    /// As `clone_object`, for the object at `address`, which must need no finalizer.
    ///
    /// # Safety
    /// `address` must be that of an object.
    pub unsafe fn try_clone(&mut self, address: usize) -> Option<Obj<'_>> {
        // SAFETY: promised by the caller; nothing here collects.
        let object = unsafe { Obj::from_address(address) }?;
        let copy = self.try_allocate(object.class(), object.class().is_array().then(|| object.length()))?;
        // SAFETY: the copy was made with the original's class and length.
        unsafe { copy_contents(object, copy) };
        Some(copy)
    }
}

/// # Safety
/// The two must have one class and length.
unsafe fn copy_contents(source: Obj<'_>, target: Obj<'_>) {
    let class = source.class();
    let (start, bytes) = match class.is_array() {
        true => (ARRAY_BASE, source.length() << class.shape.element_shift),
        false => (HEADER_SIZE, class.shape.size as usize - HEADER_SIZE),
    };
    // SAFETY: promised by the caller.
    unsafe {
        array::copy_elements(source.address() + start, target.address() + start, bytes, class.is_reference_array())
    };
    class.shape.references.iter().for_each(|&offset| write_barrier(target.address() + offset as usize));
    fence(Ordering::Release);
}
