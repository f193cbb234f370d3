//! A file or pipe whose start can be looked at before it is read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::text::Decoder;
use crate::{Encoding, Error, Result};

/// Lets another thread follow a job, and stop it.
#[derive(Default)]
pub struct Watch {
    read: AtomicU64,
    stopped: AtomicBool,
}

impl Watch {
    /// How much of the file has been read, before any decoding.
    pub fn bytes_read(&self) -> u64 {
        self.read.load(Relaxed)
    }

    /// Makes every later read fail.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }
}

struct Watched(File, Arc<Watch>);

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.stopped.load(Relaxed) {
            return Err(io::Error::other("the job was stopped"));
        }
        let count = self.0.read(buffer)?;
        self.1.read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

pub struct Input {
    pub(crate) reader: Box<dyn BufRead + Send>,
}

impl Input {
    /// Opens `path`, or standard input.
    pub fn open(path: Option<&Path>, watch: Arc<Watch>) -> Result<Self> {
        let file = path.map_or_else(|| duplicate(io::stdin()), File::open);
        Ok(Self::new(Watched(file.map_err(Error::Read)?, watch)))
    }

    pub(crate) fn new(reader: impl Read + Send + 'static) -> Self {
        Self {
            reader: Box::new(BufReader::new(reader)),
        }
    }

    /// The next `len` bytes, or all that are left.
    pub fn read(&mut self, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let outcome = self.reader.by_ref().take(len).read_to_end(&mut bytes);
        outcome.map(|_| bytes).map_err(Error::reading)
    }

    /// Like `read`, but the bytes stay to be read again.
    pub fn peek(&mut self, len: u64) -> Result<Vec<u8>> {
        let bytes = self.read(len)?;
        self.reader = Box::new(Cursor::new(bytes.clone()).chain(self.take()));
        Ok(bytes)
    }

    /// From here on, the input is read as text in `encoding`.
    pub fn decode(&mut self, encoding: Encoding) {
        let text = self.take();
        self.reader = match encoding {
            Encoding::Binary => text,
            Encoding::Armor => Box::new(age::armor::ArmoredReader::new(text)),
            Encoding::Base64 | Encoding::Hex => Box::new(Decoder::new(text, encoding)),
        };
    }

    fn take(&mut self) -> Box<dyn BufRead + Send> {
        std::mem::replace(&mut self.reader, Box::new(io::empty()))
    }
}

/// A standard stream as a file, free of the standard library's buffers and locks.
#[cfg(unix)]
pub(crate) fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
pub(crate) fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}
