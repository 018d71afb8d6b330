//! How a body's operations line up with its bytecode. Few methods need this, so it is made on demand, by translating again.

use std::sync::OnceLock;

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::flow::{FrameKinds, FrameTypes};

use crate::body::{Body, Source, frame_types};
use crate::machine::{Place, Slot};
use crate::translate::{self, Operand, Purpose};

/// The operations of one instruction. A store that was folded into the instruction before it has no site.
#[derive(Default)]
pub struct Site {
    pub bci: u16,
    /// Where its operations begin. They may start by putting operands in their slots.
    pub start: u32,
    /// The operation that does the work, if there is one.
    pub main: u32,
    pub end: u32,
    /// Where its result goes.
    pub result: Option<Slot>,
    /// The depth of the operand stack without the instruction's operands.
    pub base: u16,
    /// The entries of the operand stack that are not in their own slots before the instruction.
    pub deferred: Vec<Deferred>,
    pub profile: Option<ProfileKind>,
}

#[derive(Clone, Copy)]
pub struct Deferred {
    pub depth: u16,
    pub operand: Operand,
    /// Whether it is in its own slot by the main operation.
    pub is_settled: bool,
}

/// The operands of a main operation that keeps a profile.
#[derive(Clone, Copy)]
pub enum ProfileKind {
    Branch,
    Switch,
    Call,
    DispatchingCall,
    TypeCheck,
}

type References = OnceLock<Box<[Slot]>>;

pub struct CodeMap {
    /// In order of bci, and so of offset.
    pub sites: Vec<Site>,
    /// By bci, the index of the site. Each switch of virtual threads asks this for every interpreted frame.
    indices: Box<[Option<u16>]>,
    /// The operations that stand on back edges, by offset, with the bci of their loop header.
    back_edges: Vec<(u32, u16)>,
    types: OnceLock<FrameTypes<'static>>,
    /// For each site, the slots that hold references: before its main operation, and during its call.
    references: OnceLock<Box<[[References; 2]]>>,
}

impl CodeMap {
    pub fn new(body: &Body) -> CodeMap {
        let translation = translate::translate(body.origin(), &body.source, Purpose::Map);
        let (types, references) = Default::default();
        let mut indices = vec![None; translation.sites.last().map_or(0, |site| usize::from(site.bci) + 1)];
        translation
            .sites
            .iter()
            .zip(0..=u16::MAX)
            .for_each(|(site, index)| indices[usize::from(site.bci)] = Some(index));
        CodeMap {
            sites: translation.sites,
            indices: indices.into(),
            back_edges: translation.back_edges,
            types,
            references,
        }
    }

    pub fn is_loop_header(&self, bci: u32) -> bool {
        self.back_edges.iter().any(|edge| u32::from(edge.1) == bci)
    }

    fn index_for(&self, bci: u32) -> usize {
        self.indices[bci as usize].expect("the instruction has a site").into()
    }

    pub fn site_for(&self, bci: u32) -> &Site {
        &self.sites[self.index_for(bci)]
    }

    /// A frame on a back edge stands before the loop header, whose operand stack is all in its slots.
    fn index_at(&self, body: &Body, place: Place) -> usize {
        match place {
            Place::Before(pc) => {
                let offset = (pc.0 - body.start.0) as u32;
                match self.back_edges.binary_search_by_key(&offset, |edge| edge.0) {
                    Ok(edge) => self.index_for(self.back_edges[edge].1.into()),
                    Err(_) => self.sites.partition_point(|site| site.end <= offset),
                }
            }
            _ => self.index_for(body.bci_at(place)),
        }
    }

    pub fn site_at(&self, body: &Body, place: Place) -> &Site {
        &self.sites[self.index_at(body, place)]
    }

    pub fn kinds_at(&self, body: &Body, bci: u32) -> FrameKinds {
        match &body.source {
            Source::Bytecode(code) => {
                self.types.get_or_init(|| frame_types(body.origin(), code)).at(bci).expect("the instruction has run")
            }
            _ => FrameKinds { locals: body.argument_kinds(), stack: body.argument_kinds() },
        }
    }

    /// As in HotSpot's interpreter, a local keeps its object alive even after its last use.
    pub fn references_at(&self, body: &Body, place: Place) -> &[Slot] {
        let (index, is_in_call) = (self.index_at(body, place), matches!(place, Place::InCall(_)));
        let cache = self.references.get_or_init(|| self.sites.iter().map(|_| Default::default()).collect());
        cache[index][usize::from(is_in_call)].get_or_init(|| {
            let site = &self.sites[index];
            let FrameKinds { locals, mut stack } = self.kinds_at(body, site.bci.into());
            site.deferred
                .iter()
                .filter(|entry| !entry.is_settled)
                .for_each(|entry| stack[usize::from(entry.depth)] = None);
            if is_in_call {
                stack.truncate(site.base.into());
            }
            let references =
                |kinds: Vec<Option<Kind>>| (0..kinds.len()).filter(move |&at| kinds[at] == Some(Kind::Reference));
            let locals = references(locals).map(|index| body.local(index));
            locals.chain(body.monitor_slot()).chain(references(stack).map(Slot::stack)).collect()
        })
    }
}
