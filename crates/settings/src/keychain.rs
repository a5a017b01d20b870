//! The system's keychain. A key is filed under its server's address, so it can reach no other.

use keyring::Entry;

use crate::Error;

const SERVICE: &str = "hearken";

/// A machine with no keychain is one with no key in it.
pub fn read(address: &str) -> Option<String> {
    entry(address).ok()?.get_password().ok()
}

pub fn store(address: &str, key: &str) -> Result<(), Error> {
    Ok(entry(address)?.set_password(key)?)
}

pub fn delete(address: &str) -> Result<bool, Error> {
    match entry(address)?.delete_credential() {
        Ok(()) => Ok(true),
        Err(keyring::Error::NoEntry) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

fn entry(address: &str) -> Result<Entry, Error> {
    Entry::new(SERVICE, address).map_err(|error| match error {
        keyring::Error::NoDefaultStore => Error::NoKeychain,
        other => other.into(),
    })
}
