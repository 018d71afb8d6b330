//! What a run takes from earlier ones and leaves for later ones. `docs/cache.md` has the design.

mod code;
pub mod command;
mod heat;
mod image;
mod plan;
mod preload;
mod profiles;

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use merapi_options::{Action, Jdk, Main, Options};
use merapi_runtime::cache::{Cache, Folder, Log, Shelf, digest};
use merapi_runtime::heap::Encoding;
use merapi_runtime::{ClassKey, Loader, Method};

pub use self::code::StoredCode;
pub use self::heat::Heat;
pub use self::preload::Preload;
pub use self::profiles::Profiles;

const MAX_LABEL: usize = 100;

/// A method as other runs know it: by its class, a hash of the class file, and its place in that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MethodKey(ClassKey, u64, u16);

impl MethodKey {
    fn of(method: &Method) -> MethodKey {
        MethodKey(method.class().key(), method.class().code_fingerprint(), method.index)
    }

    /// The key on the shelf for one kind of thing about the method.
    fn entry(self, kind: &str) -> u64 {
        digest((kind, self))
    }
}

/// Looks one kind of thing about a method up. A class that a program has defined more often than before starts from what is
/// known of its first twin, and a class of the boot loader from what other programs have found.
fn find<T>(cache: &Cache, method: &Method, kind: &str, look_up: impl Fn(&Shelf, u64) -> Option<T>) -> Option<T> {
    let key = MethodKey::of(method);
    let (entry, first) = (key.entry(kind), MethodKey(key.0.first_twin(), key.1, key.2));
    look_up(&cache.program, entry)
        .or_else(|| (first != key).then(|| look_up(&cache.program, first.entry(kind)))?)
        .or_else(|| method.class().loader.is_boot().then(|| look_up(&cache.shared, entry))?)
}

/// The loaded methods that the cache may hear about. It knows a class only as it was defined.
fn for_each_method(mut action: impl FnMut(&'static Method)) {
    Loader::for_each(|loader| {
        let classes = loader.defined_classes().into_iter().filter(|class| !class.is_redefined());
        classes.flat_map(|class| class.methods).for_each(&mut action);
    });
}

/// `None` if the options or the folder rule the cache out. The heap must have been made.
pub fn open(options: &Options, jdk: &Jdk, log: Log) -> Option<&'static Cache> {
    (options.uses_cache && !options.deterministic && options.bytecode_budget.is_none()).then_some(())?;
    let opened = Folder::of_user().and_then(|folder| {
        let context = context(options, jdk)?;
        let [shared, program] =
            ["jdk".into(), label(&options.action)].map(|label| Shelf::open(&folder, &label, context, log));
        Ok(Cache { shared, program })
    });
    opened
        .inspect_err(|error| log(format_args!("the cache is not used: {error}")))
        .ok()
        .map(|cache| &*Box::leak(Box::new(cache)))
}

/// A hash of all that stored values depend on besides the classes.
fn context(options: &Options, jdk: &Jdk) -> io::Result<u64> {
    // The first page of the executable holds its build id. Unlike a file's time, that survives copying.
    let mut build = [0; 4096];
    File::open("/proc/self/exe")?.read_exact(&mut build)?;
    let image = jdk.home.join("lib/modules").metadata()?;
    let settings = (options.compiler.mode as u8, options.compiler.stress_deoptimization.is_some());
    let checks = (options.enable_preview, Encoding::current().shift);
    Ok(digest((
        build,
        (&jdk.home, &jdk.version, image.len(), image.mtime()),
        merapi_jit::processor_features(),
        settings,
        checks,
    )))
}

/// The program's name, without a jar's folder or version, so that a rebuilt or moved program finds what it has learnt.
fn label(action: &Action) -> String {
    let name = match action {
        Action::Run(Main::Class(name) | Main::Module(name)) => name.to_string_lossy(),
        Action::Run(Main::Jar(path)) => {
            let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            let is_version = |&(at, _): &(usize, &str)| stem[at + 1..].starts_with(|next: char| next.is_ascii_digit());
            let end = stem.match_indices('-').find(is_version).map_or(stem.len(), |(at, _)| at);
            format!("{}.jar", &stem[..end]).into()
        }
        Action::Run(Main::Source(_)) => "source launcher".into(),
        _ => "no program".into(),
    };
    let name: String = name.chars().rev().take(MAX_LABEL).collect();
    let fit = |letter: char| if letter.is_ascii_alphanumeric() || ".-".contains(letter) { letter } else { '_' };
    "run-".chars().chain(name.chars().rev().map(fit)).collect()
}
