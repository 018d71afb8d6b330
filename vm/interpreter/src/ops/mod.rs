//! The operations. Each is a function of its operands, the frame and the thread that ends by running the next.

pub mod arithmetic;
pub mod arrays;
pub mod calls;
pub mod control;
pub mod fields;
pub mod linking;
pub mod locking;
pub mod moves;
pub mod objects;

/// Gives `$handler::<T, ...>` for the `T` that stores a value of this basic type. Floats are stored as their bits.
macro_rules! for_stored_type {
    ($basic_type:expr, $handler:ident $(, $parameter:tt)*) => {{
        use merapi_runtime::classfile::BasicType::*;
        match $basic_type {
            Boolean => $handler::<bool $(, $parameter)*>,
            Byte => $handler::<i8 $(, $parameter)*>,
            Char => $handler::<u16 $(, $parameter)*>,
            Short => $handler::<i16 $(, $parameter)*>,
            Int | Float => $handler::<i32 $(, $parameter)*>,
            Long | Double => $handler::<i64 $(, $parameter)*>,
            Reference | Void => $handler::<$crate::machine::Ref $(, $parameter)*>,
        }
    }};
}

use for_stored_type;
