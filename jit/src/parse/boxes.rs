//! Boxing as one node, which can go if only its number is used.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::profile::Reason;
use merapi_runtime::{Method, jdk};

use super::Parser;
use crate::ir::{Node, Op, Type, Value};

impl Parser<'_, '_, '_, '_> {
    /// For a method named `valueOf`. `None` unless it boxes a number, and has filled its cache.
    pub(super) fn box_number(&mut self, method: &'static Method, number: Value) -> Option<Value> {
        let (class, knowledge) = (method.class(), &mut *self.builder.knowledge);
        let holder = knowledge.named_type(class, jdk::cache_holder(class)?)?;
        let field = jdk::value_field(class);
        let takes_number = BasicType::of(&method.descriptor()[1..]) == field.basic_type();
        (takes_number && knowledge.is_initialized(holder)).then_some(())?;
        let (symbol, mirror) = (knowledge.class_symbol(class), self.builder.mirror(holder));
        let cache = self.load_field(mirror, holder.field_named(b"cache")?);
        self.builder.constant_object(cache)?;
        let length = self.builder.node(Op::Length, &[cache], Type::LENGTH);
        let (number, exit) = (self.builder.narrow(number, field.basic_type()), self.exit(Reason::Allocation));
        Some(self.builder.add(Node::new(Op::Box(symbol), &[number, cache, length], Type::exactly(class)).leaving(exit)))
    }
}
