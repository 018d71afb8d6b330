//! A method's instructions as text, each beside what the interpreter has made of it and seen it do.

use merapi_interpreter::inspection::{self, Operation};
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::classfile::{Constant, ConstantPool, descriptor, mutf8};
use merapi_runtime::link::{Call, Dispatch, Resolver};
use merapi_runtime::profile::{SiteProfile, TypeProfile};
use merapi_runtime::{Field, Method};

/// By opcode (JVMS 7).
const MNEMONICS: &str = "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 \
    lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload aload \
    iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 \
    dload_2 dload_3 aload_0 aload_1 aload_2 aload_3 iaload laload faload daload aaload baload caload saload istore \
    lstore fstore dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 \
    fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3 iastore lastore \
    fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd \
    dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl \
    ishr lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s \
    lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt \
    if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn return \
    getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface invokedynamic new \
    newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide multianewarray ifnull \
    ifnonnull goto_w jsr_w";
const WIDE: u8 = 0xC4;

pub struct Line {
    pub bci: u32,
    pub source_line: Option<u16>,
    pub instruction: String,
    /// Empty if it is part of a neighbour's.
    pub operation: String,
    /// What a symbolic operation has rewritten itself to.
    pub quick_form: Option<String>,
    pub profile: String,
}

pub fn lines(method: &'static Method) -> Vec<Line> {
    let Some(code) = method.code() else { return Vec::new() };
    let (operations, profile) = (inspection::operations_of(method), merapi_interpreter::profile_of(method));
    let mnemonics: Vec<&str> = MNEMONICS.split(' ').collect();
    let source_lines: foldhash::HashMap<u16, u16> = code.lines(method.pool()).collect();
    let line = |(bci, instruction): (u32, Instruction<'static>)| {
        let opcode = code.bytecode[bci as usize..].iter().find(|&&byte| byte != WIDE).copied().unwrap_or(WIDE);
        let mnemonic = mnemonics[usize::from(opcode)];
        let operation = operations.binary_search_by_key(&bci, |it| it.bci).ok().map(|index| &operations[index]);
        let seen = profile.iter().flat_map(|profile| {
            let surprises = profile.surprises.iter().filter(|surprise| surprise.0 == bci);
            profile.at(bci).map(describe_profile).into_iter().chain(surprises.map(|it| format!("met {:?}", it.1)))
        });
        let mut seen: Vec<String> = seen.collect();
        seen.dedup();
        Line {
            bci,
            source_line: source_lines.get(&(bci as u16)).copied(),
            instruction: format!("{mnemonic} {}", arguments(instruction, mnemonic, method.pool())),
            operation: operation.map(|operation| describe_operation(operation, mnemonic)).unwrap_or_default(),
            quick_form: operation.filter(|it| it.is_quickened).map(|_| quick_form(method, bci, instruction)),
            profile: seen.join("; "),
        }
    };
    bytecode::instructions(code.bytecode).map(line).collect()
}

fn arguments(instruction: Instruction<'_>, mnemonic: &str, pool: &ConstantPool<'_>) -> String {
    use Instruction::*;
    match instruction {
        Int(value) if mnemonic.ends_with("push") => value.to_string(),
        Load(_, local) | Store(_, local) if !mnemonic.contains('_') => local.to_string(),
        Increment(local, amount) => format!("{local}, {amount}"),
        NewArray(element) => element.java_name().into(),
        Switch(switch) => {
            let cases: String = switch.cases().map(|(key, target)| format!("{key}: {target}, ")).collect();
            format!("{cases}default: {}", switch.default())
        }
        Ldc(index) | Ldc2(index) | GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
            constant(pool, index)
        }
        Invoke(_, index) | InvokeDynamic(index) | New(index) | NewReferenceArray(index) => constant(pool, index),
        NewMultiArray(index, _) | CheckCast(index) | InstanceOf(index) => constant(pool, index),
        _ => instruction.targets().map(|target| target.to_string()).collect(),
    }
}

fn constant(pool: &ConstantPool<'_>, index: u16) -> String {
    match pool.get(index) {
        Some(Constant::Integer(value)) => value.to_string(),
        Some(Constant::Long(value)) => value.to_string(),
        Some(Constant::Float(bits)) => format!("{:?}", f32::from_bits(bits)),
        Some(Constant::Double(bits)) => format!("{:?}", f64::from_bits(bits)),
        Some(Constant::String(text)) => format!("{:?}", mutf8::display(text)),
        Some(Constant::Class(name)) => descriptor::binary_name(name),
        Some(Constant::MethodType(signature)) => mutf8::display(signature),
        Some(Constant::Field(member) | Constant::Method(member) | Constant::InterfaceMethod(member)) => {
            let holder = pool.class_name(member.class).map(descriptor::binary_name).unwrap_or_default();
            format!("{holder}.{}", mutf8::display(member.name))
        }
        Some(Constant::Dynamic(site) | Constant::InvokeDynamic(site)) => mutf8::display(site.name),
        _ => format!("#{index}"),
    }
}

fn describe_operation(operation: &Operation, mnemonic: &str) -> String {
    let target = operation.target.as_ref().map(|target| format!("{target} = ")).unwrap_or_default();
    let is_move = mnemonic[1..].starts_with("store");
    format!("{target}{} {}", if is_move { "copy" } else { mnemonic }, operation.operands.join(", "))
}

fn quick_form(method: &'static Method, bci: u32, instruction: Instruction<'_>) -> String {
    use Instruction::*;
    let mut resolver = Resolver::quiet(method.edition());
    let place = |field: &Field| {
        let holder = if field.access.is_static() { "static " } else { "" };
        format!("{holder}{} at +{}", field.basic_type().java_name(), field.offset())
    };
    let route = |call: Call| match call.dispatch {
        Dispatch::Static | Dispatch::Direct => format!("direct to {}", call.method),
        Dispatch::Virtual => format!("inline cache, then vtable[{}]", call.method.vtable_index().unwrap_or(0)),
        Dispatch::Interface => "inline cache, then interface table".into(),
    };
    let form = match instruction {
        GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => resolver.field(index).map(place),
        Invoke(kind, index) => resolver.call(kind, index).map(route),
        InvokeDynamic(index) => resolver.call_site(method, bci, index).map(route),
        New(index) => resolver.class(index).map(|class| format!("{} bytes", class.shape.size)),
        _ => return "resolved".into(),
    };
    form.unwrap_or("resolved".into())
}

fn describe_profile(profile: &SiteProfile) -> String {
    match profile {
        _ if profile.count() == 0 => "count 0".into(),
        SiteProfile::Branch { taken, not_taken } => format!("taken {taken}, not taken {not_taken}"),
        SiteProfile::Switch(counts) => format!("cases {counts:?}"),
        SiteProfile::Call(count) => format!("count {count}"),
        SiteProfile::Types(TypeProfile { classes, others, saw_null }) => {
            let mut parts: Vec<_> = classes.iter().flatten().map(|(class, count)| format!("{class} {count}")).collect();
            let state = match (parts.len(), others) {
                (1, 0) => "monomorphic",
                (_, 0) => "bimorphic",
                _ => "megamorphic",
            };
            parts.extend((*others > 0).then(|| format!("others {others}")));
            parts.extend(saw_null.then(|| "null".into()));
            format!("{state}: {}", parts.join(", "))
        }
    }
}
