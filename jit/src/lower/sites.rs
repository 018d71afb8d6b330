//! Exits, and the side tables that describe the frame at each exit and call.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, SourceLoc, types};
use cranelift_codegen::isa::CallConv;
use cranelift_codegen::{Final, MachBufferFinalized};
use foldhash::HashMap;
use merapi_runtime::classfile::Kind;
use merapi_runtime::code::{
    FrameState, Guard, Helper, Location, Site, SiteKind, Span, SymbolId, Tables, VirtualObject,
};

use super::Lowering;
use super::residence::Home;
use crate::artifact::Target;
use crate::ir::{Exit, Graph, Op, StateId, Value};

/// The code that all guards with one state share.
struct SharedExit {
    block: clif::Block,
    stores: Vec<(u16, clif::Value)>,
    site: SourceLoc,
}

type StateKey = (Option<u32>, SymbolId, u16, Vec<(u32, Location)>);

#[derive(Default)]
pub struct Sites {
    /// Its sites are in the order in which they were made, and have no offsets yet.
    tables: Tables,
    states: HashMap<StateKey, u32>,
    guards: HashMap<Guard, usize>,
    exits: Vec<SharedExit>,
    /// For each guard: its own block, its index, and the exit that it goes on to.
    stubs: Vec<(clif::Block, usize, clif::Block)>,
    /// The slots that are homes. Exits use further ones for values that have none.
    homes: usize,
    scratch: usize,
}

impl Sites {
    pub fn new(homes: usize, graph: &Graph) -> Sites {
        let mut sites = Sites { homes, ..Sites::default() };
        sites.tables.scopes.calls = graph.inlined.clone();
        sites
    }

    pub fn slots(&self) -> usize {
        self.homes + self.scratch
    }

    /// A slot that is no value's home, for the length of one call.
    pub fn scratch_slot(&mut self, index: usize) -> u16 {
        self.scratch = self.scratch.max(index + 1);
        (self.homes + index) as u16
    }

    /// A site is known by the source location of its call instruction.
    pub fn finish(mut self, buffer: &MachBufferFinalized<Final>) -> Tables {
        let locations = buffer.get_srclocs_sorted();
        let sites = buffer.call_sites().filter_map(|call| {
            let location = locations.get(locations.partition_point(|range| range.end < call.ret_addr))?;
            let is_ours = location.start < call.ret_addr && (location.loc.bits() as usize) < self.tables.sites.len();
            is_ours.then(|| Site {
                return_offset: call.ret_addr,
                ..self.tables.sites[location.loc.bits() as usize].clone()
            })
        });
        self.tables.sites = sites.collect();
        self.tables.sites.sort_by_key(|site| site.return_offset);
        self.tables.scopes.changes = crate::trace::scope_changes(buffer);
        self.tables
    }
}

