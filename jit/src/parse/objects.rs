//! Fields, arrays, allocation and type checks.

use merapi_runtime::classfile::bytecode::{Condition as Relation, Instruction};
use merapi_runtime::classfile::{BasicType, Kind};
use merapi_runtime::heap::layout::ARRAY_BASE;
use merapi_runtime::profile::{Reason, SiteProfile, TypeProfile};
use merapi_runtime::{Class, Field, jdk};

use super::Parser;
use super::constants::is_constant;
use crate::ir::{Access, Alias, Comparison, Condition, Node, Op, Order, Type, Value};

pub(super) fn field_access(field: &Field) -> Access {
    Access {
        alias: if is_constant(field) && !field.access.is_static() { Alias::Final } else { Alias::Field },
        order: if field.access.is_volatile() { Order::Volatile } else { Order::Plain },
        ..Access::field(field.basic_type(), field.offset())
    }
}

pub(super) fn element_access(stored: BasicType) -> Access {
    Access { scale: Some(stored.size_shift()), alias: Alias::Element, ..Access::field(stored, ARRAY_BASE) }
}

impl Parser<'_, '_, '_, '_> {
    /// Whether code here may use the class without initialising it. Only the thread that initialises it runs its initialiser.
    pub(super) fn is_ready(&mut self, class: &'static Class) -> bool {
        let root = self.shared.request.method;
        self.builder.knowledge.is_initialized(class) || root.class() == class && root.name() == b"<clinit>"
    }

    pub(super) fn access_field(&mut self, index: u16, is_static: bool, is_write: bool) -> Option<()> {
        let field = self.builder.knowledge.field(self.method, index, is_static, is_write);
        let Some(field) = field.filter(|field| !is_static || self.is_ready(field.class())) else {
            return self.unresolved();
        };
        let slots = usize::from(!is_static) + if is_write { field.basic_type().slots() } else { 0 };
        let object = if is_static { self.builder.mirror(field.class()) } else { self.non_null(self.peek(slots))? };
        let result = match is_write {
            true => self.builder.node(
                Op::Store(field_access(field)),
                &[object, self.peek(field.basic_type().slots())],
                Type::VOID,
            ),
            false => self.load_field(object, field),
        };
        self.replace(slots, result);
        Some(())
    }

    pub(super) fn load_field(&mut self, object: Value, field: &'static Field) -> Value {
        self.constant_field(object, field).unwrap_or_else(|| {
            let ty = self.declared_type(field.class(), field.descriptor);
            self.builder.node(Op::Load(field_access(field)), &[object], ty)
        })
    }

    /// Checks an access to the array that is `depth` slots down, and gives its load or store without the value.
    fn element(&mut self, depth: usize, element: BasicType) -> Option<(Access, Node)> {
        let (array, index) = (self.non_null(self.peek(depth))?, self.peek(depth - 1));
        let length = self.builder.node(Op::Length, &[array], Type::LENGTH);
        let after = self.check(Condition::new(Comparison::Below, index, length))?;
        let component = self.builder.type_of(array).class.and_then(Class::component);
        let stored = component.map(Class::basic_type).filter(|_| element == BasicType::Byte).unwrap_or(element);
        let ty = if element == BasicType::Reference { Type::declared(component) } else { Type::stored(stored) };
        Some((element_access(stored), Node::new(Op::Load(element_access(stored)), &[array, index], ty).after(after)))
    }

    pub(super) fn load_element(&mut self, element: BasicType) -> Option<()> {
        let (access, load) = self.element(2, element)?;
        let value =
            self.stable_element(access, load.inputs[0], load.inputs[1]).unwrap_or_else(|| self.builder.add(load));
        self.replace(2, value);
        Some(())
    }

    pub(super) fn store_element(&mut self, element: BasicType) -> Option<()> {
        let slots = 2 + element.slots();
        let ((access, mut node), mut value) = (self.element(slots, element)?, self.peek(element.slots()));
        let array = node.inputs[0];
        if element == BasicType::Reference {
            self.check(Condition::new(Comparison::Storable, array, value))?;
        } else if element == BasicType::Byte && self.builder.type_of(array).class.is_none_or(|class| !class.is_array())
        {
            // The array may hold booleans, which keep only the lowest bit.
            if let Some(booleans) = self.builder.knowledge.array_class(Class::primitive(BasicType::Boolean)) {
                let (holds_booleans, bit) =
                    (self.has_class(array, booleans), self.builder.narrow(value, BasicType::Boolean));
                value = self.builder.select(holds_booleans, bit, value);
            }
        }
        node.inputs.push(value);
        self.builder.add(Node { op: Op::Store(access), ty: Type::VOID, ..node });
        self.discard(slots);
        Some(())
    }

    pub(super) fn new_instance(&mut self, index: u16) -> Option<()> {
        let class = self.builder.knowledge.pool_class(self.method, index);
        let Some(class) = class.filter(|class| self.is_ready(class)) else { return self.unresolved() };
        let Some(object) = self.allocate(class) else { return self.step(false) };
        self.push(object);
        Some(())
    }

