//! The driver against the data sheet's bytes and against the model, and the model's own rules.

mod bench;
mod bytes;
mod features;
mod field_faults;
mod model;
