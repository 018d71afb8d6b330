//! The fields behind threads, stack traces, access control and assertions.

use super::classes::*;
use super::{member_method, release};
use crate::{Id, Method, Obj, Reference, known_classes, known_fields};

known_classes! {
    pub SYSTEM = "java/lang/System";
    pub STACK_TRACE_ELEMENT = "java/lang/StackTraceElement";
    pub STACK_FRAME_INFO = "java/lang/StackFrameInfo";
    pub CLASS_FRAME_INFO = "java/lang/ClassFrameInfo";
    pub RESOLVED_METHOD_NAME = "java/lang/invoke/ResolvedMethodName";
    pub ACCESS_CONTROL_CONTEXT = "java/security/AccessControlContext";
    pub ASSERTION_DIRECTIVES = "java/lang/AssertionStatusDirectives";
}

known_fields! {
    CLASS_LOADER_NAME: Reference = CLASS_LOADER."name";

    THREAD_ID: i64 = THREAD."tid";
    /// Set for a thread that was stopped before it started. Only JDK 17 can stop threads.
    THREAD_STILLBORN: bool = THREAD."stillborn";
    THREAD_INHERITED_CONTEXT: Reference = THREAD."inheritedAccessControlContext";

    THROWABLE_DEPTH: i32 = THROWABLE."depth";

    ELEMENT_CLASS: Reference = STACK_TRACE_ELEMENT."declaringClassObject";
    ELEMENT_CLASS_NAME: Reference = STACK_TRACE_ELEMENT."declaringClass";
    ELEMENT_LOADER_NAME: Reference = STACK_TRACE_ELEMENT."classLoaderName";
    ELEMENT_MODULE_NAME: Reference = STACK_TRACE_ELEMENT."moduleName";
    ELEMENT_MODULE_VERSION: Reference = STACK_TRACE_ELEMENT."moduleVersion";
    ELEMENT_METHOD_NAME: Reference = STACK_TRACE_ELEMENT."methodName";
    ELEMENT_FILE_NAME: Reference = STACK_TRACE_ELEMENT."fileName";
    ELEMENT_LINE: i32 = STACK_TRACE_ELEMENT."lineNumber";

    FRAME_INFO_BCI: i32 = STACK_FRAME_INFO."bci";
    /// Before JDK 25.
    FRAME_INFO_MEMBER: Reference = STACK_FRAME_INFO."memberName";
    /// Since JDK 25: a `Class`, or a `ResolvedMethodName`.
    FRAME_INFO_SUBJECT: Reference = CLASS_FRAME_INFO."classOrMemberName";
    FRAME_INFO_FLAGS: i32 = CLASS_FRAME_INFO."flags";
    FRAME_INFO_NAME: Reference = STACK_FRAME_INFO."name";
    FRAME_INFO_TYPE: Reference = STACK_FRAME_INFO."type";
    RESOLVED_METHOD_CLASS: Reference = RESOLVED_METHOD_NAME."vmholder";
    RESOLVED_METHOD_VM_METHOD: i32 = RESOLVED_METHOD_NAME."<method>";

    CONTEXT_DOMAINS: Reference = ACCESS_CONTROL_CONTEXT."context";
    CONTEXT_IS_PRIVILEGED: bool = ACCESS_CONTROL_CONTEXT."isPrivileged";
    CONTEXT_IS_AUTHORIZED: bool = ACCESS_CONTROL_CONTEXT."isAuthorized";
    CONTEXT_PRIVILEGED_CONTEXT: Reference = ACCESS_CONTROL_CONTEXT."privilegedContext";

    DIRECTIVES_CLASSES: Reference = ASSERTION_DIRECTIVES."classes";
    DIRECTIVES_CLASS_ENABLED: Reference = ASSERTION_DIRECTIVES."classEnabled";
    DIRECTIVES_PACKAGES: Reference = ASSERTION_DIRECTIVES."packages";
    DIRECTIVES_PACKAGE_ENABLED: Reference = ASSERTION_DIRECTIVES."packageEnabled";
    DIRECTIVES_DEFAULT: bool = ASSERTION_DIRECTIVES."deflt";
}

/// The method that a `StackFrameInfo` has been filled in for.
pub fn frame_info_method(info: Obj<'_>) -> Option<&'static Method> {
    if release() < 25 {
        return member_method(info.get(&FRAME_INFO_MEMBER)?);
    }
    // SAFETY: the VM alone writes this field, with the id of a method.
    unsafe { Id::from_bits(info.get(&FRAME_INFO_SUBJECT)?.get(&RESOLVED_METHOD_VM_METHOD) as u32) }.map(Id::get)
}
