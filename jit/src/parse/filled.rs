//! Objects that are made with their contents: clones, and tables of a few rows.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::heap::ShapeKind;
use merapi_runtime::profile::Reason;
use merapi_runtime::{Class, jdk};

use super::Parser;
use super::intrinsics::Expansion;
use super::objects::{element_access, field_access};
use crate::arch;
use crate::ir::{Access, Node, Op, Order, Type, Value};
use crate::leaves::Leaf;

const MAX_INLINE_FIELDS: usize = 16;
const MAX_INLINE_ROWS: i64 = 4;
const MAX_INLINE_ELEMENTS: i64 = 8;

impl Parser<'_, '_, '_, '_> {
    /// Making the rows again after an exit does no harm.
    pub(super) fn new_multi_array(&mut self, index: u16, dimensions: usize) -> Option<()> {
        let rows =
            self.builder.graph.integer(self.peek(dimensions)).filter(|rows| (1..=MAX_INLINE_ROWS).contains(rows));
        let class =
            rows.filter(|_| dimensions == 2).and_then(|_| self.builder.knowledge.pool_class(self.method, index));
        let Some(((class, row_class), rows)) = class.zip(class.and_then(Class::component)).zip(rows) else {
            return self.step(false);
        };
        let rows = (0..rows).map(|_| self.allocate_array(row_class, self.peek(1))).collect::<Option<Vec<_>>>()?;
        let array = self.allocate_array(class, self.peek(2))?;
        self.fill(array, BasicType::Reference, &rows);
        self.replace(2, array);
        Some(())
    }

    fn fill(&mut self, array: Value, element: BasicType, values: &[Value]) {
        for (index, &value) in (0..).zip(values) {
            let index = self.builder.int(index);
            self.builder.node(Op::Store(element_access(element)), &[array, index, value], Type::VOID);
        }
    }

    /// `None` unless the object's class is known, or worth a bet.
    pub(super) fn clone_object(&mut self, object: Value) -> Option<Expansion> {
        let known = self.builder.type_of(object);
        let expansion = match known.exact_class() {
            Some(class) if class.is_array() => self.clone_array(object, class)?,
            Some(class) => self.clone_instance(object, class)?,
            None => self.clone_instance(object, known.class.filter(|_| self.may_bet(Reason::Speculation))?)?,
        };
        if !arch::ORDERS_STORES && self.builder.is_reachable() {
            self.builder.node(Op::Fence(Order::Release), &[], Type::VOID);
        }
        Some(expansion)
    }

    fn clone_instance(&mut self, object: Value, class: &'static Class) -> Option<Expansion> {
        let fields = class.ancestry().flat_map(Class::all_fields).filter(|field| !field.access.is_static());
        let is_plain = class.shape.kind == ShapeKind::Instance && !class.has_finalizer() && !class.access.is_abstract();
        let is_ready = is_plain && jdk::CLONEABLE.is_superclass_of(class) && self.is_ready(class);
        (is_ready && fields.clone().count() <= MAX_INLINE_FIELDS).then_some(())?;
        let has_class = self.has_class(object, class);
        let Some(copy) = self.guard(has_class, Reason::Speculation).and_then(|_| self.allocate(class)) else {
            return Some(Expansion::Done(None));
        };
        for field in fields {
            let access = Access { order: Order::Plain, ..field_access(field) };
            let value = self.builder.node(Op::Load(access), &[object], Type::stored(field.basic_type()));
            self.builder.node(Op::Store(access), &[copy, value], Type::VOID);
        }
        Some(Expansion::Value(copy))
    }

    fn clone_array(&mut self, array: Value, class: &'static Class) -> Option<Expansion> {
        let (component, length) = (class.component()?, self.builder.node(Op::Length, &[array], Type::LENGTH));
        let element = component.basic_type();
        let Some(copy) = self.allocate_array(class, length) else { return Some(Expansion::Done(None)) };
        if let Some(length @ ..=MAX_INLINE_ELEMENTS) = self.builder.graph.integer(length) {
            let ty = if component.is_primitive() { Type::stored(element) } else { Type::declared(Some(component)) };
            let after = Some(self.builder.anchor());
            let load = |index| {
                let index = self.builder.int(index);
                self.builder.add(Node::new(Op::Load(element_access(element)), &[array, index], ty).after(after))
            };
            let values: Vec<Value> = (0..length as i32).map(load).collect();
            self.fill(copy, element, &values);
        } else {
            let zero = self.builder.int(0);
            self.builder.node(Op::Leaf(Leaf::ARRAY_COPY), &[array, zero, copy, zero, length], Type::LONG);
        }
        Some(Expansion::Value(copy))
    }
}
