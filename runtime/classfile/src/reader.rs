//! A bounds-checked cursor over big-endian data.

/// Reads from the front of a slice. Every read gives `None` at the end of the data.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The bytes not read yet.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.0
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(taken)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    #[inline]
    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_be_bytes)
    }

    /// A 16-bit count and then that many entries of `entry_size` bytes.
    #[inline]
    pub fn table(&mut self, entry_size: usize) -> Option<&'a [u8]> {
        let count = self.u16()?;
        self.take(usize::from(count) * entry_size)
    }

    /// A 16-bit count and then that many constant-pool indices.
    pub fn indices(&mut self) -> Option<Indices<'a>> {
        self.table(2).map(|table| Indices(table.as_chunks().0))
    }
}

/// The rows of a table whose entries are `N` 16-bit numbers.
pub(crate) fn rows<const N: usize>(table: &[u8]) -> impl ExactSizeIterator<Item = [u16; N]> + Clone {
    let numbers = table.as_chunks::<2>().0;
    numbers.as_chunks::<N>().0.iter().map(|row| row.map(u16::from_be_bytes))
}

/// The rows of an attribute that is a count and then a table; none if it is cut short.
pub(crate) fn counted_rows<const N: usize>(attribute: &[u8]) -> impl ExactSizeIterator<Item = [u16; N]> + Clone {
    rows(Reader::new(attribute).table(2 * N).unwrap_or_default())
}

/// A list of constant-pool indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Indices<'a>(&'a [[u8; 2]]);

impl Iterator for Indices<'_> {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        self.0.split_off_first().copied().map(u16::from_be_bytes)
    }

    fn nth(&mut self, skipped: usize) -> Option<u16> {
        self.0 = self.0.get(skipped..).unwrap_or_default();
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Indices<'_> {}
