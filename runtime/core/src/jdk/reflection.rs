//! The classes and fields through which the JDK reflects on members: core reflection and `java.lang.invoke`.

use super::classes::{CLASS, MEMBER_NAME};
use crate::{Reference, known_classes, known_fields};

known_classes! {
    pub FIELD = "java/lang/reflect/Field";
    pub METHOD = "java/lang/reflect/Method";
    pub CONSTRUCTOR = "java/lang/reflect/Constructor";
    pub RECORD_COMPONENT = "java/lang/reflect/RecordComponent";
    pub CONSTANT_POOL = "jdk/internal/reflect/ConstantPool";
    pub METHOD_TYPE = "java/lang/invoke/MethodType";
}

known_fields! {
    CLASS_NAME: Reference = CLASS."name";
    CONSTANT_POOL_CLASS: Reference = CONSTANT_POOL."constantPoolOop";

    FIELD_CLASS: Reference = FIELD."clazz";
    FIELD_SLOT: i32 = FIELD."slot";
    FIELD_NAME: Reference = FIELD."name";
    FIELD_TYPE: Reference = FIELD."type";
    FIELD_MODIFIERS: i32 = FIELD."modifiers";
    FIELD_TRUSTED_FINAL: bool = FIELD."trustedFinal";
    FIELD_SIGNATURE: Reference = FIELD."signature";
    FIELD_ANNOTATIONS: Reference = FIELD."annotations";

    METHOD_CLASS: Reference = METHOD."clazz";
    METHOD_SLOT: i32 = METHOD."slot";
    METHOD_NAME: Reference = METHOD."name";
    METHOD_RETURN_TYPE: Reference = METHOD."returnType";
    METHOD_PARAMETER_TYPES: Reference = METHOD."parameterTypes";
    METHOD_EXCEPTION_TYPES: Reference = METHOD."exceptionTypes";
    METHOD_MODIFIERS: i32 = METHOD."modifiers";
    METHOD_SIGNATURE: Reference = METHOD."signature";
    METHOD_ANNOTATIONS: Reference = METHOD."annotations";
    METHOD_PARAMETER_ANNOTATIONS: Reference = METHOD."parameterAnnotations";
    METHOD_ACCESSOR: Reference = METHOD."methodAccessor";
    METHOD_ANNOTATION_DEFAULT: Reference = METHOD."annotationDefault";

    CONSTRUCTOR_CLASS: Reference = CONSTRUCTOR."clazz";
    CONSTRUCTOR_SLOT: i32 = CONSTRUCTOR."slot";
    CONSTRUCTOR_PARAMETER_TYPES: Reference = CONSTRUCTOR."parameterTypes";
    CONSTRUCTOR_EXCEPTION_TYPES: Reference = CONSTRUCTOR."exceptionTypes";
    CONSTRUCTOR_MODIFIERS: i32 = CONSTRUCTOR."modifiers";
    CONSTRUCTOR_SIGNATURE: Reference = CONSTRUCTOR."signature";
    CONSTRUCTOR_ANNOTATIONS: Reference = CONSTRUCTOR."annotations";
    CONSTRUCTOR_PARAMETER_ANNOTATIONS: Reference = CONSTRUCTOR."parameterAnnotations";

    RECORD_COMPONENT_CLASS: Reference = RECORD_COMPONENT."clazz";
    RECORD_COMPONENT_NAME: Reference = RECORD_COMPONENT."name";
    RECORD_COMPONENT_TYPE: Reference = RECORD_COMPONENT."type";
    RECORD_COMPONENT_ACCESSOR: Reference = RECORD_COMPONENT."accessor";
    RECORD_COMPONENT_SIGNATURE: Reference = RECORD_COMPONENT."signature";
    RECORD_COMPONENT_ANNOTATIONS: Reference = RECORD_COMPONENT."annotations";
    RECORD_COMPONENT_TYPE_ANNOTATIONS: Reference = RECORD_COMPONENT."typeAnnotations";

    MEMBER_NAME_CLASS: Reference = MEMBER_NAME."clazz";
    MEMBER_NAME_NAME: Reference = MEMBER_NAME."name";
    /// A `MethodType`, a `Class`, a descriptor, or an array of the return type and the parameter types.
    MEMBER_NAME_TYPE: Reference = MEMBER_NAME."type";
    MEMBER_NAME_FLAGS: i32 = MEMBER_NAME."flags";

    METHOD_TYPE_RETURN_TYPE: Reference = METHOD_TYPE."rtype";
    METHOD_TYPE_PARAMETER_TYPES: Reference = METHOD_TYPE."ptypes";
}
