//! A private X11 desktop, with a window manager, a compositor and a message bus.
//!
//! Beside a checkout that has `../shared`, it is the virtual desktop from there.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;
use x11rb::connection::Connection as _;
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, KEY_RELEASE_EVENT, ModMask};
use x11rb::protocol::xtest::ConnectionExt;
use zbus::blocking::{Connection, Proxy, connection};

use crate::{Product, eventually};

const SHARED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../../shared/tools/virtual-desktop"
);
/// The key by its code. Given its name, xdotool presses the left one with it.
pub const RIGHT_CONTROL: u8 = 105;
const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

pub struct Desktop {
    variables: BTreeMap<&'static str, String>,
    /// Each leads a process group.
    programs: Vec<Child>,
    folder: TempDir,
}

impl Desktop {
    /// Its screen is 1280 by 800.
    pub fn start() -> Result<Self> {
        let mut desktop = Self::empty()?;
        if Path::new(SHARED).exists() {
            let line = desktop.first_line(
                SHARED,
                &["sh", "-c", &format!("echo $DISPLAY ${BUS}; exec cat")],
            )?;
            let (display, bus) = line
                .split_once(' ')
                .context("the virtual desktop did not start")?;
            desktop
                .variables
                .extend([("DISPLAY", display.into()), (BUS, bus.into())]);
            return Ok(desktop);
        }
        let number = desktop.first_line(
            "Xvfb",
            &[
                "-displayfd",
                "1",
                "-screen",
                "0",
                "1280x800x24",
                "-nolisten",
                "tcp",
                "-noreset",
            ],
        )?;
        desktop.variables.insert("DISPLAY", format!(":{number}"));
        let bus =
            desktop.first_line("dbus-daemon", &["--session", "--nofork", "--print-address"])?;
        desktop.variables.insert(BUS, bus);
        Proxy::new(
            &desktop.bus()?,
            "org.a11y.Bus",
            "/org/a11y/bus",
            "org.a11y.Status",
        )?
        .set_property("IsEnabled", true)?;
        desktop.first_line("openbox", &["--sm-disable", "--startup", "echo ready"])?;
        desktop.launch("xcompmgr", &[])?;
        Ok(desktop)
    }

    /// Headless, and with no X server.
    pub fn sway() -> Result<Self> {
        let mut desktop = Self::empty()?;
        let folder = desktop.folder.path().to_owned();
        std::fs::write(folder.join("config"), "xwayland disable\n")?;
        let socket = folder.join("sway.sock").display().to_string();
        desktop.variables.extend([
            ("WLR_BACKENDS", "headless".into()),
            ("WLR_RENDERER", "pixman".into()),
            ("SWAYSOCK", socket),
        ]);
        let config = folder.join("config").display().to_string();
        if rustix::process::geteuid().is_root() {
            // It runs only as an ordinary user.
            std::os::unix::fs::chown(&folder, Some(65534), None)?;
            desktop.launch(
                "setpriv",
                &[
                    "--reuid=65534",
                    "--regid=65534",
                    "--clear-groups",
                    "sway",
                    "-c",
                    &config,
                ],
            )?;
        } else {
            desktop.launch("sway", &["-c", &config])?;
        }
        eventually("sway", || Ok(desktop.run("swaymsg", &["nop"]).ok()))?;
        desktop.variables.insert(
            "WAYLAND_DISPLAY",
            folder.join("wayland-1").display().to_string(),
        );
        Ok(desktop)
    }

    pub fn serve_wayland(&self, product: Product) -> Product {
        product.with("WAYLAND_DISPLAY", &self.variables["WAYLAND_DISPLAY"])
    }

    pub fn launch_chromium(&mut self, page: &str) -> Result<()> {
        let app = format!("--app={page}");
        let mut flags: Vec<&str> = crate::browser::chromium_flags().collect();
        flags.extend(["--password-store=basic", &app]);
        self.launch("chromium", &flags).map(drop)
    }