impl Lowering<'_> {
    /// A block that leaves by `exit`. The values that it needs are read here.
    pub(super) fn exit_block(&mut self, exit: Exit) -> clif::Block {
        let known = self.since_call.exit.filter(|known| known.0 == exit.state).map(|known| known.1);
        let shared = known.unwrap_or_else(|| self.shared_exit(exit.state));
        self.since_call.exit = Some((exit.state, shared));
        let Sites { guards, tables, .. } = &mut self.sites;
        let index = *guards.entry(exit.guard).or_insert_with(|| {
            tables.guards.push(exit.guard);
            tables.guards.len() - 1
        });
        let stub = self.cold_block();
        self.sites.stubs.push((stub, index, shared));
        stub
    }

    fn shared_exit(&mut self, state: StateId) -> clif::Block {
        let graph = self.graph;
        let (mut slots, mut stores): (Vec<(Value, u16)>, Vec<_>) = Default::default();
        for value in graph.state_values(Some(state)).filter(|&value| !graph[value].op.is_constant()) {
            match self.residence.homes[value.index()] {
                _ if slots.iter().any(|entry| entry.0 == value) => {}
                Home::Slot(slot) => slots.push((value, slot)),
                _ => {
                    let slot = (self.sites.homes + stores.len()) as u16;
                    stores.push((slot, self.get(value)));
                    slots.push((value, slot));
                }
            }
        }
        self.sites.scratch = self.sites.scratch.max(stores.len());
        let (site, block) = (self.site(SiteKind::Exit, state, &slots), self.cold_block());
        self.builder.append_block_param(block, types::I32);
        self.sites.exits.push(SharedExit { block, stores, site });
        block
    }

    pub(super) fn emit_exits(&mut self) {
        for (stub, index, shared) in std::mem::take(&mut self.sites.stubs) {
            self.builder.switch_to_block(stub);
            let index = self.ins().iconst(types::I32, index as i64);
            self.ins().jump(shared, &[BlockArg::Value(index)]);
        }
        for SharedExit { block, stores, site } in std::mem::take(&mut self.sites.exits) {
            self.builder.switch_to_block(block);
            stores.into_iter().for_each(|(slot, value)| self.store_slot(slot, value));
            let (index, entry) = (self.builder.block_params(block)[0], self.address_of(Target::Helper(Helper::Exit)));
            self.call_address(CallConv::Winch, entry, &[index], None, Some(site));
            self.unreachable();
        }
    }

    /// Describes the frame at a place where each value in `slots` is in that slot.
    pub(super) fn site(&mut self, kind: SiteKind, state: StateId, slots: &[(Value, u16)]) -> SourceLoc {
        let graph = self.graph;
        let references = slots.iter().filter(|entry| graph.kind(entry.0) == Kind::Reference).map(|entry| entry.1);
        let references = Span::append(&mut self.sites.tables.references, references);
        let objects: Vec<VirtualObject> = (graph[state].virtual_objects.iter())
            .map(|object| {
                let Op::Virtual(id) = graph[object.identity].op else { panic!("a virtual object has an identity") };
                let fields = self.locations(&object.fields, slots);
                VirtualObject {
                    id,
                    class: object.class,
                    length: object.length,
                    fields: Span::append(&mut self.sites.tables.values, fields),
                }
            })
            .collect();
        let virtual_objects = Span::append(&mut self.sites.tables.virtual_objects, objects);
        let state = self.frame_state(state, slots);
        self.sites.tables.sites.push(Site { return_offset: 0, kind, state, references, virtual_objects });
        SourceLoc::new(self.sites.tables.sites.len() as u32 - 1)
    }

    fn frame_state(&mut self, state: StateId, slots: &[(Value, u16)]) -> u32 {
        let state = &self.graph[state];
        let caller = state.caller.map(|caller| self.frame_state(caller, slots));
        let key = (caller, state.method, state.bci, self.locations(&state.values, slots));
        let Sites { states, tables, .. } = &mut self.sites;
        *states.entry(key).or_insert_with_key(|(_, _, _, values)| {
            let values = Span::append(&mut tables.values, values.iter().copied());
            tables.states.push(FrameState { caller, method: state.method, bci: state.bci, values });
            tables.states.len() as u32 - 1
        })
    }

    fn locations(&mut self, values: &[(u32, Value)], slots: &[(Value, u16)]) -> Vec<(u32, Location)> {
        let (graph, constants) = (self.graph, &mut self.sites.tables.large_constants);
        let mut location = |value: Value| match graph[value].op {
            Op::Constant(bits) => u32::try_from(bits).map(Location::Small).unwrap_or_else(|_| {
                constants.push(bits);
                Location::Large(constants.len() as u32 - 1)
            }),
            Op::Object(symbol) | Op::Mirror(symbol) => Location::Object(symbol),
            Op::Virtual(id) => Location::Virtual(id),
            _ => {
                let slot = slots.iter().find(|entry| entry.0 == value).expect("every value of a state has a slot").1;
                match graph.kind(value) {
                    Kind::Int | Kind::Float => Location::Narrow(slot),
                    Kind::Long | Kind::Double => Location::Wide(slot),
                    Kind::Reference => Location::Reference(slot),
                }
            }
        };
        values.iter().map(|&(position, value)| (position, location(value))).collect()
    }
}
