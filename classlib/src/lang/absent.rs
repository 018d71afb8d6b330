//! Entries that the JDK's libraries import, and so must exist, but that belong to features which Merapi lacks.

use merapi_runtime::{Result, jdk};

use crate::binding::with_current_thread;

fn refuse(entry: &str) -> usize {
    with_current_thread(|thread| -> Result<()> {
        Err(thread.throw(&jdk::INTERNAL_ERROR, format_args!("Merapi does not provide {entry}")))
    });
    0
}

/// In C the caller clears the arguments, so one signature serves for all.
macro_rules! absent {
    ($($entry:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $entry() -> usize {
            refuse(stringify!($entry))
        }
    )*};
}

// The JDK calls these only while it writes or uses a class data archive.
absent! {
    JVM_DumpClassListToFile JVM_DumpDynamicArchive JVM_LogLambdaFormInvoker
    JVM_LookupLambdaProxyClassFromArchive JVM_RegisterLambdaProxyClassForArchiving
}

// The Java methods behind these are in the VM's own tables, so libjava never calls them.
absent! {
    JVM_CallStackWalk JVM_CurrentCarrierThread JVM_ExpandStackFrameInfo JVM_MoreStackWalk JVM_ScopedValueCache
    JVM_SetCurrentThread JVM_SetScopedValueCache JVM_SetStackWalkContinuation JVM_VirtualThreadDisableSuspend
    JVM_VirtualThreadEnd JVM_VirtualThreadHideFrames JVM_VirtualThreadMount JVM_VirtualThreadPinnedEvent
    JVM_VirtualThreadStart JVM_VirtualThreadUnmount
}

// Only libverify calls these, and only HotSpot calls libverify: Merapi's own verifier takes old class files too.
absent! {
    JVM_FindClassFromClass JVM_GetCPClassNameUTF JVM_GetCPFieldClassNameUTF JVM_GetCPFieldModifiers
    JVM_GetCPFieldSignatureUTF JVM_GetCPMethodClassNameUTF JVM_GetCPMethodModifiers JVM_GetCPMethodNameUTF
    JVM_GetCPMethodSignatureUTF JVM_GetClassCPEntriesCount JVM_GetClassCPTypes JVM_GetClassFieldsCount
    JVM_GetClassMethodsCount JVM_GetClassNameUTF JVM_GetFieldIxModifiers JVM_GetMethodIxArgsSize
    JVM_GetMethodIxByteCode JVM_GetMethodIxByteCodeLength JVM_GetMethodIxExceptionIndexes
    JVM_GetMethodIxExceptionTableEntry JVM_GetMethodIxExceptionTableLength JVM_GetMethodIxExceptionsCount
    JVM_GetMethodIxLocalsCount JVM_GetMethodIxMaxStack JVM_GetMethodIxModifiers JVM_GetMethodIxNameUTF
    JVM_GetMethodIxSignatureUTF JVM_IsConstructorIx JVM_IsSameClassPackage JVM_IsVMGeneratedMethodIx JVM_ReleaseUTF
}
