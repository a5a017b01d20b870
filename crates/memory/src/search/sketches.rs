//! A few bytes for each utterance, kept in memory: enough to filter it and to guess its meaning.
//!
//! The sign of each value of a vector is one bit, so a million utterances are scanned in a few
//! milliseconds. Whatever that picks out is checked again against the database.

use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::{Pod, Zeroable};
use minilm::{Vector, WIDTH};
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use rusqlite::params;

use crate::{Batch, Reader, Result};

/// Utterances to a row of `sketches`, which then fills a page. The schema's triggers know it too.
pub const BLOCK: i64 = 64;

pub type Code = [u64; WIDTH / 64];

/// All zero where there is no utterance.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    code: Code,
    /// See [`clock`].
    pub time: u32,
    /// See [`tag`].
    pub project: u16,
    pub speaker: u16,
}

impl Slot {
    /// How many bits differ.
    #[inline(always)]
    pub fn distance(&self, other: &Code) -> i32 {
        let bits = |word: usize| (self.code[word] ^ other[word]).count_ones();
        (0..other.len()).map(bits).sum::<u32>().cast_signed()
    }
}

/// Unix seconds, as far as they fit, and never zero.
pub fn clock(seconds: i64) -> u32 {
    seconds.clamp(1, u32::MAX.into()) as u32
}

/// A short hash of a name, the same in any case and in every build.
pub fn tag(name: Option<&str>) -> u16 {
    let mix = |hash: u16, byte: u8| hash.wrapping_mul(257) ^ u16::from(byte.to_ascii_lowercase());
    name.unwrap_or_default().bytes().fold(0, mix)
}

pub fn code(vector: &Vector) -> Code {
    signs(&vector.to_bytes())
}

fn signs(bytes: &[u8]) -> Code {
    let mut code = Code::default();
    for (word, bytes) in code.iter_mut().zip(bytes.chunks(64)) {
        *word = bytes
            .iter()
            .fold(0, |bits, byte| bits << 1 | u64::from(byte >> 7));
    }
    code
}

#[derive(Default)]
pub struct Loaded {
    /// By utterance id.
    pub slots: Vec<Slot>,
    version: i64,
}

/// Shared by all searches, and brought up to date by each.
#[derive(Default)]
pub struct Sketches {
    loaded: RwLock<Loaded>,
    was_used: AtomicBool,
}

impl Sketches {
    /// Gives the memory back, unless there has been a search since the last call.
    pub fn unload_if_unused(&self) {
        if !self.was_used.swap(false, Ordering::Relaxed) {
            *self.loaded.write() = Loaded::default();
        }
    }

    pub(super) fn load(&self, reader: &Reader) -> Result<RwLockReadGuard<'_, Loaded>> {
        self.was_used.store(true, Ordering::Relaxed);
        let latest: i64 = reader.value("SELECT coalesce(max(version), 0) FROM sketches", [])?;
        if let Some(loaded) = Some(self.loaded.read()).filter(|loaded| loaded.version >= latest) {
            return Ok(loaded);
        }
        let mut loaded = self.loaded.write();
        let Loaded { slots, version } = &mut *loaded;
        let blocks: i64 = reader.value("SELECT max(block) + 1 FROM sketches", [])?;
        slots.resize(slots.len().max((blocks * BLOCK) as usize), Slot::zeroed());
        reader.rows(
            "SELECT block, slots FROM sketches WHERE version > ?",
            [*version],
            |row| {
                let block =
                    &mut slots[(row.get::<_, i64>(0)? * BLOCK) as usize..][..BLOCK as usize];
                let (stored, block) = (
                    row.get_ref(1)?.as_blob()?,
                    bytemuck::cast_slice_mut::<_, u8>(block),
                );
                block.fill(0);
                block
                    .iter_mut()
                    .zip(stored)
                    .for_each(|(byte, stored)| *byte = *stored);
                Ok(())
            },
        )?;
        *version = latest.max(*version);
        Ok(RwLockWriteGuard::downgrade(loaded))
    }
}

impl Batch<'_> {
    pub(crate) fn redraw_stale_sketches(&self) -> Result<()> {
        let sql = "SELECT id, time, project, speaker, vector FROM utterances LEFT JOIN meanings ON utterance = id
            WHERE id >= ?1 * 64 AND id < (?1 + 1) * 64";
        for block in self.take_stale::<i64>("sketch")? {
            let mut slots = Vec::new();
            self.rows(sql, [block], |row| {
                slots.resize((row.get::<_, i64>(0)? % BLOCK) as usize, Slot::zeroed());
                slots.push(Slot {
                    time: clock(row.get(1)?),
                    project: tag(row.get_ref(2)?.as_str_or_null()?),
                    speaker: tag(row.get_ref(3)?.as_str_or_null()?),
                    code: signs(row.get_ref(4)?.as_blob_or_null()?.unwrap_or_default()),
                });
                Ok(())
            })?;
            let sql = "INSERT OR REPLACE INTO sketches SELECT ?, coalesce(max(version), 0) + 1, ? FROM sketches";
            self.run(sql, params![block, bytemuck::cast_slice::<_, u8>(&slots)])?;
        }
        Ok(())
    }
}
