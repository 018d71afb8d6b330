//! What the JDK's foreign linkers tell the VM: JDK 17's incubating one, and `java.lang.foreign` since JDK 21.

use std::borrow::Cow;

use merapi_classfile::BasicType;

use super::{METHOD_HANDLE, METHOD_TYPE_PARAMETER_TYPES, METHOD_TYPE_RETURN_TYPE};
use crate::native::{Move, Passing, Signature, word};
use crate::{Obj, Reference, known_classes, known_fields};

known_classes! {
    ENTRY_POINT = "jdk/internal/foreign/abi/NativeEntryPoint";
    STORAGE = "jdk/internal/foreign/abi/VMStorage";
    CALL_REGISTERS = "jdk/internal/foreign/abi/UpcallLinker$CallRegs";

    INCUBATOR_ENTRY_POINT = "jdk/internal/invoke/NativeEntryPoint";
    INCUBATOR_CALL_REGISTERS = "jdk/internal/foreign/abi/ProgrammableUpcallHandler$CallRegs";
    BUFFER_LAYOUT = "jdk/internal/foreign/abi/BufferLayout";
    pub INCUBATOR_UPCALL_HANDLER = "jdk/internal/foreign/abi/ProgrammableUpcallHandler";
}

known_fields! {
    HANDLE_TYPE: Reference = METHOD_HANDLE."type";

    /// The address of an interned signature.
    ENTRY_POINT_SIGNATURE: i64 = ENTRY_POINT."downcallStubAddress";
    STORAGE_TYPE: i8 = STORAGE."type";
    STORAGE_INDEX: i32 = STORAGE."indexOrOffset";
    CALL_REGISTERS_ARGUMENTS: Reference = CALL_REGISTERS."argRegs";
    CALL_REGISTERS_RESULTS: Reference = CALL_REGISTERS."retRegs";

    /// The word of each argument after the function's address.
    INCUBATOR_ENTRY_POINT_WORDS: Reference = INCUBATOR_ENTRY_POINT."argMoves";
    INCUBATOR_ENTRY_POINT_TYPE: Reference = INCUBATOR_ENTRY_POINT."methodType";
    INCUBATOR_ENTRY_POINT_NEEDS_TRANSITION: bool = INCUBATOR_ENTRY_POINT."needTransition";
    INCUBATOR_STORAGE_TYPE: i32 = STORAGE."type";
    INCUBATOR_STORAGE_INDEX: i32 = STORAGE."index";
    INCUBATOR_CALL_REGISTERS_ARGUMENTS: Reference = INCUBATOR_CALL_REGISTERS."argRegs";
    BUFFER_LAYOUT_SIZE: i64 = BUFFER_LAYOUT."size";
    BUFFER_LAYOUT_ARGUMENT_OFFSETS: Reference = BUFFER_LAYOUT."input_type_offsets";
    BUFFER_LAYOUT_RESULT_OFFSETS: Reference = BUFFER_LAYOUT."output_type_offsets";
}

/// The types of the parameters of a `MethodType`, and that of its result.
pub fn basic_types(method_type: Obj<'_>) -> Option<(impl Iterator<Item = BasicType>, BasicType)> {
    let parameters = method_type.get(&METHOD_TYPE_PARAMETER_TYPES)?.elements().flatten();
    let result = method_type.get(&METHOD_TYPE_RETURN_TYPE)?.mirrored().basic_type();
    Some((parameters.map(|parameter| parameter.mirrored().basic_type()), result))
}

/// The signature for the arguments of `linkToNative` that come before this `NativeEntryPoint`.
pub fn downcall_signature(entry_point: Obj<'_>) -> Option<Cow<'static, Signature>> {
    if ENTRY_POINT.is_superclass_of(entry_point.class()) {
        // SAFETY: the JDK keeps here what `makeDowncallStub` gave it.
        return unsafe { (entry_point.get(&ENTRY_POINT_SIGNATURE) as *const Signature).as_ref() }.map(Cow::Borrowed);
    }
    INCUBATOR_ENTRY_POINT.is_superclass_of(entry_point.class()).then_some(())?;
    let (parameters, result) = basic_types(entry_point.get(&INCUBATOR_ENTRY_POINT_TYPE)?)?;
    let words = entry_point.get(&INCUBATOR_ENTRY_POINT_WORDS)?.as_slice::<u64>().iter().map(|&word| word as usize);
    let arguments = parameters.zip([word::FUNCTION].into_iter().chain(words));
    // JDK 17 passes first a method handle that would make the call slowly.
    let fallback = Move::new(Passing::Skipped, word::SIGNATURE);
    let moves = [fallback].into_iter().chain(arguments.map(|(each, word)| Move::new(Passing::Argument(each), word)));
    let is_critical = !entry_point.get(&INCUBATOR_ENTRY_POINT_NEEDS_TRANSITION);
    Some(Cow::Owned(Signature::new(moves.collect::<Option<_>>()?, result, Vec::new(), is_critical)))
}
