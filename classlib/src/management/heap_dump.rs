//! Heap dumps: the classes, the threads with their stacks, the roots and every reachable object, as HPROF.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use merapi_runtime::classfile::BasicType;
use merapi_runtime::heap::Request;
use merapi_runtime::memory::unloading::loaded_classes;
use merapi_runtime::memory::{Cohort, collection, for_each_reachable};
use merapi_runtime::{
    Class, Field, Handle, JavaFrame, Obj, Reference, Result, Storable, Thread, World, jdk, known_classes, monitor,
    string, vm,
};

use super::flags;
use super::hprof::{Body, Entry, Record, Writer, value_size};
use crate::lang::stack_trace;

known_classes! {
    IO_EXCEPTION = "java/io/IOException";
}

/// The number of the empty trace, which stands for where everything was allocated.
const NO_TRACE: usize = 1;
/// An entry has a length of 32 bits, so an array with more bytes than this is cut short.
const LARGEST_ARRAY: usize = u32::MAX as usize - 64;
/// The static field by which HotSpot's dumps show the constants of a class.
const CONSTANTS: &[u8] = b"<resolved_references>";

/// `HotSpotDiagnosticMXBean.dumpHeap`.
pub(super) fn dump_for_bean(thread: &mut Thread, path: Handle, collects_first: bool) -> Result<i32> {
    let path = string::to_string(path.get(thread));
    dump_heap(thread, path.as_ref(), collects_first)
        .map(|_| 0)
        .map_err(|error| thread.throw(&IO_EXCEPTION, reason(&error)))
}

/// `-XX:+HeapDumpOnOutOfMemoryError`, which acts on the first error only.
pub fn dump_heap_on_out_of_memory(thread: &mut Thread, message: &str) {
    static HAS_DUMPED: AtomicBool = AtomicBool::new(false);
    let settings = flags::writable();
    if !settings.dump_heap || HAS_DUMPED.swap(true, Ordering::Relaxed) {
        return;
    }
    let path = destination(settings.heap_dump_path);
    let _ = writeln!(io::stdout(), "java.lang.OutOfMemoryError: {message}\nDumping heap to {} ...", path.display());
    let _ = write!(io::stdout(), "{}", dump_and_report(thread, &path, false));
}

/// Gives a line that says how it went.
pub fn dump_and_report(thread: &mut Thread, path: &Path, collects_first: bool) -> String {
    let started = Instant::now();
    match dump_heap(thread, path, collects_first) {
        Ok(bytes) => format!("Heap dump file created [{bytes} bytes in {:.3} secs]\n", started.elapsed().as_secs_f64()),
        Err(error) => format!("Unable to create {}: {}\n", path.display(), reason(&error)),
    }
}

fn destination(asked: OsString) -> PathBuf {
    let path = PathBuf::from(merapi_options::with_process_id(&asked));
    let is_folder = path.as_os_str().is_empty() || path.is_dir();
    if is_folder { path.join(format!("java_pid{}.hprof", std::process::id())) } else { path }
}

/// The system's words, without the number that Rust adds.
fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").take(1).collect()
}

/// Writes a new file and gives its size. Only its owner can read it, since a heap holds the program's secrets.
fn dump_heap(thread: &mut Thread, path: &Path, collects_first: bool) -> io::Result<u64> {
    if collects_first {
        collection::collect(thread, Request::Full);
    }
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    thread.stop_world(|world| Dump::write(world, &file))?;
    Ok(file.metadata()?.len())
}

struct Dump<'f> {
    writer: Writer<BufWriter<&'f File>>,
    /// The serial number of each class that is dumped as one. Any other mirror is dumped as an object.
    serials: HashMap<&'static Class, usize>,
}

