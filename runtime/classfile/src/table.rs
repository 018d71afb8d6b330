//! The tables of a class file's index, which can move to memory that lasts as long as the class.

use std::ops::Deref;

/// Memory for tables.
pub trait Store {
    fn keep<T: Copy>(&self, values: &[T]) -> &'static [T];
}

/// Like a `Cow` of a slice, but covariant in `T`.
#[derive(Clone, Debug)]
pub enum Table<'a, T> {
    Owned(Vec<T>),
    Kept(&'a [T]),
}

impl<T: Copy> Table<'static, T> {
    pub(crate) fn move_to(&mut self, store: &impl Store) {
        *self = Table::Kept(store.keep(self));
    }
}

impl<T> Deref for Table<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Table::Owned(values) => values,
            Table::Kept(values) => values,
        }
    }
}

impl<'t, T> IntoIterator for &'t Table<'_, T> {
    type Item = &'t T;
    type IntoIter = std::slice::Iter<'t, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
