//! Trains the model that ships in `language`. It is not part of the product.
//!
//! Everything random is seeded, so the same data on the same kind of CPU gives the same file.

mod context;
pub mod data;
mod lessons;
mod net;
mod tune;

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use kernel::Writer;
use language::model::SHARED_LAYERS;
use minilm::{Checkpoint, ENCODER};
use testbed::{Printed, encoder};

use data::Part;

/// Writes the weights to `target`. The published checkpoint is kept in the folder `workshop`.
pub fn train(shared: &Path, parts: &[Part], workshop: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(workshop)?;
    ENCODER.download(workshop, Arc::new(Printed), &mut |_| {
        ControlFlow::Continue(())
    })?;
    let (encoder, checkpoint) = (
        encoder()?,
        kernel::map(&workshop.join("model.safetensors"))?,
    );
    let context = context::fit(&data::ami::meetings(shared, parts)?, &encoder)?;
    let net = tune::tune(
        &lessons::Sources::read(shared, parts)?,
        &encoder,
        &Checkpoint::new(&checkpoint)?,
    )?;

    let mut writer = Writer::create(target, ())?;
    for (layer, index) in net.layers.iter().zip(SHARED_LAYERS..) {
        layer.write(&mut writer, index)?;
    }
    writer.put("head", &net.head.weights)?;
    writer.put("head.bias", &net.head.bias)?;
    writer.put("context", &context)?;
    Ok(writer.write_index()?)
}
