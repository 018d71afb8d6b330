//! Arrays. `Get<Type>ArrayElements` copies; a critical section pins the array, so collections go on meanwhile.

use merapi_runtime::classfile::{BasicType, descriptor};
use merapi_runtime::{Class, Handle, Primitive, Result, Thread, jdk};

use super::types::{IsCopy, JniType, free_copy, items, lend_copy, require_memory};

const JNI_COMMIT: i32 = 1;
const JNI_ABORT: i32 = 2;

/// Throws unless `array` is an array of a class that suits the function.
fn require(thread: &mut Thread, array: Handle, suits: impl Fn(&Class) -> bool) -> Result<()> {
    let class = array.class(thread);
    match class.is_array() && suits(class) {
        true => Ok(()),
        false => {
            Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, format_args!("Not the right kind of array: {class}")))
        }
    }
}

fn require_elements<E>(thread: &mut Thread, array: Handle) -> Result<()> {
    require(thread, array, |class| !class.is_reference_array() && 1 << class.shape.element_shift == size_of::<E>())
}

pub fn length(thread: &mut Thread, array: Handle) -> Result<i32> {
    require(thread, array, |_| true).map(|()| array.get(thread).length() as i32)
}

pub fn new_of_objects(
    thread: &mut Thread,
    length: i32,
    class: &'static Class,
    initial: Option<Handle>,
) -> Result<Handle> {
    let array_class = class.array_class(thread)?;
    class.element().initialize(thread)?;
    let array = thread.new_array(array_class, length)?;
    if initial.is_some() {
        (0..length).try_for_each(|index| set_element(thread, array, index, initial))?;
    }
    Ok(array)
}

fn element_index(thread: &mut Thread, array: Handle, index: i32) -> Result<usize> {
    require(thread, array, Class::is_reference_array)?;
    let length = array.get(thread).length();
    usize::try_from(index).ok().filter(|&index| index < length).ok_or_else(|| {
        let message = format_args!("Index {index} out of bounds for length {length}");
        thread.throw(&jdk::ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, message)
    })
}

pub fn element(thread: &mut Thread, array: Handle, index: i32) -> Result<Option<Handle>> {
    let index = element_index(thread, array, index)?;
    Ok(thread.root_nullable(array.get(thread).element(index)))
}

pub fn set_element(thread: &mut Thread, array: Handle, index: i32, value: Option<Handle>) -> Result<()> {
    let index = element_index(thread, array, index)?;
    if let Some(misfit) = value.filter(|value| !array.get(thread).accepts(value.get(thread))) {
        let (class, array_class) = (misfit.class(thread), array.class(thread));
        let inner = "[]".repeat(descriptor::dimensions(array_class.name) - 1);
        let message = format!("type mismatch: can not store {class} to {}[{index}]{inner}", array_class.element());
        return Err(thread.throw(&jdk::ARRAY_STORE_EXCEPTION, message));
    }
    array.get(thread).set_element(index, value.map(|value| value.get(thread)));
    Ok(())
}

pub fn new<T: JniType>(thread: &mut Thread, length: i32) -> Result<Handle> {
    let class = Class::primitive(T::TYPE.unwrap_or(BasicType::Void)).array_class(thread)?;
    thread.new_array(class, length)
}

pub fn elements<E: Primitive>(thread: &mut Thread, array: Handle, is_copy: IsCopy) -> Result<*mut E> {
    require_elements::<E>(thread, array)?;
    let copy = lend_copy(array.get(thread).as_slice(), is_copy);
    require_memory(thread, copy)
}

pub fn release_elements<E: Primitive>(thread: &mut Thread, array: Handle, copy: *mut E, mode: i32) -> Result<()> {
    require_elements::<E>(thread, array)?;
    let array = array.get(thread);
    if mode != JNI_ABORT {
        // SAFETY: C gives back the copy of this array.
        array.copy_from(0, unsafe { items(copy, array.length() as i32) });
    }
    if mode != JNI_COMMIT {
        // SAFETY: as above.
        unsafe { free_copy(copy) };
    }
    Ok(())
}

/// The address and size in bytes of part of an array. Bytes, since C does not always align its side of the copy.
fn region<E>(thread: &mut Thread, array: Handle, start: i32, count: i32) -> Result<(*mut u8, usize)> {
    require_elements::<E>(thread, array)?;
    let (length, end) = (array.get(thread).length(), i64::from(start) + i64::from(count));
    let message = match count {
        ..0 => format!("Length {count} is negative"),
        _ if start < 0 || end > length as i64 => {
            format!("Array region {start}..{end} out of bounds for length {length}")
        }
        _ => {
            let address = array.get(thread).element_address(start as usize, count as usize);
            return Ok((address as *mut u8, count as usize * size_of::<E>()));
        }
    };
    Err(thread.throw(&jdk::ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, message))
}

pub fn get_region<E: Primitive>(thread: &mut Thread, array: Handle, start: i32, count: i32, to: *mut E) -> Result<()> {
    let (elements, size) = region::<E>(thread, array, start, count)?;
    // SAFETY: C passes room for this many elements, and the region was checked.
    unsafe { elements.copy_to(to.cast(), size) };
    Ok(())
}

pub fn set_region<E: Primitive>(
    thread: &mut Thread,
    array: Handle,
    start: i32,
    count: i32,
    from: *const E,
) -> Result<()> {
    let (elements, size) = region::<E>(thread, array, start, count)?;
    // SAFETY: C passes this many elements, and the region was checked.
    unsafe { elements.copy_from(from.cast(), size) };
    Ok(())
}

pub fn enter_critical(thread: &mut Thread, array: Handle, is_copy: IsCopy) -> Result<usize> {
    require(thread, array, |class| !class.is_reference_array())?;
    is_copy.set(false);
    thread.pin(array.get(thread));
    Ok(array.get(thread).element_address(0, 0))
}

/// The mode means nothing for an array that was not copied.
pub fn leave_critical(thread: &mut Thread, array: Handle, _elements: usize, _mode: i32) -> Result<()> {
    thread.unpin(array.get(thread));
    Ok(())
}