impl Dump<'_> {
    fn write(world: &mut World, file: &File) -> io::Result<()> {
        let mut classes = loaded_classes();
        classes.retain(|class| !class.is_primitive());
        let serials = classes.iter().copied().zip(1..).collect();
        let mut dump = Dump { writer: Writer::new(BufWriter::with_capacity(1 << 16, file))?, serials };
        dump.writer.record(Record::Trace, Body::default().int(NO_TRACE).int(0).int(0))?;
        // Describing a class writes its names, so the descriptions wait until all are known.
        let described = classes.iter().map(|class| dump.describe(world.current(), class));
        let described = described.collect::<io::Result<Vec<_>>>()?;
        dump.traces(world)?;
        described.into_iter().try_for_each(|body| dump.writer.entry(Entry::Class, body))?;
        dump.thread_roots(world)?;
        dump.other_roots(world, &classes)?;
        let mut outcome = Ok(());
        for_each_reachable(world, |_, object| {
            if outcome.is_ok() {
                outcome = dump.object(object);
            }
        });
        outcome.and_then(|()| dump.writer.finish())
    }

    /// Records that a class is loaded, and gives the body of its entry.
    fn describe(&mut self, thread: &Thread, class: &'static Class) -> io::Result<Body> {
        let (mirror, name) = (class.mirror(thread), self.writer.name(class.name)?);
        let loaded = Body::default().int(self.serials[class]).id(mirror.address()).int(NO_TRACE).id(name);
        self.writer.record(Record::LoadClass, loaded)?;

        let mut body = heading(mirror.address()).id(class.super_class.map_or(0, Class::mirror_address));
        for field in [&jdk::CLASS_LOADER_OF, &jdk::CLASS_SIGNERS, &jdk::CLASS_PROTECTION_DOMAIN] {
            body = body.id(Obj::address_of(mirror.get(field)));
        }
        let statics = statics(mirror, class);
        body = body.id(0).id(0).int(instance_size(class)).short(0).short(statics.len());
        for (name, basic_type, bits) in statics {
            body = body.id(self.writer.name(&name)?).basic_type(basic_type).value(basic_type, bits);
        }
        body = body.short(own_fields(class).count());
        own_fields(class)
            .try_fold(body, |body, field| Ok(body.id(self.writer.name(field.name)?).basic_type(field.basic_type())))
    }

    /// The trace of the thread with serial number `n` has the number `NO_TRACE + n`.
    fn traces(&mut self, world: &World) -> io::Result<()> {
        let mut ids = 1..;
        for (serial, thread) in (1..).zip(world.threads().filter(|thread| thread.object().is_some())) {
            let mut trace = Body::default().int(NO_TRACE + serial).int(serial).int(thread.all_java_frames().count());
            for (frame, id) in thread.all_java_frames().zip(&mut ids) {
                self.frame(id, frame)?;
                trace = trace.id(id);
            }
            self.writer.record(Record::Trace, trace)?;
        }
        Ok(())
    }

    fn frame(&mut self, id: usize, frame: JavaFrame) -> io::Result<()> {
        const NATIVE_LINE: i32 = -3;
        let (method, source) = (frame.method, stack_trace::source_file(frame).unwrap_or(b"Unknown Source"));
        let mut body = Body::default().id(id);
        for name in [method.name(), method.descriptor(), source] {
            body = body.id(self.writer.name(name)?);
        }
        let line =
            if method.access.is_native() { NATIVE_LINE } else { method.line_at(frame.bci).map_or(-1, i32::from) };
        let class = self.serials.get(method.class()).copied().unwrap_or(0);
        self.writer.record(Record::Frame, body.int(class).int(line as usize))
    }

    fn thread_roots(&mut self, world: &mut World) -> io::Result<()> {
        const NO_FRAME: usize = u32::MAX as usize;
        let (mut serial, root) = (0, |address| Body::default().id(address));
        for thread in world.threads_mut() {
            let (object, held) = (Obj::address_of(thread.object()), thread.held_addresses());
            if object == 0 {
                held.into_keys().try_for_each(|address| self.writer.entry(Entry::OtherRoot, root(address)))?;
                continue;
            }
            serial += 1;
            self.writer.entry(Entry::ThreadRoot, root(object).int(serial).int(NO_TRACE + serial))?;
            for (address, depth) in held {
                let entry = if depth.is_some() { Entry::FrameRoot } else { Entry::LocalRoot };
                self.writer.entry(entry, root(address).int(serial).int(depth.unwrap_or(NO_FRAME)))?;
            }
            monitor::held(thread).try_for_each(|lock| self.writer.entry(Entry::MonitorRoot, root(lock.address())))?;
        }
        Ok(())
    }

    /// What a cohort that can be unloaded holds is no root, but an array that its classes refer to.
    fn other_roots(&mut self, world: &World, classes: &[&'static Class]) -> io::Result<()> {
        for address in vm().roots.addresses(world) {
            self.writer.entry(Entry::GlobalRoot, Body::default().id(address).id(0))?;
        }
        let mirrors: HashSet<usize> = classes.iter().map(|class| class.mirror_address()).collect();
        let objects = jdk::OBJECT.get().and_then(Class::existing_array_class).map_or(0, Class::mirror_address);
        for cohort in classes.iter().map(|class| class.cohort).collect::<HashSet<_>>() {
            let held = cohort.roots.addresses(world).into_iter();
            if cohort.is_permanent() {
                for address in held {
                    let entry = if mirrors.contains(&address) { Entry::ClassRoot } else { Entry::OtherRoot };
                    self.writer.entry(entry, Body::default().id(address))?;
                }
            } else {
                let array = heading(constants_id(cohort)).int(held.len()).id(objects);
                self.writer.entry(Entry::ObjectArray, held.fold(array, Body::id))?;
            }
        }
        Ok(())
    }

    fn object(&mut self, object: Obj<'_>) -> io::Result<()> {
        let class = object.class();
        if let Some(component) = class.component() {
            return self.array(object, component.basic_type());
        }
        if jdk::CLASS.is_superclass_of(class) && self.serials.contains_key(object.mirrored()) {
            return Ok(());
        }
        let body = heading(object.address()).id(class.mirror_address()).int(instance_size(class));
        let fields = class.ancestry().flat_map(own_fields);
        self.writer.entry(
            Entry::Instance,
            fields.fold(body, |body, field| body.value(field.basic_type(), read(object, field))),
        )
    }

    fn array(&mut self, array: Obj<'_>, element: BasicType) -> io::Result<()> {
        const BATCH: usize = 4096;
        let (size, class) = (value_size(element), array.class());
        let length = array.length().min(LARGEST_ARRAY / size);
        let (entry, body) = match heading(array.address()).int(length) {
            body if class.is_reference_array() => (Entry::ObjectArray, body.id(class.mirror_address())),
            body => (Entry::PrimitiveArray, body.basic_type(element)),
        };
        self.writer.entry_with(entry, body, length * size, |output| {
            if size == 1 {
                return output.write_all(array.view_as());
            }
            // SAFETY: this is an element of the array.
            let add =
                |body: Body, index| body.value(element, unsafe { load(array.element_address(index, 1), element) });
            let mut batches = (0..length).step_by(BATCH).map(|start| start..length.min(start + BATCH));
            batches.try_for_each(|batch| output.write_all(&batch.fold(Body::default(), add).0))
        })
    }
}

