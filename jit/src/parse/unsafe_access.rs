//! The intrinsics of `jdk.internal.misc.Unsafe`, which var handles, atomics and buffers are built on.

use merapi_runtime::classfile::{BasicType, Kind};
use merapi_runtime::{Class, Method};

use super::Parser;
use super::calls::Invocation;
use super::intrinsics::Expansion;
use crate::ir::{Access, Alias, Comparison, Condition, Op, Order, Type, Value};

const TYPES: [(&str, BasicType); 8] = [
    ("Reference", BasicType::Reference),
    ("Byte", BasicType::Byte),
    ("Short", BasicType::Short),
    ("Char", BasicType::Char),
    ("Int", BasicType::Int),
    ("Long", BasicType::Long),
    ("Float", BasicType::Float),
    ("Double", BasicType::Double),
];

/// Splits a name such as `getIntVolatile` into its verb, its type and its mode.
fn split(name: &str) -> Option<(&str, BasicType, &str)> {
    TYPES.iter().find_map(|&(word, stored)| name.split_once(word).map(|(verb, mode)| (verb, stored, mode)))
}

impl Parser<'_, '_, '_, '_> {
    pub(super) fn unsafe_access(&mut self, method: &'static Method, invocation: &Invocation) -> Option<Expansion> {
        let (name, arguments) = (str::from_utf8(method.name()).ok()?, invocation.arguments.get(1..)?);
        let fence =
            |parser: &mut Self, order| Some(Expansion::Value(parser.builder.node(Op::Fence(order), &[], Type::VOID)));
        match (name, arguments) {
            ("loadFence", []) => fence(self, Order::Acquire),
            ("storeFence" | "storeStoreFence", []) => fence(self, Order::Release),
            ("fullFence", []) => fence(self, Order::Volatile),
            ("allocateInstance", &[mirror]) => {
                let class =
                    self.builder.constant_class(mirror).filter(|class| self.builder.knowledge.is_initialized(class))?;
                self.allocate(class).map(Expansion::Value)
            }
            ("allocateUninitializedArray", &[component, length])
                if self.builder.constant_class(component)?.is_primitive() =>
            {
                self.new_array_like(component, length)
            }
            (_, &[object, _, ..]) if self.builder.graph.kind(object) == Kind::Reference => {
                self.memory_access(split(name)?, arguments).map(Expansion::Value)
            }
            _ => None,
        }
    }

    fn memory_access(&mut self, (verb, stored, mode): (&str, BasicType, &str), arguments: &[Value]) -> Option<Value> {
        let order = match (verb, mode) {
            ("get" | "put", "" | "Unaligned") => Order::Plain,
            ("get", "Acquire" | "Opaque") => Order::Acquire,
            ("put", "Release" | "Opaque") => Order::Release,
            _ => Order::Volatile,
        };
        let alias = match self.builder.type_of(arguments[0]).class.and_then(Class::component) {
            Some(component) if component.is_primitive() => Alias::Bytes,
            _ if self.builder.graph.is_null(arguments[0]) => Alias::Bytes,
            _ if self.is_field(arguments[0], arguments[1], stored) => Alias::Field,
            _ => Alias::Raw,
        };
        let access = Access { stored, offset: 0, scale: Some(0), alias, order };
        let (ty, is_word) =
            (Type::stored(stored), matches!(stored, BasicType::Int | BasicType::Long | BasicType::Reference));
        // An access that the program has made safe by checks of its own must not move above them.
        let mut add = |op, ty| {
            let after = (alias == Alias::Field).then(|| self.builder.anchor());
            self.builder.add(crate::ir::Node::new(op, arguments, ty).after(after))
        };
        Some(match (verb, arguments.len()) {
            ("get", 2) => add(Op::Load(access), ty),
            ("put", 3) => add(Op::Store(access), Type::VOID),
            ("getAndAdd", 3) if is_word => add(Op::FetchAdd(access), ty),
            ("getAndSet", 3) if is_word => add(Op::Swap(access), ty),
            ("compareAndExchange", 4) if is_word => add(Op::CompareAndSwap(access), ty),
            ("compareAndSet" | "weakCompareAndSet", 4) if is_word => {
                let found = add(Op::CompareAndSwap(access), ty);
                self.builder.truth(Condition::new(Comparison::Equal, found, arguments[2]))
            }
            _ => return None,
        })
    }

    /// Whether the place is surely an ordinary field of this type.
    fn is_field(&self, object: Value, offset: Value, stored: BasicType) -> bool {
        let ty = self.builder.type_of(object);
        let Some((class, offset)) = ty.class.filter(|_| ty.is_non_null).zip(self.builder.graph.integer(offset)) else {
            return false;
        };
        class.instance_field_at(offset as usize).is_some_and(|field| field.basic_type() == stored)
    }
}
