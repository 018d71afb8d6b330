//! The reader and the decoder, held against an independent parser over every class of the JDK.

use cafebabe::attributes::{AttributeData, AttributeInfo, CodeData};
use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::{ConstantPoolItem as Item, LiteralConstant as Literal, NameAndType};
use merapi_classfile::bytecode::{Instruction, InvokeKind, instructions};
use merapi_classfile::mutf8::{display, from_str, from_utf16, to_utf16};
use merapi_classfile::{
    Attributes, BasicType, ClassFile, Code, Constant, ConstantPool, Kind, Member, annotation_types, descriptor,
};
use merapi_fixtures::jdk_classes;

fn class_name(pool: &ConstantPool<'_>, index: u16) -> String {
    display(pool.class_name(index).unwrap())
}

fn class_names(pool: &ConstantPool<'_>, indices: impl Iterator<Item = u16>) -> Vec<String> {
    indices.map(|index| class_name(pool, index)).collect()
}

fn same_names(name: &[u8], descriptor: &[u8], theirs: &NameAndType<'_>) -> bool {
    name == from_str(&theirs.name) && descriptor == from_str(&theirs.descriptor)
}

fn same_constant(pool: &ConstantPool<'_>, ours: Constant<'_>, theirs: &Item<'_>) -> bool {
    match (ours, theirs) {
        (Constant::Integer(ours), Item::LiteralConstant(Literal::Integer(theirs))) => ours == *theirs,
        (Constant::Long(ours), Item::LiteralConstant(Literal::Long(theirs))) => ours == *theirs,
        (Constant::Float(ours), Item::LiteralConstant(Literal::Float(theirs))) => ours == theirs.to_bits(),
        (Constant::Double(ours), Item::LiteralConstant(Literal::Double(theirs))) => ours == theirs.to_bits(),
        (Constant::String(ours), Item::LiteralConstant(Literal::StringBytes(theirs))) => {
            from_utf16(to_utf16(ours)) == *theirs
        }
        (Constant::String(ours), Item::LiteralConstant(Literal::String(theirs)))
        | (Constant::Class(ours), Item::ClassInfo(theirs))
        | (Constant::MethodType(ours), Item::MethodType(theirs)) => {
            display(ours) == *theirs && ours == from_str(theirs)
        }
        (Constant::Field(ours), Item::FieldRef(theirs))
        | (Constant::Method(ours), Item::MethodRef(theirs))
        | (Constant::InterfaceMethod(ours), Item::InterfaceMethodRef(theirs)) => {
            class_name(pool, ours.class) == theirs.class_name
                && same_names(ours.name, ours.descriptor, &theirs.name_and_type)
        }
        (Constant::NameAndType { name, descriptor }, Item::NameAndType(theirs)) => same_names(name, descriptor, theirs),
        (Constant::MethodHandle { member, .. }, Item::MethodHandle(theirs)) => {
            pool.member(member).is_some_and(|ours| same_names(ours.name, ours.descriptor, &theirs.member_ref))
        }
        (Constant::Dynamic(ours), Item::Dynamic(theirs)) => ours.bootstrap == theirs.attr_index,
        (Constant::InvokeDynamic(ours), Item::InvokeDynamic(theirs)) => {
            ours.bootstrap == theirs.attr_index && same_names(ours.name, ours.descriptor, &theirs.name_and_type)
        }
        _ => false,
    }
}

/// How the other parser prints an instruction, up to any operand that is not a number.
fn mnemonic(instruction: Instruction<'_>, bci: u32) -> String {
    use Instruction as I;
    let letter = |type_: BasicType| if type_ == BasicType::Reference { "a" } else { &type_.java_name()[..1] };
    let of = |kind: Kind| letter(kind.basic_type());
    let jump = |target: u32| target as i32 - bci as i32;
    match instruction {
        I::Null => "aconstnull".into(),
        I::Int(-1) => "iconstm1".into(),
        I::Int(value) => format!("iconst{value}"),
        I::Long(value) => format!("lconst{value}"),
        I::Float(value) => format!("fconst{value}"),
        I::Double(value) => format!("dconst{value}"),
        I::Ldc2(_) => "ldc2w".into(),
        I::Load(kind, slot) => format!("{}load({slot})", of(kind)),
        I::Store(kind, slot) => format!("{}store({slot})", of(kind)),
        I::Increment(slot, amount) => format!("iinc({slot}, {amount})"),
        I::ArrayLoad(element) => format!("{}aload", letter(element)),
        I::ArrayStore(element) => format!("{}astore", letter(element)),
        I::Shuffle(shuffle) => format!("{shuffle:?}"),
        I::Arithmetic(kind, operator) => format!("{}{operator:?}", of(kind)),
        I::Negate(kind) => format!("{}neg", of(kind)),
        I::Convert(kind, result) => format!("{}2{}", of(kind), letter(result)),
        I::Compare(kind, unordered) => format!("{}cmp{}", of(kind), ["l", "", "g"][(unordered + 1) as usize]),
        I::IfZero(condition, target) => format!("if{condition:?}({})", jump(target)),
        I::IfInts(condition, target) => format!("ificmp{condition:?}({})", jump(target)),
        I::IfReferences(condition, target) => format!("ifacmp{condition:?}({})", jump(target)),
        I::IfNull(condition, target) => format!("if{}null({})", ["", "non"][condition as usize], jump(target)),
        I::Goto(target) => format!("goto({})", jump(target)),
        I::Return(kind) => format!("{}return", kind.map_or("", of)),
        I::NewArray(element) => format!("newarray({element:?})"),
        I::NewReferenceArray(_) => "anewarray".into(),
        I::NewMultiArray(..) => "multianewarray".into(),
        I::Throw => "athrow".into(),
        other => format!("{other:?}").split('(').next().unwrap().into(),
    }
    .to_lowercase()
}

