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
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

/// A cache line, so that no vector load straddles two.
const ALIGNMENT: usize = 64;

#[derive(Debug, thiserror::Error)]
#[error("the converted model is damaged ({0})")]
pub struct Damaged(pub String);

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

#[derive(Serialize, Deserialize)]
struct Index<S> {
    /// Whatever else the model needs to know about itself.
    spec: S,
    tensors: BTreeMap<String, Range<usize>>,
}

/// A slice of the file.
pub struct Tensor<T> {
    file: Bytes,
    bytes: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Deref for Tensor<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&(*self.file).as_ref()[self.bytes.clone()])
    }
}

pub struct Weights {
    file: Bytes,
    tensors: BTreeMap<String, Range<usize>>,
}

impl Weights {
    /// `file` is [`map`]ped, or aligned as well as if it were.
    pub fn new(file: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Damaged> {
        let tensors = index::<IgnoredAny>(file.as_ref())?.tensors;
        let file = Arc::new(file);
        Ok(Self { file, tensors })
    }

    pub fn spec<S: DeserializeOwned>(&self) -> Result<S, Damaged> {
        Ok(index((*self.file).as_ref())?.spec)
    }

    pub fn get<T: Pod>(&self, name: &str) -> Result<Tensor<T>, Damaged> {
        let is_whole = |bytes: &&Range<usize>| {
            let slice = (*self.file).as_ref().get((*bytes).clone());
            slice.is_some_and(|slice| bytemuck::try_cast_slice::<u8, T>(slice).is_ok())
        };
        let bytes = self.tensors.get(name).filter(is_whole);
        Ok(Tensor {
            file: Arc::clone(&self.file),
            bytes: bytes
                .cloned()
                .ok_or_else(|| Damaged(format!("{name} is missing")))?,
            element: PhantomData,
        })
    }
}

fn index<S: DeserializeOwned>(file: &[u8]) -> Result<Index<S>, Damaged> {
    file.split_last_chunk()
        .and_then(|(rest, length)| {
            rest.get(rest.len().checked_sub(usize::from_le_bytes(*length))?..)
        })
        .and_then(|json| serde_json::from_slice(json).ok())
        .ok_or_else(|| Damaged("its index is missing".into()))
}

#[expect(unsafe_code, reason = "mapping a file")]
pub fn map(path: &Path) -> io::Result<Mmap> {
    let file = File::open(path)?;
    // SAFETY: model files are replaced by renaming and never changed in place. If another program
    // truncates one all the same, the process faults, and nothing that was announced is lost.
    unsafe { Mmap::map(&file) }
}

pub struct Writer<S> {
    file: File,
    index: Index<S>,
    length: usize,
}

impl<S> Writer<S> {
    pub fn create(path: &Path, spec: S) -> io::Result<Self> {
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
    pub fn write_index(&mut self) -> io::Result<()>
    where
        S: Serialize,
    {
        let json = serde_json::to_vec(&self.index)?;
        self.file.write_all(&json)?;
        self.file.write_all(&json.len().to_le_bytes())?;
        self.length += json.len() + size_of::<usize>();
        Ok(())
    }
}
