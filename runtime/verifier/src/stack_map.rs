//! Reads a `StackMapTable`, in which each frame is a change to the one before (JVMS 4.7.4).

use merapi_classfile::Reader;
use merapi_classfile::bytecode::{Instruction, decode};

use crate::error::{Verified, malformed, require};
use crate::frame::Frame;
use crate::method::MethodVerifier;
use crate::structure::Starts;
use crate::types::Type;
use crate::{Environment, VerifyError};

/// The frames with their positions, ascending.
pub(crate) struct StackMap(pub Vec<(u32, Frame)>);

impl StackMap {
    pub fn at(&self, bci: u32) -> Option<&Frame> {
        self.0.binary_search_by_key(&bci, |entry| entry.0).ok().map(|index| &self.0[index].1)
    }
}

#[cold]
fn format_error<E>(problem: &str) -> VerifyError<E> {
    malformed(format_args!("StackMapTable format error: {problem}"))
}

fn complete<T, E>(read: Option<T>) -> Result<T, VerifyError<E>> {
    read.ok_or_else(|| format_error("access beyond the end of attribute"))
}

struct MapReader<'r, 'v, 'a, E: Environment> {
    verifier: &'r mut MethodVerifier<'v, 'a, E>,
    starts: &'r Starts,
    reader: Reader<'v>,
    frame: Frame,
    /// The lowest local of `frame` that is an unconstructed `this`.
    this_slot: Option<usize>,
}

impl<E: Environment> MethodVerifier<'_, '_, E> {
    /// Must be called while the frame is the one on entry.
    pub fn read_stack_map(&mut self, starts: &Starts) -> Verified<E, StackMap> {
        let attribute = self.code.attributes.find(self.pool, b"StackMapTable").filter(|body| !body.is_empty());
        let Some(mut reader) = attribute.map(Reader::new) else { return Ok(StackMap(Vec::new())) };
        let count = complete(reader.u16())?;
        let (frame, this_slot) = (self.frame.clone(), self.frame.this_uninitialized.then_some(0));
        let mut map = MapReader { verifier: self, starts, reader, frame, this_slot };
        let mut frames: Vec<(u32, Frame)> = Vec::with_capacity(count.into());
        for _ in 0..count {
            let bci = frames.last().map_or(0, |previous| previous.0 + 1) + u32::from(map.next_frame()?);
            require(starts.is_instruction(bci), "StackMapTable error: bad offset")?;
            frames.push((bci, map.frame.clone()));
        }
        if map.reader.rest().is_empty() { Ok(StackMap(frames)) } else { Err(format_error("wrong attribute size")) }
    }
}

impl<E: Environment> MapReader<'_, '_, '_, E> {
    /// Advances `frame`, and gives its `offset_delta`.
    fn next_frame(&mut self) -> Verified<E, u16> {
        let sort = complete(self.reader.u8())?;
        let delta = if sort < 128 { u16::from(sort % 64) } else { complete(self.reader.u16())? };
        let operands = match sort {
            ..64 | 251 => 0,
            64..128 | 247 => 1,
            128..247 => return Err(format_error("reserved frame type")),
            248..=250 => (sort..251).try_for_each(|_| self.chop()).map(|()| 0)?,
            252..=254 => self.append(u16::from(sort - 251)).map(|()| 0)?,
            255 => {
                self.frame.locals.clear();
                self.this_slot = None;
                let locals = complete(self.reader.u16())?;
                self.append(locals)?;
                complete(self.reader.u16())?
            }
        };
        self.frame.this_uninitialized = self.this_slot.is_some();
        self.frame.stack.clear();
        for _ in 0..operands {
            let operand = self.next_type()?;
            self.frame.this_uninitialized |= operand == Type::UninitializedThis;
            self.frame.push(operand);
        }
        let code = &self.verifier.code;
        if self.frame.locals.len() > code.max_locals.into() || self.frame.stack.len() > code.max_stack.into() {
            return Err(format_error("bad type array size"));
        }
        Ok(delta)
    }

    fn append(&mut self, count: u16) -> Verified<E> {
        for _ in 0..count {
            let local = self.next_type()?;
            if local == Type::UninitializedThis {
                self.this_slot.get_or_insert(self.frame.locals.len());
            }
            self.frame.append_local(local);
        }
        Ok(())
    }

    fn chop(&mut self) -> Verified<E> {
        let locals = &mut self.frame.locals;
        locals.pop().ok_or_else(|| format_error("bad chop"))?;
        if locals.get(locals.len().wrapping_sub(1)).is_wide() {
            locals.pop();
        }
        self.this_slot.take_if(|slot| *slot >= locals.len());
        Ok(())
    }

    fn next_type(&mut self) -> Verified<E, Type> {
        const SIMPLE: [Type; 7] =
            [Type::Top, Type::Int, Type::Float, Type::Double, Type::Long, Type::Null, Type::UninitializedThis];
        match complete(self.reader.u8())? {
            7 => {
                let index = complete(self.reader.u16())?;
                self.verifier.pool.class_name(index).ok_or_else(|| format_error("bad class index"))?;
                Ok(self.verifier.types.of_constant(index))
            }
            8 => {
                let bci = complete(self.reader.u16())?;
                match decode(self.verifier.code.bytecode, bci.into()) {
                    Some((Instruction::New(_), _)) if self.starts.is_instruction(bci.into()) => {
                        Ok(Type::Uninitialized(bci))
                    }
                    _ => Err(format_error("bad offset for Uninitialized")),
                }
            }
            tag => SIMPLE.get(usize::from(tag)).copied().ok_or_else(|| format_error("bad verification type")),
        }
    }
}
