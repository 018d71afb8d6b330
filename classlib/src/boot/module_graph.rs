//! Keeps the boot layer and the three built-in loaders from run to run, through the hooks that the JDK has for its own archives.

use std::cell::RefCell;
use std::sync::{LazyLock, OnceLock};

use merapi_runtime::cache::{Shelf, digest};
use merapi_runtime::jdk::KnownClass;
use merapi_runtime::snapshot::{Boundary, Snapshot};
use merapi_runtime::{
    Class, Field, Handle, InitState, ModuleImage, Obj, Result, Thread, known_classes, known_methods, vm,
};
use parking_lot::Mutex;

use crate::lang::modules;
use crate::{export, options};

known_classes! {
    ARCHIVED_LOADERS = "jdk/internal/loader/ArchivedClassLoaders";
    ARCHIVED_LAYER = "jdk/internal/module/ArchivedBootLayer";
    MODULE_LAYER = "java/lang/ModuleLayer";
}

known_methods! {
    BOOT_LAYER = MODULE_LAYER."boot" "()Ljava/lang/ModuleLayer;";
    ARCHIVE_LAYER = ARCHIVED_LAYER."archive" "(Ljava/lang/ModuleLayer;)V";
}

/// The static fields in which the JDK leaves what can be kept, and looks for it again.
static ROOTS: [(&KnownClass, &[u8]); 2] =
    [(&ARCHIVED_LOADERS, b"archivedClassLoaders"), (&ARCHIVED_LAYER, b"archivedBootLayer")];

const BOUNDARY: Boundary = Boundary {
    // The JDK fills these in again: the class path, and each loader's link to its services.
    clears: |field| matches!(field.name, b"ucp" | b"classLoaderValueMap"),
    // The initialisers of these two packages make the loaders, or ask for them.
    includes: |field| matches!(field.class().package.name, b"jdk/internal/loader" | b"jdk/internal/module"),
};

/// A graph that has been restored, and that the JDK has yet to take over. The handles are the booting thread's.
struct Restored {
    /// The values for [`ROOTS`], then the modules.
    objects: Vec<Handle>,
    modules: Vec<ModuleImage>,
    classes: Vec<&'static Class>,
}

/// Where a boot got its module graph.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GraphOrigin {
    Restored,
    /// It was built, and the next boot will not have to.
    Stored,
    /// Each boot with this command line builds it.
    Built,
}

static ORIGIN: OnceLock<GraphOrigin> = OnceLock::new();

pub fn graph_origin() -> GraphOrigin {
    ORIGIN.get().copied().unwrap_or(GraphOrigin::Built)
}

thread_local! {
    static RESTORED: RefCell<Option<Restored>> = const { RefCell::new(None) };
}

export! {
    JVM_InitializeFromArchive => fill_archived_field(&'static Class) -> ();
    JVM_DefineArchivedModules => define_modules() -> ();
}

fn keys() -> [u64; 2] {
    ["module graph", "module graph contents"].map(digest)
}

/// Whether the command line leaves the modules and the built-in loaders as they are by default.
fn is_default() -> bool {
    let shapes_them = |name: &[u8]| {
        [&b"jdk.module."[..], b"jdk.system.module.", b"jdk.boot.class.path."]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    };
    !options().properties.iter().any(|(name, _)| shapes_them(name.as_encoded_bytes()))
}

fn shelf() -> Option<&'static Shelf> {
    vm().settings.cache.filter(|_| is_default()).map(|cache| &cache.shared)
}

fn root_field(index: usize) -> Option<&'static Field> {
    ROOTS[index].0.get()?.field_named(ROOTS[index].1)
}

