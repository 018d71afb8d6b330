//! Methods of the JDK that become a few nodes, or a call of a leaf.

use merapi_runtime::classfile::bytecode::{Condition as Relation, Operator};
use merapi_runtime::classfile::{BasicType, Kind};
use merapi_runtime::heap::layout::{HASH_SHIFT, STATUS_OFFSET};
use merapi_runtime::profile::Reason;
use merapi_runtime::{Annotation, Method, jdk};

use super::Parser;
use super::calls::Invocation;
use super::objects::element_access;
use crate::build::mirror_type;
use crate::ir::{Access, Alias, Binary, Callee, Comparison, Condition, Node, Op, Type, Unary, Value};
use crate::leaves::Leaf;

/// What came of trying an intrinsic.
pub(super) enum Expansion {
    /// The node with the result, to take the place of the operands.
    Value(Value),
    /// The operands have been replaced, or the path has ended.
    Done(Option<()>),
}

impl From<Option<Value>> for Expansion {
    fn from(value: Option<Value>) -> Expansion {
        value.map_or(Expansion::Done(None), Expansion::Value)
    }
}

/// The one node that does the work of a method of numbers.
fn numeric(class: &[u8], name: &[u8], kind: Kind) -> Option<Op> {
    Some(match (class, name) {
        (b"Math" | b"StrictMath", b"sqrt") => Op::Unary(Unary::SquareRoot),
        (b"Math", b"abs") => Op::Unary(Unary::Absolute),
        (b"Math", b"floor") => Op::Unary(Unary::Floor),
        (b"Math", b"ceil") => Op::Unary(Unary::Ceiling),
        (b"Math", b"rint") => Op::Unary(Unary::RoundToEven),
        (b"Math", b"min") => Op::Binary(Binary::Min),
        (b"Math", b"max") => Op::Binary(Binary::Max),
        (b"Math", b"fma") => Op::MultiplyAdd,
        (b"Math", b"multiplyHigh") => Op::Binary(Binary::MultiplyHigh),
        (b"Integer" | b"Long", b"bitCount") => Op::Unary(Unary::CountOnes),
        (b"Integer" | b"Long", b"numberOfLeadingZeros") => Op::Unary(Unary::LeadingZeros),
        (b"Integer" | b"Long", b"numberOfTrailingZeros") => Op::Unary(Unary::TrailingZeros),
        (b"Integer" | b"Long", b"reverseBytes") => Op::Unary(Unary::ReverseBytes),
        (b"Integer" | b"Long", b"rotateLeft") if kind != Kind::Reference => Op::Binary(Binary::RotateLeft),
        (b"Float", b"floatToRawIntBits" | b"intBitsToFloat") => Op::Unary(Unary::Reinterpret),
        (b"Double", b"doubleToRawLongBits" | b"longBitsToDouble") => Op::Unary(Unary::Reinterpret),
        _ => return None,
    })
}

impl Parser<'_, '_, '_, '_> {
    /// `None` if the method is no intrinsic here, in which case nothing has changed.
    pub(super) fn intrinsic(&mut self, method: &'static Method, invocation: &Invocation) -> Option<Option<()>> {
        let class = Some(method.class()).filter(|class| class.loader.is_boot())?;
        let expansion = match class.name.strip_prefix(b"java/lang/") {
            Some(name) => self.language(name, method, invocation),
            None if class.name == b"jdk/internal/misc/Unsafe" => self.unsafe_access(method, invocation),
            None if class.name == b"jdk/internal/util/Preconditions" && method.name() == b"checkIndex" => {
                self.check_index(invocation)
            }
            None if class.name == b"jdk/internal/reflect/Reflection" && method.name() == b"getCallerClass" => {
                self.caller_class()
            }
            None => None,
        };
        Some(match expansion.or_else(|| self.leaf(method, invocation))? {
            Expansion::Value(value) => {
                self.discard(invocation.slots);
                invocation.result.kind.inspect(|_| self.push(value));
                Some(())
            }
            Expansion::Done(outcome) => outcome,
        })
    }

