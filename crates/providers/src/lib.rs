//! One interface to many implementations of the same ciphers.
//!
//! A [`Provider`] makes [`Context`]s, which do no more than the library beneath them. A [`Session`]
//! adds what all of them need: checks, padding, calls of any size, and numbered messages.

mod analysis;
mod error;
mod libraries;
mod native;
mod null;
mod provider;
mod rustcrypto;
mod session;
mod spec;

pub use analysis::{KeySearch, encrypt_reduced, full_rounds};
pub use error::{Error, Result};
pub use provider::{About, Context, Provider, ciphers};
pub use session::Session;
pub use spec::{Cipher, Direction, Mode, Padding, Spec, TAG_LEN};

/// Opens a provider by `name` or `name:variant`, for a worker that is starting up.
///
/// A C library takes its settings from the environment, so this may change it: call it before the
/// process has other threads.
pub fn open(provider: &str) -> Result<Box<dyn Provider>> {
    let (name, variant) = split_variant(provider);
    match (name, variant) {
        ("openssl", _) => libraries::openssl::open(variant),
        ("gcrypt", _) => libraries::gcrypt::open(variant),
        ("nettle", _) => libraries::nettle::open(variant),
        ("sodium", _) => libraries::sodium::open(variant),
        ("botan", _) => libraries::botan::open(variant),
        ("null", None) => Ok(Box::new(null::Null)),
        _ => open_built_in(provider),
    }
}

/// Opens `native`, one of its variants, or `rustcrypto`. These load nothing.
pub fn open_built_in(provider: &str) -> Result<Box<dyn Provider>> {
    match split_variant(provider) {
        ("native", variant) => Ok(Box::new(native::Native::open(variant)?)),
        ("rustcrypto", None) => Ok(Box::new(rustcrypto::RustCrypto)),
        ("rustcrypto", Some("noaes")) => Err(error::unsupported!(
            "RustCrypto's AES instructions can be masked only when it is compiled"
        )),
        ("rustcrypto", Some(variant)) => Err(error::invalid!(
            "rustcrypto has no variants, so {variant:?} is not one"
        )),
        (name, _) => Err(error::invalid!("no built-in provider is named {name:?}")),
    }
}

/// A session from a built-in provider. With none named: RustCrypto for AES, since its portable code
/// runs in constant time and ours does not, and for what our kernels lack.
pub fn built_in_session(provider: Option<&str>, spec: Spec) -> Result<Session> {
    let from = |name| Session::new(&*open_built_in(name)?, spec.clone());
    match provider {
        Some(name) => from(name),
        None if spec.cipher == Cipher::Aes => from("rustcrypto"),
        None => match from("native") {
            Err(Error::Unsupported(_)) => from("rustcrypto"),
            native => native,
        },
    }
}

fn split_variant(provider: &str) -> (&str, Option<&str>) {
    match provider.split_once(':') {
        Some((name, variant)) => (name, Some(variant)),
        None => (provider, None),
    }
}