fn compare_code(pool: &ConstantPool<'_>, ours: Code<'_>, theirs: &CodeData<'_>) {
    assert_eq!((ours.max_stack, ours.max_locals, ours.bytecode), (theirs.max_stack, theirs.max_locals, theirs.code));
    let handlers = theirs.exception_table.iter().map(|entry| (entry.start_pc, entry.end_pc, entry.handler_pc));
    assert!(ours.handlers().map(|handler| (handler.start, handler.end, handler.target)).eq(handlers));
    let opcodes = &theirs.bytecode.as_ref().unwrap().opcodes;
    assert!(instructions(ours.bytecode).map(|(bci, _)| bci as usize).eq(opcodes.iter().map(|opcode| opcode.0)));
    for ((bci, instruction), (_, opcode)) in instructions(ours.bytecode).zip(opcodes) {
        let offsets = instruction.targets().map(|target| target as i32 - bci as i32);
        match (instruction, opcode) {
            (Instruction::Invoke(InvokeKind::Virtual, index), Opcode::Invokevirtual(member))
            | (Instruction::Invoke(InvokeKind::Special, index), Opcode::Invokespecial(member))
            | (Instruction::Invoke(InvokeKind::Static, index), Opcode::Invokestatic(member))
            | (Instruction::Invoke(InvokeKind::Interface, index), Opcode::Invokeinterface(member, _))
            | (Instruction::GetField(index), Opcode::Getfield(member))
            | (Instruction::PutField(index), Opcode::Putfield(member))
            | (Instruction::GetStatic(index), Opcode::Getstatic(member))
            | (Instruction::PutStatic(index), Opcode::Putstatic(member)) => {
                assert_eq!(display(pool.member(index).unwrap().name), member.name_and_type.name);
            }
            (Instruction::Int(value), Opcode::Bipush(operand)) => assert_eq!(value, i32::from(*operand)),
            (Instruction::Int(value), Opcode::Sipush(operand)) => assert_eq!(value, i32::from(*operand)),
            (Instruction::Switch(switch), Opcode::Tableswitch(table)) => {
                assert!(offsets.eq([table.default].into_iter().chain(table.jumps.iter().copied())));
                assert!(switch.is_table() && switch.cases().map(|case| case.0).eq(table.low..=table.high));
            }
            (Instruction::Switch(switch), Opcode::Lookupswitch(table)) => {
                assert_eq!(switch.default(), bci.wrapping_add_signed(table.default));
                assert!(switch.cases().map(|case| case.0).zip(offsets.skip(1)).eq(table.match_offsets.iter().copied()));
            }
            _ => assert!(format!("{opcode:?}").to_lowercase().starts_with(&mnemonic(instruction, bci)), "{opcode:?}"),
        }
    }
    for attribute in &theirs.attributes {
        match &attribute.data {
            AttributeData::LineNumberTable(table) => {
                assert!(ours.lines(pool).eq(table.iter().map(|line| (line.start_pc, line.line_number))))
            }
            AttributeData::LocalVariableTable(table) => {
                let locals = table.iter().map(|local| (local.index, local.name.to_string()));
                assert!(ours.local_variables(pool).map(|local| (local.slot, display(local.name))).eq(locals));
            }
            _ => {}
        }
    }
}

