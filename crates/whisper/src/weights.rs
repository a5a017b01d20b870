//! The converted model file: aligned tensors, then a JSON index, then the index's length.
//!
//! The file is mapped and never copied, so loading is instant and every process shares one copy.
//! The index comes last so that a truncated file cannot pass for a whole one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::Mmap;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::spec::Spec;

/// A cache line, so that no vector load straddles two.
const ALIGNMENT: usize = 64;

#[derive(Serialize, Deserialize)]
struct Index {
    spec: Spec,
    tensors: BTreeMap<String, Range<usize>>,
}

/// A slice of the mapped file.
pub struct Tensor<T> {
    map: Arc<Mmap>,
    bytes: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Deref for Tensor<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[self.bytes.clone()])
    }
}

pub struct Weights {
    map: Arc<Mmap>,
    index: Index,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let map = map(path)?;
        let index = map
            .split_last_chunk()
            .and_then(|(rest, length)| {
                rest.get(rest.len().checked_sub(usize::from_le_bytes(*length))?..)
            })
            .and_then(|json| serde_json::from_slice(json).ok())
            .ok_or_else(|| Error::Damaged("its index is missing".into()))?;
        Ok(Self {
            map: Arc::new(map),
            index,
        })
    }

    pub fn spec(&self) -> &Spec {
        &self.index.spec
    }

    pub fn get<T: Pod>(&self, name: &str) -> Result<Tensor<T>, Error> {
        let is_whole = |bytes: &&Range<usize>| {
            let slice = self.map.get((*bytes).clone());
            slice.is_some_and(|slice| bytemuck::try_cast_slice::<u8, T>(slice).is_ok())
        };
        let bytes = self.index.tensors.get(name).filter(is_whole);
        Ok(Tensor {
            map: Arc::clone(&self.map),
            bytes: bytes
                .cloned()
                .ok_or_else(|| Error::Damaged(format!("{name} is missing")))?,
            element: PhantomData,
        })
    }
}

#[expect(unsafe_code, reason = "mapping a file")]
pub fn map(path: &Path) -> Result<Mmap, Error> {
    let file = File::open(path).map_err(Error::at(path))?;
    // SAFETY: model files are replaced by renaming and never changed in place. If another program
    // truncates one all the same, the process that faults is a supervised worker.
    unsafe { Mmap::map(&file) }.map_err(Error::at(path))
}

pub struct Writer {
    file: File,
    index: Index,
    length: usize,
}

impl Writer {
    pub fn create(path: &Path, spec: Spec) -> io::Result<Self> {
        let tensors = BTreeMap::new();
        Ok(Self {
            file: File::create(path)?,
            index: Index { spec, tensors },
            length: 0,
        })
    }

    pub fn put<T: Pod>(&mut self, name: &str, values: &[T]) -> io::Result<()> {
        let start = self.length.next_multiple_of(ALIGNMENT);
        self.file.seek(SeekFrom::Start(start as u64))?;
        self.file.write_all(bytemuck::cast_slice(values))?;
        self.length = start + size_of_val(values);
        self.index.tensors.insert(name.into(), start..self.length);
        Ok(())
    }

    /// Makes the file readable. More tensors may follow, with another call after them.
    pub fn write_index(&mut self) -> io::Result<()> {
        let json = serde_json::to_vec(&self.index)?;
        self.file.write_all(&json)?;
        self.file.write_all(&json.len().to_le_bytes())?;
        self.length += json.len() + size_of::<usize>();
        Ok(())
    }
}