    /// As another program would, for as long as the result is kept.
    pub fn take_right_control(&self) -> Result<impl Sized + use<>> {
        let server = x11rb::connect(Some(self.display()))?.0;
        let (root, free) = (server.setup().roots[0].root, GrabMode::ASYNC);
        server
            .grab_key(false, root, ModMask::ANY, RIGHT_CONTROL, free, free)?
            .check()?;
        Ok(server)
    }

    fn empty() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let variables =
            ["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, folder.path().display().to_string()));
        Ok(Self {
            variables: variables.into(),
            programs: Vec::new(),
            folder,
        })
    }

    /// Its links go to [`Self::opened`], and to no browser.
    pub fn serve(&self, product: Product) -> Result<Product> {
        let (folder, path) = (self.folder.path(), std::env::var("PATH")?);
        std::fs::write(
            folder.join("xdg-open"),
            "#!/bin/sh\necho \"$1\" >> \"$0.log\"\n",
        )?;
        std::fs::set_permissions(
            folder.join("xdg-open"),
            std::os::unix::fs::PermissionsExt::from_mode(0o700),
        )?;
        let product = self.serve_bus(product).with("DISPLAY", self.display());
        Ok(product.with("PATH", format!("{}:{path}", folder.display())))
    }

    /// As a desktop that allows no overlay: the message bus, and no screen.
    pub fn serve_bus(&self, product: Product) -> Product {
        product.with(BUS, &self.variables[BUS])
    }

    /// Waits for a link with this in it to be opened.
    pub fn opened(&self, part: &str) -> Result<String> {
        let log =
            || std::fs::read_to_string(self.folder.path().join("xdg-open.log")).unwrap_or_default();
        eventually(part, || {
            Ok(log()
                .lines()
                .find(|link| link.contains(part))
                .map(Into::into))
        })
    }

    pub fn display(&self) -> &str {
        &self.variables["DISPLAY"]
    }

    pub fn bus(&self) -> Result<Connection> {
        Ok(connection::Builder::address(self.variables[BUS].as_str())?.build()?)
    }

    /// Runs a program that must succeed, and returns what it printed.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let output = self
            .command(program, arguments)
            .output()
            .context(program.to_owned())?;
        ensure!(
            output.status.success(),
            "{program} {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?.trim().into())
    }

    /// Keys and the pointer, as in `mousemove 10 10 click 1`.
    pub fn input(&self, commands: &str) -> Result<String> {
        self.run("xdotool", &commands.split(' ').collect::<Vec<_>>())
    }

    /// Waits for the window whose title begins so.
    pub fn focus(&self, title: &str) -> Result<()> {
        let commands = format!("search --onlyvisible --name ^{title} windowactivate --sync");
        eventually(title, || Ok(self.input(&commands).ok().map(drop)))
    }

    /// Returns just when, which a program started for it could not.
    pub fn release_right_control(&self) -> Result<Instant> {
        let server = x11rb::connect(Some(self.display()))?.0;
        server.xtest_get_version(2, 2)?.reply()?;
        let released = Instant::now();
        server
            .xtest_fake_input(KEY_RELEASE_EVENT, RIGHT_CONTROL, 0, 0, 0, 0, 0)?
            .check()?;
        Ok(released)
    }

    /// It runs until the desktop ends.
    pub fn launch(&mut self, program: &str, arguments: &[&str]) -> Result<&mut Child> {
        let mut command = self.command(program, arguments);
        command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        Ok(self
            .programs
            .push_mut(command.spawn().context(program.to_owned())?))
    }

    fn first_line(&mut self, program: &str, arguments: &[&str]) -> Result<String> {
        let output = self
            .launch(program, arguments)?
            .stdout
            .as_mut()
            .context("no output")?;
        Ok(BufReader::new(output)
            .lines()
            .next()
            .with_context(|| format!("{program} did not start"))??)
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.variables);
        command
            .env("LANG", "C.UTF-8")
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for program in self.programs.iter_mut().rev() {
            let _ = kill_process_group(Pid::from_child(program), Signal::TERM);
            let _ = program.wait();
        }
    }
}
