//! The life of each kind. A module has the servers of one proto file, and their tests.

mod campus;
mod ferry;
mod gym;
mod hotel;
mod life;
mod orchard;
mod quarry;
mod radio;
mod secrets;
mod server;
mod store;
mod studio;
