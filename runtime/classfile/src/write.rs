//! Writes the small classes that the VM makes itself. Their methods have no branches, and so need no stack maps.

use crate::{Kind, tag};

/// The first version with nestmates.
const VERSION: u16 = 55;

/// The instructions that [`Assembly::with`] takes, each with a pool index.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Symbolic {
    Ldc = 0x13,
    GetField = 0xb4,
    PutField = 0xb5,
    InvokeVirtual = 0xb6,
    InvokeSpecial = 0xb7,
    InvokeStatic = 0xb8,
    New = 0xbb,
    CheckCast = 0xc0,
}

/// The code of one method.
#[derive(Default)]
pub struct Assembly(Vec<u8>);

/// Instructions that exist for each kind are in this order.
fn opcode_offset(kind: Kind) -> u8 {
    match kind {
        Kind::Int => 0,
        Kind::Long => 1,
        Kind::Float => 2,
        Kind::Double => 3,
        Kind::Reference => 4,
    }
}

impl Assembly {
    fn emit(&mut self, bytes: &[u8]) -> &mut Assembly {
        self.0.extend(bytes);
        self
    }

    pub fn with(&mut self, instruction: Symbolic, index: u16) -> &mut Assembly {
        self.emit(&[instruction as u8]).emit(&index.to_be_bytes())
    }

    /// `slots` counts the receiver too.
    pub fn invoke_interface(&mut self, index: u16, slots: u8) -> &mut Assembly {
        self.emit(&[0xb9]).emit(&index.to_be_bytes()).emit(&[slots, 0])
    }

    pub fn load(&mut self, kind: Kind, local: u8) -> &mut Assembly {
        self.emit(&[0x15 + opcode_offset(kind), local])
    }

    pub fn store(&mut self, kind: Kind, local: u8) -> &mut Assembly {
        self.emit(&[0x36 + opcode_offset(kind), local])
    }

    pub fn null(&mut self) -> &mut Assembly {
        self.emit(&[0x01])
    }

    pub fn duplicate(&mut self) -> &mut Assembly {
        self.emit(&[0x59])
    }

    pub fn finish(&mut self, result: Option<Kind>) -> &mut Assembly {
        self.emit(&[result.map_or(0xb1, |kind| 0xac + opcode_offset(kind))])
    }
}

/// A list in a class file, with the number of its items.
#[derive(Default)]
struct Counted(usize, Vec<u8>);

impl Counted {
    fn add(&mut self, numbers: &[u16]) -> &mut Vec<u8> {
        self.0 += 1;
        self.1.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
        &mut self.1
    }

    fn write(&self, bytes: &mut Vec<u8>) -> Option<()> {
        bytes.extend(u16::try_from(self.0).ok()?.to_be_bytes());
        bytes.extend(&self.1);
        Some(())
    }
}

/// A class that extends `Object`.
pub struct ClassWriter {
    pool: Counted,
    pub this_class: u16,
    pub super_class: u16,
    interfaces: Counted,
    fields: Counted,
    methods: Counted,
    is_too_large: bool,
}

impl ClassWriter {
    pub fn new(name: &[u8]) -> ClassWriter {
        let (interfaces, fields, methods) = Default::default();
        let pool = Counted(1, Vec::with_capacity(512));
        let mut writer =
            ClassWriter { pool, this_class: 0, super_class: 0, interfaces, fields, methods, is_too_large: false };
        (writer.this_class, writer.super_class) = (writer.class(name), writer.class(b"java/lang/Object"));
        writer
    }

    fn constant(&mut self, tag: u8, numbers: &[u16]) -> u16 {
        self.pool.1.push(tag);
        self.pool.add(numbers);
        self.pool.0 as u16 - 1
    }

    fn length(&mut self, bytes: &[u8]) -> u16 {
        self.is_too_large |= bytes.len() > u16::MAX.into();
        bytes.len() as u16
    }

    fn text(&mut self, text: &[u8]) -> u16 {
        let length = self.length(text);
        let index = self.constant(tag::UTF8, &[length]);
        self.pool.1.extend(text);
        index
    }

    pub fn class(&mut self, name: &[u8]) -> u16 {
        let name = self.text(name);
        self.constant(tag::CLASS, &[name])
    }

    pub fn string(&mut self, text: &[u8]) -> u16 {
        let text = self.text(text);
        self.constant(tag::STRING, &[text])
    }

    /// A reference to a field or method, by the tag of its sort.
    pub fn member(&mut self, tag: u8, class: u16, name: &[u8], descriptor: &[u8]) -> u16 {
        let parts = [self.text(name), self.text(descriptor)];
        let name_and_type = self.constant(tag::NAME_AND_TYPE, &parts);
        self.constant(tag, &[class, name_and_type])
    }

    pub fn implement(&mut self, interface: &[u8]) {
        let interface = self.class(interface);
        self.interfaces.add(&[interface]);
    }

    pub fn field(&mut self, access: u16, name: &[u8], descriptor: &[u8]) {
        let [name, descriptor] = [self.text(name), self.text(descriptor)];
        self.fields.add(&[access, name, descriptor, 0]);
    }

    /// `frame` is the most slots that the operand stack takes, and the number of locals.
    pub fn method(&mut self, access: u16, name: &[u8], descriptor: &[u8], frame: [usize; 2], code: &Assembly) {
        let [name, descriptor, attribute] = [self.text(name), self.text(descriptor), self.text(b"Code")];
        let [stack, locals] = frame.map(|slots| slots as u16);
        let length = self.length(&code.0);
        let [high, low] = [(code.0.len() + 12) >> 16, code.0.len() + 12].map(|half| half as u16);
        let bytes = self.methods.add(&[access, name, descriptor, 1, attribute, high, low, stack, locals, 0, length]);
        // The code, then no handlers and no attributes.
        bytes.extend(code.0.iter().chain(&[0; 4]));
    }

    /// `None` if something does not fit the format.
    pub fn finish(self, access: u16) -> Option<Vec<u8>> {
        let numbers = |numbers: [u16; 3]| numbers.into_iter().flat_map(u16::to_be_bytes);
        let mut bytes: Vec<u8> = numbers([0xcafe, 0xbabe, 0]).chain(VERSION.to_be_bytes()).collect();
        self.pool.write(&mut bytes)?;
        bytes.extend(numbers([access, self.this_class, self.super_class]));
        [self.interfaces, self.fields, self.methods, Counted::default()]
            .iter()
            .try_for_each(|list| list.write(&mut bytes))?;
        (!self.is_too_large).then_some(bytes)
    }
}
