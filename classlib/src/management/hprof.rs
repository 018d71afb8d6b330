//! The HPROF 1.0.2 file format: records of big-endian numbers, of which those about objects lie in segments.

use std::io::{self, Write};

use foldhash::HashMap;
use merapi_runtime::classfile::BasicType;

/// Objects, names and frames are known by an id of this many bytes. That of an object is its address.
pub const ID_SIZE: usize = 8;
/// A segment is written once it has this size. A larger entry gets one to itself.
const SEGMENT_SIZE: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Record {
    Name = 0x01,
    LoadClass = 0x02,
    Frame = 0x04,
    Trace = 0x05,
    Segment = 0x1C,
    End = 0x2C,
}

/// What a segment holds.
#[derive(Clone, Copy)]
pub enum Entry {
    GlobalRoot = 0x01,
    LocalRoot = 0x02,
    FrameRoot = 0x03,
    ClassRoot = 0x05,
    MonitorRoot = 0x07,
    ThreadRoot = 0x08,
    Class = 0x20,
    Instance = 0x21,
    ObjectArray = 0x22,
    PrimitiveArray = 0x23,
    OtherRoot = 0xFF,
}

/// The body of a record or entry.
#[derive(Default)]
pub struct Body(pub Vec<u8>);

impl Body {
    fn number(mut self, bits: u64, size: usize) -> Body {
        self.0.extend(&bits.to_be_bytes()[8 - size..]);
        self
    }

    pub fn id(self, id: usize) -> Body {
        self.number(id as u64, ID_SIZE)
    }

    pub fn int(self, value: usize) -> Body {
        self.number(value as u64, 4)
    }

    pub fn short(self, value: usize) -> Body {
        self.number(value as u64, 2)
    }

    pub fn basic_type(self, basic_type: BasicType) -> Body {
        use BasicType::*;
        let position = [Boolean, Char, Float, Double, Byte, Short, Int, Long].iter().position(|&it| it == basic_type);
        self.number(position.map_or(2, |position| 4 + position as u64), 1)
    }

    pub fn value(self, basic_type: BasicType, bits: u64) -> Body {
        self.number(bits, value_size(basic_type))
    }
}

pub fn value_size(basic_type: BasicType) -> usize {
    if basic_type == BasicType::Reference { ID_SIZE } else { 1 << basic_type.size_shift() }
}

pub struct Writer<W> {
    output: W,
    segment: Vec<u8>,
    names: HashMap<Vec<u8>, usize>,
}

impl<W: Write> Writer<W> {
    pub fn new(mut output: W) -> io::Result<Writer<W>> {
        let now = merapi_runtime::clock::current_time_millis() as u64;
        output.write_all(&Body(b"JAVA PROFILE 1.0.2\0".into()).int(ID_SIZE).number(now, 8).0)?;
        Ok(Writer { output, segment: Vec::new(), names: HashMap::default() })
    }

    fn header(&mut self, record: Record, size: usize) -> io::Result<()> {
        self.output.write_all(&Body(vec![record as u8]).int(0).int(size).0)
    }

    pub fn record(&mut self, record: Record, body: Body) -> io::Result<()> {
        self.header(record, body.0.len())?;
        self.output.write_all(&body.0)
    }

    /// The id of a name, which is written at its first use. Readers want all names before the first segment.
    pub fn name(&mut self, name: &[u8]) -> io::Result<usize> {
        if let Some(&id) = self.names.get(name) {
            return Ok(id);
        }
        let id = self.names.len() + 1;
        self.names.insert(name.into(), id);
        self.record(Record::Name, Body([&Body::default().id(id).0, name].concat())).map(|()| id)
    }

    pub fn entry(&mut self, entry: Entry, body: Body) -> io::Result<()> {
        self.entry_with(entry, body, 0, |_| Ok(()))
    }

    /// An entry that goes on with `size` bytes, which `rest` writes.
    pub fn entry_with(
        &mut self,
        entry: Entry,
        body: Body,
        size: usize,
        rest: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let size = 1 + body.0.len() + size;
        if self.segment.len() + size > SEGMENT_SIZE {
            self.end_segment()?;
        }
        let output: &mut dyn Write = match size > SEGMENT_SIZE {
            true => self.header(Record::Segment, size).map(|()| &mut self.output)?,
            false => &mut self.segment,
        };
        output.write_all(&[entry as u8])?;
        output.write_all(&body.0)?;
        rest(output)
    }

    fn end_segment(&mut self) -> io::Result<()> {
        if !self.segment.is_empty() {
            self.header(Record::Segment, self.segment.len())?;
            self.output.write_all(&self.segment)?;
            self.segment.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.end_segment()?;
        self.record(Record::End, Body::default())?;
        self.output.flush()
    }
}
