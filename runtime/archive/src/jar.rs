//! A jar, with its entries indexed by name. Any number of threads may read from it at once.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, RECOMMENDED_BUFFER_SIZE, ZipArchive, ZipArchiveEntryWayfinder};

/// No Java array, and so no class file, is longer.
const LONGEST_ENTRY: u64 = i32::MAX as u64;

pub(crate) struct Jar {
    archive: ZipArchive<FileReader>,
    entries: HashMap<Box<[u8]>, (ZipArchiveEntryWayfinder, CompressionMethod)>,
}

/// Fails unless the file ends as a zip archive does. It does not read the entries.
pub fn check_jar(file: File) -> io::Result<()> {
    ZipArchive::from_file(file, &mut vec![0; RECOMMENDED_BUFFER_SIZE]).map(drop).map_err(io::Error::other)
}

impl Jar {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
        let archive = ZipArchive::from_file(File::open(path)?, &mut buffer).map_err(io::Error::other)?;
        let mut entries = HashMap::new();
        let mut directory = archive.entries(&mut buffer);
        while let Some(entry) = directory.next_entry().map_err(io::Error::other)? {
            entries.insert(entry.file_path().as_bytes().into(), (entry.wayfinder(), entry.compression_method()));
        }
        Ok(Self { archive, entries })
    }

    /// The contents of the entry called `name`, checked against its size and checksum.
    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let Some(&(position, method)) = self.entries.get(name.as_bytes()) else { return Ok(None) };
        let size = position.uncompressed_size_hint();
        if size > LONGEST_ENTRY {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let entry = self.archive.get_entry(position).map_err(io::Error::other)?;
        let contents: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(entry.reader()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.reader())),
            _ => return Err(io::Error::other(format!("unsupported compression method {method}"))),
        };
        // A byte more than the stated size is enough to show that it was false.
        let mut bytes = Vec::new();
        entry.verifying_reader(contents.take(size + 1)).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }
}
