//! The fields behind threads, stack traces, access control and assertions.

use super::classes::*;
use crate::{Reference, known_classes, known_fields};

known_classes! {
    pub SYSTEM = "java/lang/System";
    pub STACK_TRACE_ELEMENT = "java/lang/StackTraceElement";
    pub STACK_FRAME_INFO = "java/lang/StackFrameInfo";
    pub ACCESS_CONTROL_CONTEXT = "java/security/AccessControlContext";
    pub ASSERTION_DIRECTIVES = "java/lang/AssertionStatusDirectives";
}

known_fields! {
    CLASS_LOADER_NAME: Reference = CLASS_LOADER."name";

    THREAD_ID: i64 = THREAD."tid";
    THREAD_GROUP: Reference = THREAD."group";
    THREAD_PRIORITY: i32 = THREAD."priority";
    THREAD_STACK_SIZE: i64 = THREAD."stackSize";
    /// Set for a thread that was stopped before it started.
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

    FRAME_INFO_MEMBER: Reference = STACK_FRAME_INFO."memberName";
    FRAME_INFO_BCI: i32 = STACK_FRAME_INFO."bci";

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
