//! With a message bus and no screen: the tray icon, and notifications from a real server.

use std::collections::HashMap;

use testbed::eventually;
use zbus::blocking::Proxy;
use zbus::blocking::fdo::DBusProxy;
use zbus::zvariant::{OwnedObjectPath, OwnedValue, Value as Variant};

use super::*;

/// The tray's menu, as a panel reads and works it.
struct Menu(Proxy<'static>);

impl Menu {
    fn find(desktop: &Desktop) -> Result<Self> {
        let bus = desktop.bus()?;
        let names = DBusProxy::new(&bus)?;
        let name = eventually("the tray icon", || {
            Ok(names
                .list_names()?
                .into_iter()
                .find(|name| name.contains("StatusNotifierItem")))
        })?;
        let item = Proxy::new(
            &bus,
            name.clone(),
            "/StatusNotifierItem",
            "org.kde.StatusNotifierItem",
        )?;
        let path: OwnedObjectPath = item.get_property("Menu")?;
        Ok(Self(Proxy::new(
            &bus,
            name,
            path,
            "com.canonical.dbusmenu",
        )?))
    }

    /// Waits for it.
    fn item(&self, label: &str) -> Result<i32> {
        eventually(label, || {
            let items: Vec<(i32, HashMap<String, OwnedValue>)> = self.0.call(
                "GetGroupProperties",
                &(Vec::<i32>::new(), ["label", "enabled"].as_slice()),
            )?;
            let is_it = |fields: &HashMap<String, OwnedValue>| {
                fields
                    .get("label")
                    .is_some_and(|known| **known == Variant::from(label))
            };
            Ok(items
                .into_iter()
                .find(|(_, fields)| is_it(fields))
                .map(|(id, _)| id))
        })
    }

    fn choose(&self, label: &str) -> Result<()> {
        Ok(self.0.call(
            "Event",
            &(self.item(label)?, "clicked", Variant::from(0), 0_u32),
        )?)
    }
}

#[test]
fn the_tray_shows_the_state_and_pauses_switches_and_quits() -> Result<()> {
    let desktop = Desktop::start()?;
    let product = desktop.serve(hearken())?;
    product.json(&["config", "set", "pill.show", "off"])?;
    product.json(&["start"])?;
    let menu = Menu::find(&desktop)?;
    menu.item("Idle")?;
    menu.choose("Pause")?;
    menu.item("Paused")?;
    menu.choose("Search")?;
    until(&product, &["mode"], "mode", &["search"])?;
    menu.choose("Open the dashboard")?;
    desktop.opened("/?token=")?;

    let before = product.processes()?;
    product.json(&["config", "set", "pill.show", "on"])?;
    Pill::find(&desktop)?.wait_for("Paused")?;
    assert_eq!(product.processes()?[0], before[0]);
    Menu::find(&desktop)?.choose("Quit Hearken")?;
    product.wait_until(|product| Ok(product.status()?["pid"].is_null()))
}

#[test]
fn with_no_screen_a_notification_takes_the_toasts_place() -> Result<()> {
    let (mut desktop, product) = (Desktop::start()?, hearken());
    std::fs::write(
        product.file("dunstrc"),
        "[global]\ndmenu = /usr/bin/grep Approve\n[urgency_normal]\ntimeout = 0\n",
    )?;
    desktop.launch(
        "dunst",
        &["-config", product.file("dunstrc").to_str().unwrap()],
    )?;
    let count = || {
        desktop
            .run("dunstctl", &["count", "displayed"])
            .unwrap_or_default()
    };
    let bus = DBusProxy::new(&desktop.bus()?)?;
    eventually("dunst", || {
        Ok(bus
            .name_has_owner("org.freedesktop.Notifications".try_into()?)?
            .then_some(()))
    })?;
    let product = desktop.serve_bus(product).with("HEARKEN_REVIEW_HOUR", "24");
    product.json(&["start"])?;
    Menu::find(&desktop)?.item("Idle")?;

    suggest(&product, "Rotate the keys")?;
    product.wait_until(|_| Ok(count() == "1"))?;
    product.json(&["tasks", "dismiss", "1"])?;
    product.wait_until(|_| Ok(count() == "0"))?;
    suggest(&product, "Order toner")?;
    product.wait_until(|_| Ok(count() == "1"))?;
    desktop.run("dunstctl", &["context"])?;
    until(&product, &["tasks"], "kept", &["true"])
}