fn compare_attributes(
    class: &ClassFile<'_>,
    member: Option<&Member<'_>>,
    ours: Attributes<'_>,
    theirs: &[AttributeInfo<'_>],
) {
    let pool = &class.pool;
    assert!(
        ours.iter(pool).map(|attribute| display(attribute.name)).eq(theirs.iter().map(|attribute| &*attribute.name))
    );
    for attribute in theirs {
        match &attribute.data {
            AttributeData::Code(code) => compare_code(pool, member.unwrap().code(pool).unwrap(), code),
            AttributeData::Exceptions(names) => assert_eq!(class_names(pool, member.unwrap().exceptions(pool)), *names),
            AttributeData::MethodParameters(list) => {
                assert_eq!(member.unwrap().method_parameters(pool).unwrap().len(), list.len())
            }
            AttributeData::Signature(signature) => assert_eq!(display(ours.signature(pool).unwrap()), *signature),
            AttributeData::SourceFile(name) => assert_eq!(display(class.source_file().unwrap()), *name),
            AttributeData::NestHost(name) => assert_eq!(class_name(pool, class.nest_host().unwrap()), *name),
            AttributeData::NestMembers(names) => assert_eq!(class_names(pool, class.nest_members()), *names),
            AttributeData::PermittedSubclasses(names) => {
                assert_eq!(class_names(pool, class.permitted_subclasses().unwrap()), *names)
            }
            AttributeData::EnclosingMethod { class_name: name, method } => {
                let enclosing = class.enclosing_method().unwrap();
                assert!(class_name(pool, enclosing.class) == *name && enclosing.method.is_some() == method.is_some());
            }
            AttributeData::InnerClasses(entries) => {
                let entries =
                    entries.iter().map(|entry| (entry.inner_class_info.to_string(), entry.access_flags.bits()));
                assert!(class.inner_classes().map(|entry| (class_name(pool, entry.inner), entry.access.0)).eq(entries));
            }
            AttributeData::Record(components) => {
                let names = class.record_components().unwrap().into_iter().map(|component| display(component.name));
                assert!(names.eq(components.iter().map(|component| &*component.name)));
            }
            AttributeData::RuntimeVisibleAnnotations(list) => {
                assert!(
                    annotation_types(ours, pool)
                        .map(display)
                        .eq(list.iter().map(|one| one.type_descriptor.to_string()))
                );
            }
            AttributeData::BootstrapMethods(methods) => {
                let counts =
                    (0..).map_while(|index| class.bootstrap_method(index)).map(|method| method.arguments.len());
                assert!(counts.eq(methods.iter().map(|method| method.arguments.len())));
            }
            _ => {}
        }
    }
}

fn compare<'a>(ours: &ClassFile<'_>, theirs: &'a cafebabe::ClassFile<'a>) {
    assert_eq!((display(ours.name).as_str(), ours.access.0), (&*theirs.this_class, theirs.access_flags.bits()));
    assert_eq!(ours.super_name.map(display).as_deref(), theirs.super_class.as_deref());
    assert!(ours.interfaces.iter().map(|name| display(name)).eq(theirs.interfaces.iter().map(|name| &**name)));
    let constants = (0..ours.pool.len() as u16).filter_map(|index| ours.pool.get(index));
    let mut items = theirs.constantpool_iter();
    for constant in constants.filter(|constant| !matches!(constant, Constant::Utf8(_))) {
        assert!(same_constant(&ours.pool, constant, &items.next().unwrap()), "{constant:?}");
    }
    assert!(items.next().is_none());
    assert_eq!((ours.fields.len(), ours.methods.len()), (theirs.fields.len(), theirs.methods.len()));
    let identity = |member: &Member<'_>| (member.access.0, display(member.name), display(member.descriptor));
    for (field, other) in ours.fields.iter().zip(&theirs.fields) {
        assert_eq!(identity(field), (other.access_flags.bits(), other.name.to_string(), other.descriptor.to_string()));
        compare_attributes(ours, Some(field), field.attributes, &other.attributes);
    }
    for (method, other) in ours.methods.iter().zip(&theirs.methods) {
        assert_eq!(identity(method), (other.access_flags.bits(), other.name.to_string(), other.descriptor.to_string()));
        assert!(
            descriptor::parameters(method.descriptor).map(display).eq(other
                .descriptor
                .parameters
                .iter()
                .map(ToString::to_string))
        );
        assert_eq!(display(descriptor::return_type(method.descriptor)), other.descriptor.return_type.to_string());
        compare_attributes(ours, Some(method), method.attributes, &other.attributes);
    }
    compare_attributes(ours, None, ours.attributes, &theirs.attributes);
}

#[test]
fn both_parsers_read_the_jdk_alike() {
    let mut compared = 0;
    for bytes in jdk_classes() {
        let ours = ClassFile::parse(bytes).unwrap();
        match cafebabe::parse_class(bytes) {
            Ok(theirs) => compare(&ours, &theirs),
            // It refuses a dynamic constant as a bootstrap argument, which is legal.
            Err(error) => assert!(error.to_string().contains("bootstrap"), "{}: {error}", display(ours.name)),
        }
        compared += 1;
    }
    assert!(compared > 5000);
}