    fn language(&mut self, class: &[u8], method: &'static Method, invocation: &Invocation) -> Option<Expansion> {
        let (arguments, result) = (&invocation.arguments[..], invocation.result);
        if let Some(op) = result.kind.and_then(|kind| numeric(class, method.name(), kind)) {
            return Some(Expansion::Value(self.builder.node(op, arguments, result)));
        }
        let builder = &mut *self.builder;
        let value = match (class, method.name(), arguments) {
            (b"Object", b"getClass", &[object]) => {
                let class = builder.node(Op::ClassOf, &[object], Type::LONG);
                builder.node(Op::MirrorOf, &[class], mirror_type())
            }
            (b"Object", b"hashCode", &[object]) | (b"System", b"identityHashCode", &[object]) => {
                return Some(Expansion::Done(self.identity_hash(method, object, invocation)));
            }
            (b"Object", b"clone", &[object]) => return self.clone_object(object),
            (b"Thread" | b"VirtualThread", ..) => return self.thread_intrinsic(method, invocation),
            (b"Integer" | b"Long", b"rotateRight", &[value, count]) => {
                let count = builder.node(Op::Unary(Unary::Negate), &[count], Type::INT);
                builder.node(Op::Binary(Binary::RotateLeft), &[value, count], result)
            }
            (b"Math", b"pow", &[base, exponent]) if builder.graph[exponent].op == Op::Constant(2f64.to_bits()) => {
                builder.binary(Operator::Mul, base, base)
            }
            (b"Math", b"multiplyExact", &[left, right]) if result.kind == Some(Kind::Long) => {
                return self.multiply_exactly(left, right);
            }
            (_, b"valueOf", &[number]) => self.box_number(method, number)?,
            (class @ (b"Short" | b"Character"), b"reverseBytes", &[value]) => {
                let reversed = builder.node(Op::Unary(Unary::ReverseBytes), &[value], Type::INT);
                builder.binary_with(if class == b"Short" { Operator::Shr } else { Operator::Ushr }, reversed, 16)
            }
            (b"ref/Reference", b"reachabilityFence", &[object]) => builder.node(Op::KeepAlive, &[object], Type::VOID),
            // A collection can clear the referent, so each read is a new one.
            (b"ref/Reference", b"get" | b"get0", &[reference]) => self.referent(reference)?,
            (b"ref/Reference" | b"ref/PhantomReference", b"refersTo0", &[reference, object]) => {
                let referent = self.referent(reference)?;
                self.builder.truth(Condition::new(Comparison::Equal, referent, object))
            }
            // The callers of these two have checked the index.
            (b"StringUTF16", b"getChar", &[_, _]) => {
                let load = Node::new(Op::Load(element_access(BasicType::Char)), arguments, result)
                    .after(Some(builder.anchor()));
                builder.add(load)
            }
            (b"StringUTF16", b"putChar", &[_, _, _]) => {
                builder.node(Op::Store(element_access(BasicType::Char)), arguments, Type::VOID)
            }
            (b"invoke/MethodHandleImpl", b"isCompileConstant", &[object]) => {
                builder.int(builder.constant_object(object).is_some().into())
            }
            (b"invoke/MethodHandleImpl", b"profileBoolean", &[result, _]) => result,
            (b"invoke/Invokers", b"checkCustomized", &[handle]) if builder.constant_object(handle).is_some() => handle,
            (b"reflect/Array", b"newArray", &[component, length]) => return self.new_array_like(component, length),
            (b"Class", ..) => return self.class_query(method, invocation),
            _ => return None,
        };
        Some(Expansion::Value(value))
    }

    /// The method itself would divide to find an overflow.
    fn multiply_exactly(&mut self, left: Value, right: Value) -> Option<Expansion> {
        (self.builder.graph.kind(right) == Kind::Long && self.surprises(Reason::Speculation) == 0).then_some(())?;
        let low = self.builder.binary(Operator::Mul, left, right);
        let high = self.builder.node(Op::Binary(Binary::MultiplyHigh), &[left, right], Type::LONG);
        let sign = self.builder.binary_with(Operator::Shr, low, 63);
        Some(self.guard(Condition::new(Comparison::Equal, high, sign), Reason::Speculation).map(|_| low).into())
    }

    fn referent(&mut self, reference: Value) -> Option<Value> {
        let access =
            Access { alias: Alias::Raw, ..Access::field(BasicType::Reference, jdk::REFERENCE_REFERENT.offset()?) };
        Some(self.builder.node(Op::Load(access), &[reference], Type::REFERENCE))
    }

    /// For a component type that is constant.
    pub(super) fn new_array_like(&mut self, component: Value, length: Value) -> Option<Expansion> {
        let class =
            self.builder.constant_class(component).and_then(|class| self.builder.knowledge.array_class(class))?;
        Some(self.allocate_array(class, length).into())
    }

