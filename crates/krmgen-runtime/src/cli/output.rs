//! Standard output.

use std::io::{self, Write};

use super::error::Error;

/// Colours are dropped unless the output is a terminal. A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), Error> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}
