//! Turns Resemblyzer's package into the file that the encoder maps.
//!
//! The weights lie in a pickle inside a zip file. Neither is parsed: the package's hash is pinned,
//! so everything is at a known place.

use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use kernel::{Dense, Writer, float};

use crate::Error;
use crate::network::{BANDS, GATES, LAYERS, WIDTH};

/// Changes whenever converted files must be made again.
pub const FORMAT: u32 = 1;

/// A Python wheel.
pub struct Package {
    pub requirement: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

pub const PACKAGE: Package = Package {
    requirement: "resemblyzer==0.1.4",
    bytes: 15_747_704,
    sha256: "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f",
};

/// Where the wheel holds `pretrained.pt`, deflated, and that file's own length.
const DEFLATED: Range<usize> = 2_554..15_736_728;
const CHECKPOINT_BYTES: usize = 17_090_379;

/// Where each layer's tensors start in the checkpoint.
const INPUT_WEIGHTS: [usize; LAYERS] = [269_883, 1_482_299, 3_579_451];
const INPUT_BIAS: [usize; LAYERS] = [5_676_603, 5_684_795, 5_692_987];
const RECURRENT_WEIGHTS: [usize; LAYERS] = [433_723, 2_530_875, 4_628_027];
const RECURRENT_BIAS: [usize; LAYERS] = [5_680_699, 5_688_891, 5_697_083];
const OUTPUT_WEIGHTS: usize = 7_731;
const OUTPUT_BIAS: usize = 6_699;

/// The caller has checked that `wheel` has the hash of [`PACKAGE`].
pub fn convert(wheel: &Path, target: &Path) -> Result<(), Error> {
    let inflate = miniz_oxide::inflate::decompress_to_vec_with_limit;
    let checkpoint = fs::read(wheel)
        .map_err(Error::at(wheel))?
        .get(DEFLATED)
        .and_then(|deflated| inflate(deflated, CHECKPOINT_BYTES).ok())
        .filter(|checkpoint| checkpoint.len() == CHECKPOINT_BYTES)
        .ok_or(Error::Package)?;
    write(&checkpoint, target).map_err(Error::at(target))
}

fn write(checkpoint: &[u8], target: &Path) -> io::Result<()> {
    let floats = |start: usize, count: usize| -> Vec<f32> {
        let (values, _) = checkpoint[start..].as_chunks();
        values[..count]
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect()
    };
    let mut writer = Writer::create(target, ())?;
    writer.put("bands", &floats(INPUT_WEIGHTS[0], GATES * BANDS))?;
    for layer in 0..LAYERS {
        if layer > 0 {
            let input = Dense {
                weights: floats(INPUT_WEIGHTS[layer], GATES * WIDTH),
                bias: vec![0.0; GATES],
            };
            input.write_linear(&mut writer, &format!("input.{layer}"))?;
        }
        let mut recurrent = Dense {
            weights: floats(RECURRENT_WEIGHTS[layer], GATES * WIDTH),
            bias: floats(RECURRENT_BIAS[layer], GATES),
        };
        float::add(&mut recurrent.bias, &floats(INPUT_BIAS[layer], GATES));
        recurrent.write_linear(&mut writer, &format!("recurrent.{layer}"))?;
    }
    let output = Dense {
        weights: floats(OUTPUT_WEIGHTS, WIDTH * WIDTH),
        bias: floats(OUTPUT_BIAS, WIDTH),
    };
    output.write_linear(&mut writer, "output")?;
    writer.write_index()
}
