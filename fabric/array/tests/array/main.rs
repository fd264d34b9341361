//! The front end on computed sound fields. One module for each topic.

mod focus;
mod health;
mod paper;
mod room;
mod steered;
