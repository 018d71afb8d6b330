//! Where the boot loader's classes come from: `--patch-module`, the run-time image and `-Xbootclasspath/a`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use foldhash::HashMap;
use merapi_archive::{Image, SearchPath};
use merapi_options::Options;
use merapi_runtime::Loader;
use merapi_runtime::classfile::descriptor;
use parking_lot::Mutex;

use super::places;

pub struct Sources {
    image: Image,
    patches: Vec<(&'static [u8], SearchPath)>,
    /// That of the command line, and then those that agents have added.
    appended: Mutex<Vec<&'static SearchPath>>,
    /// The `jrt:` address of each module that has been read.
    module_addresses: Mutex<HashMap<Vec<u8>, &'static str>>,
    /// The directory or jar of each package of the appended path.
    package_locations: Mutex<HashMap<Vec<u8>, &'static str>>,
}

impl Sources {
    pub fn open(java_home: &Path, options: &'static Options) -> io::Result<Sources> {
        let path = java_home.join("lib/modules");
        let image = Image::open(&path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        let patch = |patch: &'static OsStr| {
            let mut parts = patch.as_bytes().splitn(2, |&byte| byte == b'=');
            Some((parts.next()?, SearchPath::parse(OsStr::from_bytes(parts.next()?))))
        };
        Ok(Sources {
            image,
            patches: options.properties.numbered("jdk.module.patch").filter_map(patch).collect(),
            appended: Mutex::new(vec![Box::leak(Box::new(options.boot_class_path.iter().collect()))]),
            module_addresses: Mutex::default(),
            package_locations: Mutex::default(),
        })
    }

    pub fn append(&self, entry: &Path) {
        self.appended.lock().push(Box::leak(Box::new([entry].into_iter().collect())));
    }

    /// A class file of `module`, or of the unnamed module, and where it came from.
    pub fn find(&'static self, module: Option<&[u8]>, name: &[u8]) -> Option<(&'static [u8], &'static str)> {
        let Some(module) = module else {
            let (bytes, source) = self.appended.lock().iter().find_map(|path| search(path, name))?;
            self.package_locations.lock().entry(descriptor::package_of(name).to_vec()).or_insert(source);
            return Some((bytes, source));
        };
        let patch = self.patches.iter().find(|(patched, _)| *patched == module);
        let patched = patch.and_then(|(_, path)| search(path, name));
        patched.or_else(|| Some((self.read_from_image(module, name)?, self.module_address(module))))
    }

    fn read_from_image(&self, module: &[u8], name: &[u8]) -> Option<&'static [u8]> {
        let arena = &Loader::boot().cohort.arena;
        let in_place = places::find(&self.image, module, name)
            .and_then(|place| arena.place_bytes(place.size as usize, |bytes| self.image.read_into(place, bytes)));
        in_place.or_else(|| Some(arena.keep_all(self.image.find_class(module, name)?.into_iter())))
    }

    fn module_address(&self, module: &[u8]) -> &'static str {
        let mut addresses = self.module_addresses.lock();
        addresses.get(module).copied().unwrap_or_else(|| {
            let address = format!("jrt:/{}", String::from_utf8_lossy(module)).leak();
            addresses.entry(module.to_vec()).or_insert(address)
        })
    }

    /// The entry of the appended path that first gave a class of `package`.
    pub fn package_location(&self, package: &[u8]) -> Option<&'static str> {
        self.package_locations.lock().get(package).copied()
    }
}

fn search(path: &'static SearchPath, name: &[u8]) -> Option<(&'static [u8], &'static str)> {
    let found =
        path.find_class(name).inspect_err(|error| merapi_runtime::report!("Merapi VM warning: {error}")).ok()??;
    let source = found.source.to_str().unwrap_or_else(|| found.source.display().to_string().leak());
    Some((found.bytes.leak(), source))
}