    /// `None`, with the path still open, for a class whose instances only the interpreter makes or refuses.
    pub(super) fn allocate(&mut self, class: &'static Class) -> Option<Value> {
        (!class.has_finalizer() && !class.access.is_abstract() && !jdk::CLASS.is_superclass_of(class)).then_some(())?;
        let (symbol, exit) = (self.builder.knowledge.class_symbol(class), self.exit(Reason::Allocation));
        Some(self.builder.add(Node::new(Op::New(symbol), &[], Type::exactly(class)).leaving(exit)))
    }

    pub(super) fn new_array_of(&mut self, component: Option<&'static Class>) -> Option<()> {
        let Some(class) = component.and_then(|component| self.builder.knowledge.array_class(component)) else {
            return self.unresolved();
        };
        let array = self.allocate_array(class, self.peek(1))?;
        self.replace(1, array);
        Some(())
    }

    pub(super) fn allocate_array(&mut self, class: &'static Class, length: Value) -> Option<Value> {
        let zero = self.builder.int(0);
        self.check(self.builder.relation(Relation::Ge, length, zero))?;
        let (symbol, exit) = (self.builder.knowledge.class_symbol(class), self.exit(Reason::Allocation));
        Some(self.builder.add(Node::new(Op::NewArray(symbol), &[length], Type::exactly(class)).leaving(exit)))
    }

    /// Whether an object that is not null is of exactly this class.
    pub(super) fn has_class(&mut self, object: Value, class: &'static Class) -> Condition {
        let own = self.builder.node(Op::ClassOf, &[object], Type::LONG);
        Condition::new(Comparison::Equal, own, self.builder.class_id(class))
    }

    /// The classes that the instruction has met, if it has run and they are still worth a bet.
    pub(super) fn type_profile(&self) -> Option<TypeProfile> {
        let Some(&SiteProfile::Types(mut types)) = self.profile() else { return None };
        let is_stale =
            |count: u32| self.is_stale(count, self.profile().map_or(0, SiteProfile::count), Reason::Speculation);
        types.classes.iter_mut().for_each(|entry| _ = entry.take_if(|entry| is_stale(entry.1)));
        types.classes.sort_by_key(Option::is_none);
        types.others = if is_stale(types.others) { 0 } else { types.others };
        Some(types).filter(|types| types.total() > 0 && self.may_bet(Reason::Speculation))
    }

    /// Before a check against `class`, bets on what the operand has always been.
    fn bet_on_operand(&mut self, object: Value, class: &'static Class) -> Option<()> {
        let is_open = self.builder.type_of(object).is_instance_of(class).is_none();
        let Some(types) = self.type_profile().filter(|types| is_open && !types.saw_null) else { return Some(()) };
        let is_null = self.builder.is_zero(object);
        self.guard(is_null.negated(), Reason::Speculation)?;
        if let ([Some((only, _)), None], 0) = (types.classes, types.others) {
            let condition = self.has_class(object, only);
            self.guard(condition, Reason::Speculation)?;
        }
        Some(())
    }

    pub(super) fn cast(&mut self, class: &'static Class) -> Option<()> {
        let object = self.peek(1);
        self.bet_on_operand(object, class)?;
        let castable = Comparison::Castable(self.builder.knowledge.class_symbol(class));
        self.check(Condition::new(castable, object, object)).map(drop)
    }

    pub(super) fn instance_of(&mut self, class: &'static Class) -> Option<()> {
        self.bet_on_operand(self.peek(1), class)?;
        let object = self.pop(Kind::Reference);
        self.test_instance(object, class)
    }

    /// Pushes whether `object` is an instance of `class`.
    pub(super) fn test_instance(&mut self, object: Value, class: &'static Class) -> Option<()> {
        let is_null = self.builder.is_zero(object);
        let [null, present] = self.fork(is_null, 0.1);
        let instance = Comparison::Instance(self.builder.knowledge.class_symbol(class));
        let [yes, no] = self
            .continue_on(present)
            .map(|()| self.fork(Condition::new(instance, object, object), 0.5))
            .unwrap_or_default();
        let mut outcomes = Vec::new();
        for (path, answer) in [(yes, 1), (no, 0), (null, 0)] {
            let answer = Some(self.builder.int(answer));
            outcomes.extend(self.continue_on(path).and_then(|()| self.outcome(answer)));
        }
        self.conclude(outcomes)
    }

    /// A check that has only ever met null has not resolved its class.
    pub(super) fn unresolved_type_check(&mut self, instruction: Instruction<'_>) -> Option<()> {
        if !self.has_profile() || self.surprises(Reason::Unresolved) > 0 {
            return self.step(true);
        }
        let is_null = self.builder.is_zero(self.peek(1));
        self.guard(is_null, Reason::Unresolved)?;
        let result = self
            .builder
            .constant(if matches!(instruction, Instruction::CheckCast(_)) { Kind::Reference } else { Kind::Int }, 0);
        self.replace(1, result);
        Some(())
    }
}
