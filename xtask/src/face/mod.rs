//! The speed of the dashboard and the pill, and the pictures of them.

mod pages;
mod pill;
mod screenshots;

pub use screenshots::screenshots;

use crate::Part;
use crate::understanding::Measure;

pub const SPEED: &[(Part, Measure)] = &[
    (Part::Pages, pages::answers),
    (Part::Graph, pages::graph),
    (Part::Pill, pill::run),
];
