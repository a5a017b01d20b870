//! Picks a microphone.
//!
//! Opening a Bluetooth headset's microphone drops its playback to telephone quality, so it comes
//! last even when the system made it the default.

use super::{Device, Kind};

pub fn rank(mut devices: Vec<Device>, preferred: &[String]) -> Vec<Device> {
    let place = |device: &Device| {
        let names = format!("{}\n{}", device.name, device.id).to_lowercase();
        let named = |wanted: &String| names.contains(&wanted.to_lowercase());
        preferred.iter().position(named).unwrap_or(usize::MAX)
    };
    devices.retain(|device| device.kind != Kind::Loopback || place(device) < usize::MAX);
    devices.sort_by_key(|device| {
        let trusted = device.is_default && device.kind < Kind::Bluetooth;
        (place(device), !trusted, device.kind)
    });
    devices
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(present: &[&str], default: &str, preferred: &[&str]) -> Option<String> {
        let all = [
            ("Monitor of Speakers", Kind::Loopback),
            ("Headset", Kind::Bluetooth),
            ("USB Desk", Kind::Other),
            ("Laptop", Kind::BuiltIn),
        ];
        let devices = all
            .into_iter()
            .filter(|(name, _)| present.is_empty() || present.contains(name));
        let devices = devices.map(|(name, kind)| Device {
            id: String::new(),
            name: name.into(),
            kind,
            is_default: name == default,
        });
        let preferred: Vec<_> = preferred.iter().map(ToString::to_string).collect();
        rank(devices.collect(), &preferred)
            .first()
            .map(|device| device.name.clone())
    }

    #[test]
    fn the_default_is_used_unless_it_is_bluetooth() {
        assert_eq!(pick(&[], "USB Desk", &[]).unwrap(), "USB Desk");
        assert_eq!(pick(&[], "Headset", &[]).unwrap(), "Laptop");
        assert_eq!(pick(&["Headset"], "Headset", &[]).unwrap(), "Headset");
    }

    #[test]
    fn the_first_preference_that_is_present_wins() {
        assert_eq!(
            pick(&[], "Laptop", &["studio", "headset", "usb"]).unwrap(),
            "Headset"
        );
    }

    #[test]
    fn system_audio_is_never_taken_for_a_microphone() {
        assert_eq!(
            pick(&["Monitor of Speakers"], "Monitor of Speakers", &[]),
            None
        );
    }
}
