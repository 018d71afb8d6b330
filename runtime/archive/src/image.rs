//! The JDK's `lib/modules`: resources named `/module/path`, behind a perfect hash table.
//!
//! The index is mapped. A class is read, since a mapping would make the 64 KB around each one resident too.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use memmap2::Mmap;
use merapi_classfile::Reader;

use crate::decompress::decompress;

const MAGIC: u32 = 0xCAFE_DADA;
const VERSION: u32 = 0x0001_0000;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

/// An open image. Its tables are in the byte order of the machine that it is for.
#[derive(Clone, Copy)]
pub struct Image {
    /// For each hash bucket: 0 if empty, a seed to hash again with, or the complement of an index into `offsets`.
    redirects: &'static [[u8; 4]],
    /// Where each resource's entry is in `locations`.
    offsets: &'static [[u8; 4]],
    locations: &'static [u8],
    strings: &'static [u8],
    contents: &'static [u8],
    file: &'static File,
    /// Where `contents` begins in the file.
    start: usize,
}

/// A resource's entry. The parts of its name are offsets of strings.
struct Location {
    module: usize,
    parent: usize,
    base: usize,
    extension: usize,
    offset: usize,
    /// 0 unless the resource is compressed.
    compressed_size: usize,
    size: usize,
}

/// Where an uncompressed resource lies in the image's file.
#[derive(Clone, Copy)]
pub struct Place {
    pub offset: u32,
    pub size: u32,
}

fn hash(seed: u32, name: &[u8]) -> usize {
    (name.iter().fold(seed, |hash, &byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte)) & 0x7fff_ffff) as usize
}

impl Image {
    /// Maps the image at `path` for the rest of the process.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let file = File::open(path)?;
        // SAFETY: the file belongs to the installed JDK, which like a shared library is replaced but never edited.
        let mapping = unsafe { Mmap::map(&file)? };
        Self::index(Box::leak(Box::new(file)), Box::leak(Box::new(mapping)))
            .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "not a Java run-time image of version 1.0"))
    }

    fn index(file: &'static File, bytes: &'static [u8]) -> Option<Self> {
        let mut reader = Reader::new(bytes);
        let header: [[u8; 4]; 7] = reader.take(28)?.as_chunks().0.try_into().ok()?;
        let [MAGIC, VERSION, _flags, _resources, buckets @ (1..), locations, strings] = header.map(u32::from_ne_bytes)
        else {
            return None;
        };
        Some(Self {
            redirects: reader.take(4 * buckets as usize)?.as_chunks().0,
            offsets: reader.take(4 * buckets as usize)?.as_chunks().0,
            locations: reader.take(locations as usize)?,
            strings: reader.take(strings as usize)?,
            contents: reader.rest(),
            file,
            start: bytes.len() - reader.rest().len(),
        })
    }

    /// The class file of the class with the internal name `name`.
    pub fn find_class(&self, module: &[u8], name: &[u8]) -> Option<Vec<u8>> {
        self.find_resource(module, &[name, b".class"].concat())
    }

    /// The resource at `path` in `module`; `None` if it is absent or damaged.
    pub fn find_resource(&self, module: &[u8], path: &[u8]) -> Option<Vec<u8>> {
        self.read(&self.locate(&[b"/", module, b"/", path].concat())?)
    }

    /// `None` if the class is absent or compressed.
    pub fn place_of_class(&self, module: &[u8], name: &[u8]) -> Option<Place> {
        self.place(&self.locate(&[b"/", module, b"/", name, b".class"].concat())?)
    }

    /// Fills `bytes`, which has the size of the place.
    pub fn read_into(&self, place: Place, bytes: &mut [u8]) -> Option<()> {
        self.file.read_exact_at(bytes, place.offset.into()).ok()
    }

    fn place(&self, location: &Location) -> Option<Place> {
        let size = self.stored(location).filter(|_| location.compressed_size == 0)?.len();
        Some(Place { offset: (self.start + location.offset).try_into().ok()?, size: size.try_into().ok()? })
    }

    /// The modules that have files directly in `package`, which is an internal name such as `java/lang`.
    pub fn modules_of(&self, package: &[u8]) -> impl Iterator<Item = &'static [u8]> {
        let dotted: Vec<u8> = package.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        // These tables are added to the image after the compression.
        let table = self.locate(&[b"/packages/", &dotted[..]].concat()).and_then(|location| self.stored(&location));
        table.unwrap_or_default().as_chunks::<4>().0.as_chunks().0.iter().filter_map(|&[is_empty, module]| {
            self.string(u32::from_ne_bytes(module) as usize).filter(|_| is_empty == [0; 4])
        })
    }

    /// The module and internal name of every class, in no particular order.
    pub fn classes(&self) -> impl Iterator<Item = (&'static [u8], Vec<u8>)> {
        (0..self.offsets.len()).filter_map(|index| {
            let location = self.location(index)?;
            let module = self.string(location.module).filter(|module| !matches!(*module, b"modules" | b"packages"))?;
            let name = self.name_parts(&location)?[3..].concat();
            Some((module, name.strip_suffix(b".class")?.to_vec()))
        })
    }

    pub(crate) fn string(&self, offset: usize) -> Option<&'static [u8]> {
        self.strings.get(offset..)?.split(|&byte| byte == 0).next()
    }

    fn locate(&self, name: &[u8]) -> Option<Location> {
        let buckets = self.redirects.len();
        let location =
            self.location(match i32::from_ne_bytes(self.redirects[hash(HASH_MULTIPLIER, name) % buckets]) {
                0 => return None,
                seed @ 1.. => hash(seed as u32, name) % buckets,
                complement => !complement as usize,
            })?;
        let unmatched = self.name_parts(&location)?.iter().try_fold(name, |rest, part| rest.strip_prefix(*part))?;
        unmatched.is_empty().then_some(location)
    }

    fn name_parts(&self, location: &Location) -> Option<[&'static [u8]; 8]> {
        let unless_empty = |part: &[u8], separator: &'static [u8]| if part.is_empty() { &[] } else { separator };
        let (module, parent) = (self.string(location.module)?, self.string(location.parent)?);
        let (base, extension) = (self.string(location.base)?, self.string(location.extension)?);
        let slash = unless_empty(module, b"/");
        Some([slash, module, slash, parent, unless_empty(parent, b"/"), base, unless_empty(extension, b"."), extension])
    }

    /// An entry is a list of big-endian numbers, each after a byte with its field's number and its length.
    fn location(&self, index: usize) -> Option<Location> {
        let mut reader = Reader::new(self.locations.get(u32::from_ne_bytes(*self.offsets.get(index)?) as usize..)?);
        let mut fields = [0; 8];
        while let header @ 8.. = usize::from(reader.u8()?) {
            let bytes = reader.take(header % 8 + 1)?;
            *fields.get_mut(header / 8)? = bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = fields;
        Some(Location { module, parent, base, extension, offset, compressed_size, size })
    }

    fn stored(&self, location: &Location) -> Option<&'static [u8]> {
        let size = if location.compressed_size == 0 { location.size } else { location.compressed_size };
        self.contents.get(location.offset..)?.get(..size)
    }

    fn read(&self, location: &Location) -> Option<Vec<u8>> {
        let stored = self.stored(location)?;
        if location.compressed_size != 0 {
            return decompress(self, stored);
        }
        let mut bytes = vec![0; stored.len()];
        self.read_into(self.place(location)?, &mut bytes).map(|()| bytes)
    }
}
