//! `Field`, `Method`, `Constructor`, `Parameter` and `RecordComponent` objects. A member's slot is its position in the
//! class file, and members are listed in that order.

use merapi_runtime::classfile::{RecordComponent, descriptor};
use merapi_runtime::jdk::{self, KnownClass, KnownField};
use merapi_runtime::link::Resolver;
use merapi_runtime::{Class, Field, Handle, Method, Obj, Reference, Result, Thread, known_classes, string};

use super::{ANNOTATIONS, TYPE_ANNOTATIONS, attribute_bytes, class_array, fill, optional_string};
use crate::binding::export;

export! {
    JVM_GetClassDeclaredFields => declared_fields(&'static Class, bool) -> Handle;
    JVM_GetClassDeclaredMethods => declared_methods(&'static Class, bool) -> Handle;
    JVM_GetClassDeclaredConstructors => declared_constructors(&'static Class, bool) -> Handle;
    JVM_GetRecordComponents => record_components(&'static Class) -> Option<Handle>;
    JVM_GetMethodParameters => parameters(Handle) -> Option<Handle>;
    JVM_GetMethodTypeAnnotations => method_type_annotations(Handle) -> Option<Handle>;
    JVM_GetFieldTypeAnnotations => field_type_annotations(Handle) -> Option<Handle>;
}

known_classes! {
    PARAMETER = "java/lang/reflect/Parameter";
    NATIVE_ACCESSOR = "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor";
}

/// The fields that `Method` and `Constructor` each declare for themselves.
pub(super) struct ExecutableLayout {
    reflected_by: &'static KnownClass,
    class: &'static KnownField<Reference>,
    slot: &'static KnownField<i32>,
    modifiers: &'static KnownField<i32>,
    pub parameter_types: &'static KnownField<Reference>,
    exception_types: &'static KnownField<Reference>,
    signature: &'static KnownField<Reference>,
    annotations: &'static KnownField<Reference>,
    parameter_annotations: &'static KnownField<Reference>,
}

static METHOD_LAYOUT: ExecutableLayout = ExecutableLayout {
    reflected_by: &jdk::METHOD,
    class: &jdk::METHOD_CLASS,
    slot: &jdk::METHOD_SLOT,
    modifiers: &jdk::METHOD_MODIFIERS,
    parameter_types: &jdk::METHOD_PARAMETER_TYPES,
    exception_types: &jdk::METHOD_EXCEPTION_TYPES,
    signature: &jdk::METHOD_SIGNATURE,
    annotations: &jdk::METHOD_ANNOTATIONS,
    parameter_annotations: &jdk::METHOD_PARAMETER_ANNOTATIONS,
};

static CONSTRUCTOR_LAYOUT: ExecutableLayout = ExecutableLayout {
    reflected_by: &jdk::CONSTRUCTOR,
    class: &jdk::CONSTRUCTOR_CLASS,
    slot: &jdk::CONSTRUCTOR_SLOT,
    modifiers: &jdk::CONSTRUCTOR_MODIFIERS,
    parameter_types: &jdk::CONSTRUCTOR_PARAMETER_TYPES,
    exception_types: &jdk::CONSTRUCTOR_EXCEPTION_TYPES,
    signature: &jdk::CONSTRUCTOR_SIGNATURE,
    annotations: &jdk::CONSTRUCTOR_ANNOTATIONS,
    parameter_annotations: &jdk::CONSTRUCTOR_PARAMETER_ANNOTATIONS,
};

impl ExecutableLayout {
    pub fn of(method: &Method) -> &'static ExecutableLayout {
        if method.is_constructor() { &CONSTRUCTOR_LAYOUT } else { &METHOD_LAYOUT }
    }
}

/// The method that a `Method` or `Constructor` stands for. `None` for any other object.
pub fn method_of(executable: Obj<'_>) -> Option<&'static Method> {
    let layouts = [&METHOD_LAYOUT, &CONSTRUCTOR_LAYOUT];
    let layout = layouts.into_iter().find(|layout| layout.reflected_by.is_superclass_of(executable.class()))?;
    executable.get(layout.class)?.mirrored().methods.get(executable.get(layout.slot) as usize)
}

/// The field that a `Field` stands for. `None` for any other object.
pub fn field_of(field: Obj<'_>) -> Option<&'static Field> {
    let field = jdk::FIELD.is_superclass_of(field.class()).then_some(field)?;
    field.get(&jdk::FIELD_CLASS)?.mirrored().fields().get(field.get(&jdk::FIELD_SLOT) as usize)
}

fn blank(thread: &mut Thread, class: &KnownClass) -> Result<Handle> {
    let class = class.initialized(thread)?;
    thread.new_instance(class)
}

/// The mirror of a type in the descriptor of a member of `class`.
fn type_mirror(thread: &mut Thread, class: &Class, descriptor: &[u8]) -> Result<Handle> {
    class.loader.resolve_type(thread, descriptor).map(Class::mirror_handle)
}

/// A new `Field`.
pub fn field_object(thread: &mut Thread, field: &'static Field) -> Result<Handle> {
    let (class, attributes) = (field.class(), field.attributes().unwrap_or_default());
    let object = blank(thread, &jdk::FIELD)?;
    object.get(thread).set(&jdk::FIELD_CLASS, Some(class.mirror(thread)));
    object.get(thread).set(&jdk::FIELD_SLOT, field.index.into());
    object.get(thread).set(&jdk::FIELD_MODIFIERS, field.access.0.into());
    object.get(thread).set(&jdk::FIELD_TRUSTED_FINAL, field.is_trusted_final());
    let signature = class.file.and_then(|file| attributes.signature(&file.pool));
    fill(thread, object, &jdk::FIELD_NAME, |thread| string::intern_mutf8(thread, field.name))?;
    fill(thread, object, &jdk::FIELD_TYPE, |thread| type_mirror(thread, class, field.descriptor))?;
    fill(thread, object, &jdk::FIELD_SIGNATURE, |thread| optional_string(thread, signature))?;
    fill(thread, object, &jdk::FIELD_ANNOTATIONS, |thread| attribute_bytes(thread, class, attributes, ANNOTATIONS))?;
    Ok(object)
}

/// A new `Method` or `Constructor`.
pub fn method_object(thread: &mut Thread, method: &'static Method) -> Result<Handle> {
    let (class, member, layout) = (method.class(), method.member, ExecutableLayout::of(method));
    let attribute = |name| move |thread: &mut Thread| attribute_bytes(thread, class, member.attributes, name);
    let object = blank(thread, layout.reflected_by)?;
    object.get(thread).set(layout.class, Some(class.mirror(thread)));
    object.get(thread).set(layout.slot, method.index.into());
    object.get(thread).set(layout.modifiers, method.access.0.into());
    let parameters = descriptor::parameters(member.descriptor).map(|each| class.loader.resolve_type(thread, each));
    let parameters = parameters.collect::<Result<Vec<_>>>()?;
    fill(thread, object, layout.parameter_types, |thread| class_array(thread, &parameters))?;
    if !method.is_constructor() {
        let return_type = descriptor::return_type(member.descriptor);
        fill(thread, object, &jdk::METHOD_RETURN_TYPE, |thread| type_mirror(thread, class, return_type))?;
        fill(thread, object, &jdk::METHOD_NAME, |thread| string::intern_mutf8(thread, member.name))?;
        fill(thread, object, &jdk::METHOD_ANNOTATION_DEFAULT, attribute(b"AnnotationDefault".as_slice()))?;
    }
    let exceptions = member.exceptions(method.declared_pool()).map(|index| Resolver::new(thread, class).class(index));
    let exceptions = exceptions.collect::<Result<Vec<_>>>()?;
    fill(thread, object, layout.exception_types, |thread| class_array(thread, &exceptions))?;
    fill(thread, object, layout.signature, |thread| optional_string(thread, member.signature(method.declared_pool())))?;
    fill(thread, object, layout.annotations, attribute(ANNOTATIONS))?;
    fill(thread, object, layout.parameter_annotations, attribute(b"RuntimeVisibleParameterAnnotations"))?;
    if jdk::release() >= 21 && is_values_of_enum(method) {
        fill(thread, object, &jdk::METHOD_ACCESSOR, |thread| {
            let accessor = NATIVE_ACCESSOR.load(thread)?;
            thread.construct(accessor, "(Ljava/lang/reflect/Method;)V", &[object.into()])
        })?;
    }
    Ok(object)
}

/// `EnumSet`, `EnumMap` and `Enum.valueOf` call this method once, reflectively. Since JDK 21 that would bring up method handles
/// and spin a class, so it gets the accessor that the JDK itself uses until they are up.
fn is_values_of_enum(method: &Method) -> bool {
    let is_enum = method.class().super_class.is_some_and(|parent| parent.name == b"java/lang/Enum");
    is_enum && method.access.is_static() && method.name() == b"values" && method.descriptor().starts_with(b"()")
}

/// An array of `reflected_by` with an object for each of the members of `class`.
fn reflect_all<T>(
    thread: &mut Thread,
    class: &'static Class,
    reflected_by: &KnownClass,
    members: impl Iterator<Item = T>,
    reflect: impl Fn(&mut Thread, T) -> Result<Handle>,
) -> Result<Handle> {
    class.link(thread)?;
    let component = reflected_by.load(thread)?;
    thread.new_array_from(component, members.collect::<Vec<_>>(), |thread, member| reflect(thread, member).map(Some))
}

fn declared_fields(thread: &mut Thread, class: &'static Class, public_only: bool) -> Result<Handle> {
    let fields = class.fields().iter().filter(|field| field.access.is_public() || !public_only);
    reflect_all(thread, class, &jdk::FIELD, fields, field_object)
}

fn visible_methods(class: &Class, public_only: bool) -> impl Iterator<Item = &'static Method> + use<> {
    class.methods.iter().filter(move |method| method.access.is_public() || !public_only)
}

fn declared_methods(thread: &mut Thread, class: &'static Class, public_only: bool) -> Result<Handle> {
    let methods = visible_methods(class, public_only).filter(|method| !method.name().starts_with(b"<"));
    reflect_all(thread, class, &jdk::METHOD, methods, method_object)
}

fn declared_constructors(thread: &mut Thread, class: &'static Class, public_only: bool) -> Result<Handle> {
    let constructors = visible_methods(class, public_only).filter(|method| method.is_constructor());
    reflect_all(thread, class, &jdk::CONSTRUCTOR, constructors, method_object)
}

fn record_components(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    let Some(components) = class.file.and_then(|file| file.record_components()) else { return Ok(None) };
    let reflect = |thread: &mut Thread, component| component_object(thread, class, component);
    reflect_all(thread, class, &jdk::RECORD_COMPONENT, components.into_iter(), reflect).map(Some)
}

fn component_object(thread: &mut Thread, class: &'static Class, component: RecordComponent<'static>) -> Result<Handle> {
    let RecordComponent { name, descriptor, attributes } = component;
    let attribute = |name| move |thread: &mut Thread| attribute_bytes(thread, class, attributes, name);
    let accessor = class.declared_method(name, &[b"()", descriptor].concat());
    let accessor = accessor.map(|accessor| method_object(thread, accessor)).transpose()?;
    let signature = class.file.and_then(|file| attributes.signature(&file.pool));
    let object = blank(thread, &jdk::RECORD_COMPONENT)?;
    object.get(thread).set(&jdk::RECORD_COMPONENT_CLASS, Some(class.mirror(thread)));
    fill(thread, object, &jdk::RECORD_COMPONENT_NAME, |thread| string::intern_mutf8(thread, name))?;
    fill(thread, object, &jdk::RECORD_COMPONENT_TYPE, |thread| type_mirror(thread, class, descriptor))?;
    fill(thread, object, &jdk::RECORD_COMPONENT_ACCESSOR, |_| Ok(accessor))?;
    fill(thread, object, &jdk::RECORD_COMPONENT_SIGNATURE, |thread| optional_string(thread, signature))?;
    fill(thread, object, &jdk::RECORD_COMPONENT_ANNOTATIONS, attribute(ANNOTATIONS))?;
    fill(thread, object, &jdk::RECORD_COMPONENT_TYPE_ANNOTATIONS, attribute(TYPE_ANNOTATIONS))?;
    Ok(object)
}

fn parameters(thread: &mut Thread, executable: Handle) -> Result<Option<Handle>> {
    let Some(method) = method_of(executable.get(thread)) else { return Ok(None) };
    let Some(parameters) = method.member.method_parameters(method.declared_pool()) else { return Ok(None) };
    let class = PARAMETER.load(thread)?;
    let array = thread.new_array_from(class, parameters.into_iter().enumerate(), |thread, (position, parameter)| {
        let name = (parameter.name != 0).then(|| {
            super::constant_pool::entry(thread, method.class(), parameter.name.into(), |pool, at| pool.utf8(at))
        });
        let name = optional_string(thread, name.transpose()?)?;
        let arguments =
            [name.into(), i32::from(parameter.access.0).into(), executable.into(), (position as i32).into()];
        thread.construct(class, "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V", &arguments).map(Some)
    });
    array.map(Some)
}

fn method_type_annotations(thread: &mut Thread, executable: Handle) -> Result<Option<Handle>> {
    let Some(method) = method_of(executable.get(thread)) else { return Ok(None) };
    attribute_bytes(thread, method.class(), method.member.attributes, TYPE_ANNOTATIONS)
}

fn field_type_annotations(thread: &mut Thread, field: Handle) -> Result<Option<Handle>> {
    let Some(field) = field_of(field.get(thread)) else { return Ok(None) };
    attribute_bytes(thread, field.class(), field.attributes().unwrap_or_default(), TYPE_ANNOTATIONS)
}
