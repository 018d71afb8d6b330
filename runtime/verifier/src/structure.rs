//! The static constraints on code (JVMS 4.9.1). They hold for every instruction, whether or not a path reaches it.

use fixedbitset::FixedBitSet;
use merapi_classfile::bytecode::{Instruction, InvokeKind, Switch, decode};
use merapi_classfile::descriptor::{dimensions, parameter_slots};
use merapi_classfile::mutf8::display;
use merapi_classfile::{BasicType, Kind, tag};

use crate::Environment;
use crate::error::{Verified, invalid, malformed, require};
use crate::method::{MethodVerifier, Mode};
use crate::types::Type;

const LOCAL_OVERFLOW: &str = "Local variable table overflow";
const INTERNAL_CALL: &str = "Illegal call to internal method";

/// The positions at which instructions start, and the end of the code.
pub(crate) struct Starts(FixedBitSet);

impl Starts {
    pub fn is_boundary(&self, bci: u32) -> bool {
        self.0.contains(bci as usize)
    }

    pub fn is_instruction(&self, bci: u32) -> bool {
        self.is_boundary(bci) && bci as usize + 1 < self.0.len()
    }
}

impl<E: Environment> MethodVerifier<'_, '_, E> {
    pub fn check_structure(&mut self) -> Verified<E, Starts> {
        let bytecode = self.code.bytecode;
        let mut starts = Starts(FixedBitSet::with_capacity(bytecode.len() + 1));
        // Type checking has no need to look at targets: each must have a stack map frame, whose position is checked.
        let mut targets = Vec::new();
        while (self.bci as usize) < bytecode.len() {
            let decoded = decode(bytecode, self.bci);
            let (instruction, next) = decoded.ok_or_else(|| {
                self.refuse("Bad instruction", format_args!("Illegal instruction found at offset {}", self.bci))
            })?;
            starts.0.insert(self.bci as usize);
            self.check_operands(instruction, &bytecode[self.bci as usize..next as usize])?;
            if self.mode == Mode::Inference {
                targets.extend(instruction.targets());
            }
            self.bci = next;
        }
        starts.0.insert(bytecode.len());
        self.bci = 0;
        require(targets.iter().all(|&target| starts.is_instruction(target)), "Illegal target of jump or branch")?;
        self.check_tables(&starts)?;
        Ok(starts)
    }