    /// Reflection mostly asks about a class and itself.
    fn is_assignable(&mut self, method: &'static Method, invocation: &Invocation) -> Option<Expansion> {
        let (leaf, &[mirror, other]) = (Leaf::for_method(method)?, &invocation.arguments[..]) else { return None };
        (self.surprises(Reason::Speculation) == 0).then_some(())?;
        let [same, different] = self.fork(Condition::new(Comparison::Equal, mirror, other), 0.5);
        let yes = Some(self.builder.int(1));
        let mut outcomes = Vec::from_iter(self.continue_on(same).and_then(|()| self.outcome(yes)));
        self.along(different, |parser| {
            let answer = parser.bet_on_leaf(leaf, &invocation.arguments, invocation.result);
            outcomes.extend(parser.outcome(Some(answer)));
        });
        self.discard(invocation.slots);
        Some(Expansion::Done(self.conclude(outcomes)))
    }

    fn class_query(&mut self, method: &'static Method, invocation: &Invocation) -> Option<Expansion> {
        let mirror = *invocation.arguments.first().filter(|_| !method.access.is_static())?;
        let Some(class) = self.builder.constant_class(mirror) else {
            return (method.name() == b"isAssignableFrom").then(|| self.is_assignable(method, invocation))?;
        };
        let answer = match (method.name(), &invocation.arguments[1..]) {
            (b"isInstance", &[object]) if !class.is_primitive() => {
                self.discard(invocation.slots);
                return Some(Expansion::Done(self.test_instance(object, class)));
            }
            (b"cast", &[object]) if !class.is_primitive() => {
                let castable = Comparison::Castable(self.builder.knowledge.class_symbol(class));
                return Some(self.check(Condition::new(castable, object, object)).map(|_| object).into());
            }
            (b"isAssignableFrom", &[other]) => self.builder.constant_class(other)?.is_subtype_of(class),
            (b"isArray", []) => class.is_array(),
            (b"isPrimitive", []) => class.is_primitive(),
            (b"isInterface", []) => class.is_interface(),
            (b"isHidden", []) => class.is_hidden(),
            _ => return None,
        };
        Some(Expansion::Value(self.builder.int(answer.into())))
    }

    /// Reads the hash from the header, and calls the method only for an object that has none yet.
    fn identity_hash(&mut self, method: &'static Method, object: Value, invocation: &Invocation) -> Option<()> {
        let (is_null, zero) = (self.builder.is_zero(object), self.builder.int(0));
        let [null, present] = self.fork(is_null, 0.01);
        let mut outcomes = Vec::from_iter(self.continue_on(null).and_then(|()| self.outcome(Some(zero))));
        if self.continue_on(present).is_some() {
            let access = Access { alias: Alias::Raw, ..Access::field(BasicType::Int, STATUS_OFFSET) };
            let status = self.builder.node(Op::Load(access), &[object], Type::INT);
            let hash = self.builder.binary_with(Operator::Ushr, status, HASH_SHIFT.into());
            let [missing, found] = self.fork(self.builder.relation(Relation::Eq, hash, zero), 0.01);
            outcomes.extend(self.continue_on(found).and_then(|()| self.outcome(Some(hash))));
            self.along(missing, |parser| {
                let word = parser.builder.method_id(method);
                outcomes.extend(parser.call_out(Callee::Exact, word, invocation));
            });
        }
        self.discard(invocation.slots);
        self.conclude(outcomes)
    }

    /// The class that called the current method, if that call was inlined and made directly.
    fn caller_class(&mut self) -> Option<Expansion> {
        let [.., caller, asker] = self.shared.active[..] else { return None };
        let is_direct =
            !caller.class().loader.is_boot() && !caller.class().loader.is_for_reflection() && !caller.is_hidden();
        (is_direct && asker.has(Annotation::CallerSensitive))
            .then(|| Expansion::Value(self.builder.mirror(caller.class())))
    }

    fn check_index(&mut self, invocation: &Invocation) -> Option<Expansion> {
        let (index, length) = (invocation.arguments[0], invocation.arguments[1]);
        (self.surprises(Reason::Speculation) == 0).then_some(())?;
        let zero = self.builder.constant(self.builder.graph.kind(length), 0);
        let conditions =
            [self.builder.relation(Relation::Ge, length, zero), Condition::new(Comparison::Below, index, length)];
        Some(
            conditions
                .into_iter()
                .try_for_each(|each| self.guard(each, Reason::Speculation).map(drop))
                .map(|()| index)
                .into(),
        )
    }
}
