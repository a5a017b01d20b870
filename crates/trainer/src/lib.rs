//! Trains the models that ship in `language`. It is not part of the product.
//!
//! Everything random is seeded, so the same data on the same kind of CPU gives the same file.

mod context;
pub mod data;
mod lessons;
mod net;
mod talk;
mod tune;

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use kernel::Writer;
use language::model::SHARED_LAYERS;
use language::model::talk::Prepared;
use minilm::{Checkpoint, ENCODER, Rows, Tokens, in_batches};
use testbed::{Printed, encoder};

use data::Part;

/// Writes the weights to `target`. The published checkpoint is kept in the folder `workshop`.
pub fn train(shared: &Path, parts: &[Part], workshop: &Path, target: &Path) -> Result<()> {
    let (encoder, checkpoint) = (encoder()?, fetch(workshop)?);
    let context = context::fit(&data::ami::meetings(shared, parts)?, &encoder)?;
    let sources = lessons::Sources::read(shared, parts)?;
    let lower_layers = |texts: &[Tokens]| Rows {
        values: in_batches(texts, |texts| encoder.rows(texts, SHARED_LAYERS).values),
        lengths: texts.iter().map(|text| text.ids.len()).collect(),
    };
    let lessons = |random: &mut _| sources.epoch(&encoder, random);
    let mut writer = write(
        &tune::tune(&Checkpoint::new(&checkpoint)?, 4, lessons, lower_layers)?,
        target,
    )?;
    writer.put("context", &context)?;
    Ok(writer.write_index()?)
}

/// The same for the model of commands and slips. Its tuning part is always kept back.
pub fn train_talk(shared: &Path, workshop: &Path, target: &Path) -> Result<()> {
    let (encoder, checkpoint, sources) =
        (encoder()?, fetch(workshop)?, talk::Sources::read(shared)?);
    let lessons = |random: &mut _| sources.epoch(&encoder, random);
    let lower_layers = |texts: &[Prepared]| Prepared::rows(&encoder, texts);
    let net = tune::tune(
        &Checkpoint::new(&checkpoint)?,
        talk::EPOCHS,
        lessons,
        lower_layers,
    )?;
    Ok(write(&net, target)?.write_index()?)
}

fn fetch(workshop: &Path) -> Result<Vec<u8>> {
    fs::create_dir_all(workshop)?;
    ENCODER.download(workshop, Arc::new(Printed), &mut |_| {
        ControlFlow::Continue(())
    })?;
    Ok(fs::read(workshop.join("model.safetensors"))?)
}

fn write(net: &net::Net, target: &Path) -> Result<Writer<()>> {
    let mut writer = Writer::create(target, ())?;
    for (layer, index) in net.layers.iter().zip(SHARED_LAYERS..) {
        layer.write(&mut writer, index)?;
    }
    writer.put("head", &net.head.weights)?;
    writer.put("head.bias", &net.head.bias)?;
    Ok(writer)
}
