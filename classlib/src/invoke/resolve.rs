//! Resolving the member of a method handle, as the instruction of its kind would.

use merapi_runtime::classfile::descriptor;
use merapi_runtime::link::{self, Resolver};
use merapi_runtime::{Arguments, Class, Field, Method, Polymorphic, Result, Thread, Thrown, Value, jdk};

use super::kinds::*;

pub(super) struct Symbol<'a> {
    pub kind: u8,
    pub holder: &'static Class,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    /// The class whose rights and loader count. With none, everything is accessible.
    pub caller: Option<&'static Class>,
}

impl Symbol<'_> {
    /// The class library checks access to fields itself.
    pub fn field(&self, thread: &mut Thread) -> Result<&'static Field> {
        self.holder.link(thread)?;
        let field = self.holder.find_field(self.name, self.descriptor);
        let missing = || jdk::missing_field(self.holder, self.name, self.descriptor);
        let field = field.ok_or_else(|| thread.throw(&jdk::NO_SUCH_FIELD_ERROR, missing()))?;
        self.caller.map_or(Ok(()), |caller| Resolver::new(thread, caller).constrain_field(field))?;
        Ok(field)
    }

    /// Looks for the method without throwing, or checking anything about it.
    pub fn find_method(&self) -> Option<&'static Method> {
        link::find_method(self.holder, self.name, self.descriptor)
    }

    pub fn method(&self, thread: &mut Thread) -> Result<&'static Method> {
        let holder = self.holder;
        holder.link(thread)?;
        if self.kind == if holder.is_interface() { INVOKE_VIRTUAL } else { INVOKE_INTERFACE } {
            return Err(link::wrong_holder_error(holder).throw(thread));
        }
        let method = match self.caller {
            Some(caller) => Resolver::new(thread, caller).method_in(holder, self.name, self.descriptor)?,
            None => self.find_method().ok_or_else(|| self.throw_absent(thread))?,
        };
        if method.access.is_static() != (self.kind == INVOKE_STATIC) {
            let expected = if self.kind == INVOKE_STATIC { "Expected static" } else { "Expecting non-static" };
            let message = format!("{expected} method '{}'", method.source_name());
            return Err(thread.throw(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, message));
        }
        if method.is_signature_polymorphic() {
            // The class library has its own handles for `invoke` and its kin.
            let form = method.specialize(self.descriptor).ok_or_else(|| self.throw_absent(thread))?;
            if form.polymorphic == Some(Polymorphic::InvokeBasic) {
                form.set_native(Some(invoke_basic));
            }
            return Ok(form);
        }
        if self.kind != INVOKE_SPECIAL {
            return Ok(method);
        }
        link::select_special(self.caller.unwrap_or(holder), holder, method).map_err(|error| error.throw(thread))
    }

    fn throw_absent(&self, thread: &mut Thread) -> Thrown {
        let method = descriptor::source_method(self.holder.name, self.name, self.descriptor);
        thread.throw(&jdk::NO_SUCH_METHOD_ERROR, format_args!("'{method}'"))
    }
}

/// `invokeBasic` as the target of another handle. Where an instruction names it, the two tiers carry it out themselves.
fn invoke_basic(thread: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<Value> {
    let mut slot = 0;
    let read = method.parameter_types().map(|basic_type| {
        slot += basic_type.slots();
        // SAFETY: the method has an argument of this type at this slot.
        unsafe { Value::from_bits(thread, basic_type, arguments.bits(slot - basic_type.slots())) }
    });
    let values: Vec<Value> = read.collect();
    let entry = values[0].object().and_then(|handle| jdk::handle_entry(handle.get(thread)));
    let entry = entry.ok_or_else(|| thread.throw_null_pointer())?;
    thread.call(entry, &values)
}