fn heading(id: usize) -> Body {
    Body(Vec::with_capacity(64)).id(id).int(NO_TRACE)
}

/// The address of the cohort, which no object has.
fn constants_id(cohort: &Cohort) -> usize {
    std::ptr::from_ref(cohort) as usize
}

fn own_fields(class: &Class) -> impl Iterator<Item = &'static Field> + use<> {
    class.fields().iter().filter(|field| !field.access.is_static())
}

fn instance_size(class: &'static Class) -> usize {
    class.ancestry().flat_map(own_fields).map(|field| value_size(field.basic_type())).sum()
}

/// The static fields of a class. The format has no other place for what else it keeps alive, so that follows them.
fn statics(mirror: Obj<'_>, class: &Class) -> Vec<(Vec<u8>, BasicType, u64)> {
    let declared = class.fields().iter().filter(|field| field.access.is_static());
    let declared = declared.map(|field| (field.name.into(), field.basic_type(), read(mirror, field)));
    let constants = (!class.cohort.is_permanent()).then(|| (CONSTANTS.into(), constants_id(class.cohort) as u64));
    let of_mirror = own_fields(mirror.class()).filter(|field| field.basic_type() == BasicType::Reference);
    let of_mirror = of_mirror.map(|field| ([b"<", field.name, b">"].concat(), read(mirror, field)));
    let others = constants.into_iter().chain(of_mirror).filter(|&(_, id)| id != 0);
    declared.chain(others.map(|(name, id)| (name, BasicType::Reference, id))).take(u16::MAX.into()).collect()
}

fn read(object: Obj<'_>, field: &Field) -> u64 {
    debug_assert!(field.is_in(object));
    // SAFETY: every caller takes the field from the class of the object, or from the one that it mirrors.
    unsafe { load(object.address() + field.offset(), field.basic_type()) }
}

/// # Safety
/// `address` must be that of a field or element of this type.
unsafe fn load(address: usize, basic_type: BasicType) -> u64 {
    // SAFETY: promised by the caller.
    unsafe {
        match basic_type.size_shift() {
            _ if basic_type == BasicType::Reference => Obj::address_of(Reference::load(address)) as u64,
            0 => u8::load(address).into(),
            1 => u16::load(address).into(),
            2 => u32::load(address).into(),
            _ => u64::load(address),
        }
    }
}
