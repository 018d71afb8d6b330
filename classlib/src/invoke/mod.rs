//! `java.lang.invoke`. The class library builds method handles out of bytecode; the VM resolves their members, and
//! calls up to `MethodHandleNatives` to link the constants and call sites that need them.

mod direct;
mod kinds;
mod member_name;
pub mod natives;
mod resolve;
mod upcalls;

pub use member_name::{init_member_name, method_flags};
pub use upcalls::{dynamic_constant, link_call_site, link_polymorphic, method_handle, method_type};