/// Runs `initialize`, the phase that builds the module system, from the stored graph if there is one, and else stores it.
pub(super) fn around_phase(thread: &mut Thread, initialize: impl FnOnce(&mut Thread) -> Result<()>) -> Result<()> {
    let Some(shelf) = shelf() else {
        return initialize(thread);
    };
    thread.scope(|thread| {
        let restored = restore(thread)?;
        let is_restored = restored.is_some();
        RESTORED.set(restored);
        initialize(thread)?;
        if is_restored {
            ORIGIN.get_or_init(|| GraphOrigin::Restored);
        } else {
            merapi_runtime::cache_log!("the module graph is built anew");
            // JDK 25 does this itself only while HotSpot makes an archive. The default layer always qualifies.
            let layer = BOOT_LAYER.call(thread, &[])?;
            ARCHIVE_LAYER.call(thread, &[layer])?;
            store(thread, shelf).map(|()| ORIGIN.set(GraphOrigin::Stored));
        }
        Ok(())
    })
}

/// The stored graph, until it is restored. Whichever thread comes first reads it.
static STORED: LazyLock<Mutex<Option<Stored>>> = LazyLock::new(|| Mutex::new(shelf().and_then(read)));

type Stored = (Snapshot, Vec<ModuleImage>, Vec<u8>);

fn read(shelf: &Shelf) -> Option<Stored> {
    let [outline, contents] = keys();
    let (snapshot, modules, checksum) = shelf.get::<(Snapshot, Vec<ModuleImage>, u64)>(outline)?;
    Some((snapshot, modules, shelf.get_bytes(contents).filter(|contents| digest(contents) == checksum)?))
}

pub(super) fn read_ahead() {
    LazyLock::force(&STORED);
}

fn restore(thread: &mut Thread) -> Result<Option<Restored>> {
    let Some((snapshot, modules, contents)) = thread.blocking(|| STORED.lock().take()) else { return Ok(None) };
    let Some(classes) = snapshot.load_classes(thread)? else { return Ok(None) };
    // SAFETY: the checksum ties the contents to the snapshot.
    let objects = unsafe { snapshot.restore(thread, &classes, &contents) }?;
    let is_too_late = ARCHIVED_LOADERS.get().is_some_and(|class| class.state() > InitState::Linked);
    Ok(objects.filter(|_| !is_too_late).map(|objects| Restored { objects, modules, classes }))
}

fn store(thread: &Thread, shelf: &Shelf) -> Option<()> {
    let defined = modules::named();
    let archived = (0..ROOTS.len()).map(|index| {
        let field = root_field(index)?;
        Some(field.class().mirror(thread).field(thread, field).object()?.get(thread))
    });
    let roots: Vec<Obj<'_>> =
        archived.chain(defined.iter().map(|module| module.object(thread))).collect::<Option<_>>()?;
    let refused = |class: &&Class| merapi_runtime::cache_log!("the module graph cannot be kept: it holds a {class}");
    let (snapshot, contents) = Snapshot::take(thread, &roots, &BOUNDARY).inspect_err(refused).ok()?;
    let [outline_key, contents_key] = keys();
    shelf.put(outline_key, 0, &(snapshot, ModuleImage::take(&defined)?, digest(&contents)));
    shelf.put_bytes(contents_key, 0, &contents);
    Some(())
}

/// A class that gets nothing finds its fields null, and computes them.
fn fill_archived_field(thread: &mut Thread, class: &'static Class) -> Result<()> {
    let index = ROOTS.iter().position(|(root, _)| root.name() == class.name);
    let value = index.and_then(|index| RESTORED.with_borrow(|restored| Some(restored.as_ref()?.objects[index])));
    if let Some((field, value)) = index.and_then(root_field).zip(value) {
        class.mirror(thread).set_field(thread, field, value.into());
    }
    Ok(())
}

fn define_modules(thread: &mut Thread) -> Result<()> {
    let Some(restored) = RESTORED.take() else { return Ok(()) };
    let defined = ModuleImage::define(thread, &restored.modules, &restored.objects[ROOTS.len()..]);
    thread.require_metadata(defined)?;
    restored.classes.iter().try_for_each(|class| class.initialize(thread))
}
