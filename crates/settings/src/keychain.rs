//! The system's keychain. A key is filed under its server's address, so it can reach no other.

use keyring::Entry;

use crate::Error;

const SERVICE: &str = "hearken";

/// A machine with no keychain is one with no key in it.
pub fn read(address: &str) -> Option<String> {
    Entry::new(SERVICE, address).ok()?.get_password().ok()
}

pub fn store(address: &str, key: &str) -> Result<(), Error> {
    Ok(Entry::new(SERVICE, address)?.set_password(key)?)
}

pub fn delete(address: &str) -> Result<bool, Error> {
    match Entry::new(SERVICE, address)?.delete_credential() {
        Ok(()) => Ok(true),
        Err(keyring::Error::NoEntry) => Ok(false),
        Err(error) => Err(error.into()),
    }
}