    fn check_tables(&mut self, starts: &Starts) -> Verified<E> {
        let boundary = |what: &str, bci: u32, shown: u16| {
            if starts.is_boundary(bci) { Ok(()) } else { Err(malformed(format_args!("Illegal {what} {shown}"))) }
        };
        for handler in self.code.handlers() {
            boundary("exception table start_pc", handler.start.into(), handler.start)?;
            boundary("exception table end_pc", handler.end.into(), handler.end)?;
            boundary("exception table handler_pc", handler.target.into(), handler.target)?;
            let caught = self.caught_type(handler.catch_type);
            let is_throwable = self.types.is_assignable(caught, Type::THROWABLE)?;
            let problem =
                format_args!("Catch type is not a subclass of Throwable in exception handler {}", handler.target);
            self.require(is_throwable, problem, "catch_type not a subclass of Throwable")?;
        }
        if self.mode == Mode::Checking {
            for local in self.code.local_variables(self.pool) {
                boundary("local variable table start_pc", local.start.into(), local.start)?;
                boundary(
                    "local variable table length",
                    u32::from(local.start) + u32::from(local.length),
                    local.length,
                )?;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_operands(&self, instruction: Instruction<'_>, bytes: &[u8]) -> Verified<E> {
        use Instruction as I;
        match instruction {
            I::Load(Kind::Long | Kind::Double, slot) => self.check_local(slot, 2, "get long/double overflows locals"),
            I::Load(_, slot) | I::Increment(slot, _) | I::Ret(slot) => self.check_local(slot, 1, LOCAL_OVERFLOW),
            I::Store(kind, slot) => self.check_local(slot, kind.slots(), LOCAL_OVERFLOW),
            I::Ldc(index) => self.check_loadable(index, 1),
            I::Ldc2(index) => self.check_loadable(index, 2),
            I::Switch(switch) => self.check_switch(switch, bytes),
            I::GetStatic(index) | I::PutStatic(index) | I::GetField(index) | I::PutField(index) => {
                self.check_constant(index, self.pool.tag(index) == Some(tag::FIELD))
            }
            I::Invoke(kind, index) => self.check_call(kind, index, bytes),
            I::InvokeDynamic(index) => {
                self.check_constant(index, self.pool.tag(index) == Some(tag::INVOKE_DYNAMIC))?;
                require(bytes[3..] == [0, 0], "Third and fourth operand bytes of invokedynamic must be zero")?;
                require(!self.pool.dynamic(index).is_some_and(|site| site.name.starts_with(b"<")), INTERNAL_CALL)
            }
            I::New(index) => self.require(
                self.class_dimensions(index)? == 0,
                "Illegal new instruction",
                "Illegal use of new with an array",
            ),
            I::NewReferenceArray(index) => {
                require(self.class_dimensions(index)? < 255, "Array with too many dimensions")
            }
            I::NewMultiArray(index, given) => {
                let dimensions = self.class_dimensions(index)?;
                let old_wording = "Illegal dimension argument";
                self.require(dimensions > 0, "Illegal constant pool index in multianewarray instruction", old_wording)?;
                let problem = format_args!("Illegal dimension in multianewarray instruction: {given}");
                self.require((1..=dimensions).contains(&given.into()), problem, old_wording)
            }
            I::CheckCast(index) | I::InstanceOf(index) => self.class_dimensions(index).map(drop),
            _ => Ok(()),
        }
    }

    #[inline]
    fn check_local(&self, slot: u16, slots: usize, problem: &str) -> Verified<E> {
        let fits = usize::from(slot) + slots <= self.code.max_locals.into();
        self.require(fits, problem, "Illegal local variable number")
    }

    #[inline]
    fn check_constant(&self, index: u16, is_right_sort: bool) -> Verified<E> {
        if is_right_sort {
            return Ok(());
        }
        let class = display(self.types.class.name);
        Err(if (1..self.pool.len()).contains(&index.into()) {
            self.refuse(
                format_args!("Illegal type at constant pool entry {index} in class {class}"),
                "Illegal type in constant pool",
            )
        } else {
            self.refuse(
                format_args!("Illegal constant pool index {index} in class {class}"),
                "Illegal constant pool index",
            )
        })
    }

    fn class_dimensions(&self, index: u16) -> Verified<E, usize> {
        let name = self.pool.class_name(index);
        self.check_constant(index, name.is_some())?;
        Ok(name.map_or(0, dimensions))
    }

    fn check_loadable(&self, index: u16, slots: usize) -> Verified<E> {
        let too_early = self.types.class.major_version < 49 && self.pool.tag(index) == Some(tag::CLASS);
        let found = self.pool.loadable_type(index).map(|descriptor| BasicType::of(descriptor).slots());
        self.check_constant(index, found == Some(slots) && !too_early)
    }

    fn check_switch(&self, switch: Switch<'_>, bytes: &[u8]) -> Verified<E> {
        let padding = &bytes[1..4 - self.bci as usize % 4];
        let padded_well = self.types.class.major_version >= 51 || padding.iter().all(|&byte| byte == 0);
        self.require(
            padded_well,
            "Nonzero padding byte in lookupswitch or tableswitch",
            "Non zero padding bytes in switch",
        )?;
        let ascends = switch.cases().is_sorted_by(|one, next| one.0 < next.0);
        self.require(ascends, "Bad lookupswitch instruction", "Unsorted lookup switch")
    }

    fn check_call(&self, kind: InvokeKind, index: u16, bytes: &[u8]) -> Verified<E> {
        let is_right_sort = match (self.pool.tag(index), kind) {
            (Some(tag::METHOD), _) => kind != InvokeKind::Interface,
            (Some(tag::INTERFACE_METHOD), InvokeKind::Special | InvokeKind::Static) => {
                self.types.class.major_version >= 52
            }
            (Some(tag::INTERFACE_METHOD), _) => kind == InvokeKind::Interface,
            _ => false,
        };
        self.check_constant(index, is_right_sort)?;
        let method = self.member(index)?;
        if kind == InvokeKind::Interface {
            let is_consistent = usize::from(bytes[3]) == 1 + parameter_slots(method.descriptor);
            self.require(
                is_consistent,
                "Inconsistent args count operand in invokeinterface",
                "Inconsistent args_size for opc_invokeinterface",
            )?;
            require(bytes[4] == 0, "Fourth operand byte of invokeinterface must be zero")?;
        }
        match method.name {
            b"<init>" => {
                self.require(kind == InvokeKind::Special, INTERNAL_CALL, "Must call initializers using invokespecial")
            }
            [b'<', ..] => Err(invalid(INTERNAL_CALL)),
            _ => Ok(()),
        }
    }
}
