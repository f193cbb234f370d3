//! Ciphertext as text.

use std::io::{self, BufRead, Read, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use strum::EnumString;

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Encoding {
    Binary,
    Base64,
    Hex,
    /// age's own form of Base64, which only [`crate::age`] writes.
    Armor,
}

const COLUMNS: usize = 64;

/// Reads Base64, in either alphabet, or hex, however it is wrapped.
pub(crate) struct Decoder<R> {
    text: R,
    hex: bool,
    digits: Vec<u8>,
    bytes: Vec<u8>,
    used: usize,
}

impl<R: BufRead> Decoder<R> {
    pub(crate) fn new(text: R, encoding: Encoding) -> Self {
        Self {
            text,
            hex: encoding == Encoding::Hex,
            digits: Vec::new(),
            bytes: Vec::new(),
            used: 0,
        }
    }

    /// Decodes what text has arrived. False at its end.
    fn refill(&mut self) -> io::Result<bool> {
        let text = self.text.fill_buf()?;
        let (len, mut kept) = (text.len(), self.digits.len());
        self.digits.resize(kept + len, 0);
        for &byte in text {
            self.digits[kept] = DIGITS[usize::from(byte)];
            kept += usize::from(self.digits[kept] != 0);
        }
        self.digits.truncate(kept);
        self.text.consume(len);
        let whole = if len == 0 { kept } else { kept - kept % 4 };
        let (digits, bytes) = (&self.digits[..whole], &mut self.bytes);
        bytes.clear();
        self.used = 0;
        let (valid, name) = if self.hex {
            bytes.resize(whole / 2, 0);
            (hex::decode_to_slice(digits, bytes).is_ok(), "hex")
        } else {
            let outcome = STANDARD_PAD_INDIFFERENT.decode_vec(digits, bytes);
            (outcome.is_ok(), "Base64")
        };
        if !valid {
            bytes.clear();
            return Err(io::Error::other(format!("it is not valid {name}")));
        }
        self.digits.drain(..whole);
        Ok(len > 0)
    }
}

/// What each byte of text stands for; 0 to skip it. Skipping zeros lets UTF-16 through.
const DIGITS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = match byte as u8 {
            b' ' | b'\t' | b'\r' | b'\n' => 0,
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        };
        byte += 1;
    }
    table
};

impl<R: BufRead> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.used == self.bytes.len() && self.refill()? {}
        Ok(&self.bytes[self.used..])
    }

    fn consume(&mut self, count: usize) {
        self.used += count;
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

/// Writes bytes as they are, or as lines of 64 columns.
pub(crate) struct Encoder<W> {
    output: W,
    encoding: Encoding,
    pending: Vec<u8>,
    text: Vec<u8>,
}

impl<W: Write> Encoder<W> {
    pub(crate) fn new(output: W, encoding: Encoding) -> Self {
        Self {
            output,
            encoding,
            pending: Vec::new(),
            text: Vec::new(),
        }
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.write_lines(self.pending.len())
    }

    fn bytes_per_line(&self) -> usize {
        match self.encoding {
            Encoding::Hex => COLUMNS / 2,
            _ => COLUMNS / 4 * 3,
        }
    }

    fn write_lines(&mut self, len: usize) -> io::Result<()> {
        let mut line = [0; COLUMNS];
        self.text.clear();
        for bytes in self.pending[..len].chunks(self.bytes_per_line()) {
            let width = match self.encoding {
                Encoding::Hex => hex::encode_to_slice(bytes, &mut line[..2 * bytes.len()])
                    .map(|()| 2 * bytes.len())
                    .ok(),
                _ => STANDARD.encode_slice(bytes, &mut line).ok(),
            };
            self.text.extend(&line[..width.expect("a line fits")]);
            self.text.push(b'\n');
        }
        self.pending.drain(..len);
        self.output.write_all(&self.text)
    }
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.encoding == Encoding::Binary {
            return self.output.write(bytes);
        }
        // A slice at a time, so that one huge message needs no huge text beside it.
        let bytes = &bytes[..bytes.len().min(crate::pipeline::PIECE)];
        self.pending.extend(bytes);
        self.write_lines(self.pending.len() - self.pending.len() % self.bytes_per_line())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
