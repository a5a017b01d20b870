//! Starting at login: a launchd agent on macOS, and a systemd user unit on Linux.
//!
//! Only files are written, as `systemctl enable` would, so it also works while no service manager
//! is running. They take effect at the next login.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::Error;

const UNIT: &str = "hearken.service";
const TARGETS: [&str; 2] = ["graphical-session.target", "default.target"];

pub struct Service {
    /// `~/Library`, or `~/.config`.
    folder: PathBuf,
}

enum Item {
    File(String),
    Link(PathBuf),
}

impl Service {
    pub fn locate() -> Result<Self, Error> {
        let folder = match cfg!(target_os = "macos") {
            true => dirs::home_dir().map(|home| home.join("Library")),
            false => dirs::config_dir(),
        };
        folder.map(|folder| Self { folder }).ok_or(Error::NoHome)
    }

    pub fn path(&self) -> PathBuf {
        match cfg!(target_os = "macos") {
            true => self.folder.join("LaunchAgents/org.hearken.Hearken.plist"),
            false => self.folder.join("systemd/user").join(UNIT),
        }
    }

    pub fn is_installed(&self) -> bool {
        self.path().exists()
    }

    /// `program` is run for `home`, at each login to a desktop or, if there is none, at any login.
    pub fn install(&self, program: &Path, home: &Path, has_desktop: bool) -> Result<(), Error> {
        let [program, home] = [plain(program)?, plain(home)?];
        let target = TARGETS[usize::from(!has_desktop)];
        let items = if cfg!(target_os = "macos") {
            vec![(self.path(), Item::File(agent(program, home)))]
        } else {
            let mut items = vec![
                (self.path(), Item::File(unit(program, home, target))),
                (self.wanted_by(target), Item::Link(self.path())),
            ];
            items.extend(
                has_desktop.then(|| (self.autostart(), Item::File(autostart(program, home)))),
            );
            items
        };
        self.uninstall()?;
        items.into_iter().try_for_each(|(path, item)| {
            write(&path, item).map_err(|cause| Error::File { path, cause })
        })
    }

    pub fn uninstall(&self) -> Result<(), Error> {
        let links = TARGETS.map(|target| self.wanted_by(target));
        for path in links.into_iter().chain([self.autostart(), self.path()]) {
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    return Err(Error::File { path, cause });
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn wanted_by(&self, target: &str) -> PathBuf {
        self.folder
            .join(format!("systemd/user/{target}.wants/{UNIT}"))
    }

    /// For desktops that systemd does not start, and that so never reach its target.
    fn autostart(&self) -> PathBuf {
        self.folder.join("autostart/hearken.desktop")
    }
}

fn write(path: &Path, item: Item) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    match item {
        Item::File(text) => fs::write(path, text),
        Item::Link(target) => std::os::unix::fs::symlink(target, path),
    }
}

fn plain(path: &Path) -> Result<&str, Error> {
    let text = path
        .to_str()
        .filter(|text| !text.contains(char::is_control));
    text.ok_or_else(|| Error::Unquotable(path.into()))
}

/// In one pass, so that a path may hold what looks like a blank.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let value = |piece| {
        values
            .iter()
            .find(|(name, _)| *name == piece)
            .map(|(_, value)| *value)
    };
    template
        .split('@')
        .map(|piece| value(piece).unwrap_or(piece))
        .collect()
}

/// systemd takes no quote or backslash in a program's own path, so `env` runs it.
fn unit(program: &str, home: &str, target: &str) -> String {
    let quoted = |text: &str| {
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('%', "%%")
            .replace('$', "$$")
    };
    let values = [
        ("PROGRAM", &*quoted(program)),
        ("HOME", &quoted(home)),
        ("TARGET", target),
    ];
    fill(include_str!("service/hearken.service"), &values)
}

/// A desktop entry is unescaped twice: as a string, and then as a command line.
fn autostart(program: &str, home: &str) -> String {
    let letter = |letter: char| match letter {
        '\\' => r"\\\\".into(),
        '"' | '`' | '$' => format!(r"\\{letter}"),
        '%' => "%%".into(),
        other => other.to_string(),
    };
    let [program, home] = [program, home].map(|text| text.chars().map(letter).collect::<String>());
    fill(
        include_str!("service/hearken.desktop"),
        &[("PROGRAM", &program), ("HOME", &home)],
    )
}

fn agent(program: &str, home: &str) -> String {
    let [program, home] = [program, home].map(|text| {
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
    });
    fill(
        include_str!("service/agent.plist"),
        &[("PROGRAM", &program), ("HOME", &home)],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const ODD: &str = r#"/a b/100% "$x" <&> @HOME@"#;

    #[test]
    fn a_path_stays_a_path_in_each_kind_of_file() {
        assert!(unit(ODD, "/h", "t").contains(r#""/a b/100%% \"$$x\" <&> @HOME@" start"#));
        assert!(autostart(ODD, "/h").contains(r#""/a b/100%% \\"\\$x\\" <&> @HOME@" start"#));
        assert!(
            agent(ODD, "/h").contains(r#"<string>/a b/100% "$x" &lt;&amp;&gt; @HOME@</string>"#)
        );
        assert!(plain(Path::new("/a\nExecStart=b")).is_err());
    }
}
