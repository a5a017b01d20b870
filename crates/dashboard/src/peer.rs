//! Hangs up on other users of this machine.
//!
//! A browser sends a cookie to every port of a host, so another user's local server could learn the
//! token. Only Linux says whose a connection is.

use std::net::SocketAddr;

use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};

pub struct OwnUser(pub TcpListener);

impl Listener for OwnUser {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.0).await;
            let ports = [peer.port(), stream.local_addr().map_or(0, |own| own.port())];
            let tables = ["/proc/net/tcp", "/proc/net/tcp6"]
                .into_iter()
                .flat_map(std::fs::read_to_string);
            let user = tables.filter_map(|table| user_of(&table, ports)).next();
            // Root can read the home anyway, and relays connections for virtual machines.
            if user.is_none_or(|user| user == 0 || user == rustix::process::geteuid().as_raw()) {
                // Small answers would otherwise wait for an acknowledgement.
                let _ = stream.set_nodelay(true);
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

/// Who owns the socket that leads from the first port to the second.
fn user_of(table: &str, ports: [u16; 2]) -> Option<u32> {
    let [from, to] = ports.map(|port| format!(":{port:04X}"));
    table.lines().find_map(
        |line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            // Inode 0 is what remains of a closed socket, which the table gives to root.
            [_, local, remote, _, _, _, _, user, _, inode, ..]
                if local.ends_with(&from) && remote.ends_with(&to) =>
            {
                if inode == "0" {
                    Some(u32::MAX)
                } else {
                    user.parse().ok()
                }
            }
            _ => None,
        },
    )
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_says_whose_a_connection_is() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let ports =
            [stream.local_addr(), stream.peer_addr()].map(|address| address.unwrap().port());
        let table = std::fs::read_to_string("/proc/net/tcp").unwrap();
        assert_eq!(
            user_of(&table, ports),
            Some(rustix::process::geteuid().as_raw())
        );
    }
}
