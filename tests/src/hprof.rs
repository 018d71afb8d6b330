//! A strict reader of HPROF heap dumps. The tests that use it pass on HotSpot's dumps too.

use std::collections::HashMap;

const OBJECT: u64 = 2;

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn bytes(&mut self, count: u64) -> &'a [u8] {
        self.0.split_off(..count as usize).expect("the dump is cut short")
    }

    fn number(&mut self, size: u64) -> u64 {
        self.bytes(size).iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn value(&mut self, basic_type: u64) -> u64 {
        self.number(size_of(basic_type))
    }
}

fn size_of(basic_type: u64) -> u64 {
    if basic_type == OBJECT { 8 } else { 1 << (basic_type % 4) }
}

struct Class {
    parent: u64,
    /// The name and type of each instance field.
    fields: Vec<(u64, u64)>,
}

#[derive(Default)]
pub struct Dump<'a> {
    names: HashMap<u64, &'a [u8]>,
    class_names: HashMap<u64, u64>,
    classes: HashMap<u64, Class>,
    /// The class and the data of each instance.
    instances: HashMap<u64, (u64, &'a [u8])>,
    pub arrays: HashMap<u64, &'a [u8]>,
    /// What roots, static fields and elements refer to.
    references: Vec<u64>,
    pub frame_roots: Vec<u64>,
    frame_methods: Vec<u64>,
}

impl<'a> Dump<'a> {
    pub fn read(bytes: &'a [u8]) -> Dump<'a> {
        let (mut file, mut dump, mut last) = (Cursor(bytes), Dump::default(), 0);
        assert_eq!(&file.bytes(31)[..23], b"JAVA PROFILE 1.0.2\0\0\0\0\x08");
        while !file.0.is_empty() {
            let [tag, _, length] = [1, 4, 4].map(|size| file.number(size));
            let mut record = Cursor(file.bytes(length));
            match tag {
                0x01 => _ = dump.names.insert(record.number(8), record.0),
                0x02 => {
                    dump.class_names.extend([[4, 8, 4, 8].map(|size| record.number(size))].map(|it| (it[1], it[3])))
                }
                0x04 => dump.frame_methods.push([8, 8].map(|size| record.number(size))[1]),
                0x1C => {
                    while !record.0.is_empty() {
                        dump.entry(&mut record);
                    }
                }
                _ => assert!(matches!(tag, 0x05 | 0x2C), "record {tag}"),
            }
            last = tag;
        }
        assert_eq!(last, 0x2C, "the dump has no end");
        dump
    }

    fn entry(&mut self, segment: &mut Cursor<'a>) {
        let [tag, id] = [1, 8].map(|size| segment.number(size));
        match tag {
            0x01..=0x03 | 0x05 | 0x07 | 0x08 | 0xFF => {
                segment.bytes(if matches!(tag, 0x05 | 0x07 | 0xFF) { 0 } else { 8 });
                self.references.push(id);
                self.frame_roots.extend((tag == 0x03).then_some(id));
            }
            0x20 => self.class(id, segment),
            0x21 => {
                let [_, class, length] = [4, 8, 4].map(|size| segment.number(size));
                self.instances.insert(id, (class, segment.bytes(length)));
            }
            0x22 => {
                let [_, length] = [4, 4].map(|size| segment.number(size));
                self.references.extend((0..=length).map(|_| segment.number(8)));
                self.arrays.insert(id, &[]);
            }
            0x23 => {
                let [_, length, element] = [4, 4, 1].map(|size| segment.number(size));
                self.arrays.insert(id, segment.bytes(length * size_of(element)));
            }
            _ => panic!("entry {tag}"),
        }
    }

    fn class(&mut self, id: u64, segment: &mut Cursor<'a>) {
        let [_, parent, loader, .., pool] = [4, 8, 8, 8, 8, 8, 8, 4, 2].map(|size| segment.number(size));
        assert_eq!(pool, 0);
        self.references.extend([parent, loader]);
        for _ in 0..segment.number(2) {
            let [_, basic_type] = [8, 1].map(|size| segment.number(size));
            self.references.extend(Some(segment.value(basic_type)).filter(|_| basic_type == OBJECT));
        }
        let fields = (0..segment.number(2)).map(|_| (segment.number(8), segment.number(1))).collect();
        self.classes.insert(id, Class { parent, fields });
    }

    /// The name, type and value of each field of an instance.
    fn fields(&self, id: u64) -> Vec<(&[u8], u64, u64)> {
        let (class, mut data) = (self.instances[&id].0, Cursor(self.instances[&id].1));
        let ancestry = std::iter::successors(Some(&self.classes[&class]), |class| self.classes.get(&class.parent));
        let fields = ancestry.flat_map(|class| &class.fields);
        let fields =
            fields.map(|&(name, basic_type)| (self.names[&name], basic_type, data.value(basic_type))).collect();
        assert!(data.0.is_empty(), "an instance is longer than its fields");
        fields
    }

    pub fn field(&self, id: u64, name: &str) -> Option<u64> {
        self.fields(id).into_iter().find(|field| field.0 == name.as_bytes()).map(|field| field.2)
    }

    pub fn instances_of(&self, name: &str) -> Vec<u64> {
        let is_named = |class| self.names[&self.class_names[class]] == name.as_bytes();
        self.instances.iter().filter(|(_, (class, _))| is_named(class)).map(|(&id, _)| id).collect()
    }

    pub fn has_frame(&self, method: &str) -> bool {
        self.frame_methods.iter().any(|name| self.names[name] == method.as_bytes())
    }

    /// How many references lead to nothing in the dump.
    pub fn dangling(&self) -> usize {
        let fields = self.instances.keys().flat_map(|&id| self.fields(id)).filter(|field| field.1 == OBJECT);
        let exists =
            |id| self.classes.contains_key(&id) || self.instances.contains_key(&id) || self.arrays.contains_key(&id);
        fields.map(|field| field.2).chain(self.references.iter().copied()).filter(|&id| id != 0 && !exists(id)).count()
    }
}
