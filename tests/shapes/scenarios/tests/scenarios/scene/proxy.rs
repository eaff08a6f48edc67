//! A proxy on loopback that only tunnels, as one for TLS does.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

pub struct Proxy {
    /// With a user and a password.
    pub url: String,
    targets: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy =
            Self { url: format!("http://me:p%40ss@{}", listener.local_addr().unwrap()), targets: Arc::default() };
        let targets = Arc::clone(&proxy.targets);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(tunnel(client, Arc::clone(&targets)));
            }
        });
        proxy
    }

    /// The ports that it has been asked to reach, once each and in order.
    pub fn ports(&self) -> Vec<u16> {
        let targets = self.targets.lock().unwrap();
        let mut ports: Vec<_> =
            targets.iter().map(|target| target.rsplit(':').next().unwrap().parse().unwrap()).collect();
        ports.sort_unstable();
        ports.dedup();
        ports
    }
}

async fn tunnel(client: TcpStream, targets: Arc<Mutex<Vec<String>>>) -> std::io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while client.read_line(&mut head).await? > "\r\n".len() {}
    let target = head.strip_prefix("CONNECT ").and_then(|rest| rest.split(' ').next()).unwrap_or_default();
    let is_loopback = target.starts_with("127.0.0.1:") || target.starts_with("localhost:");
    if !is_loopback || !head.contains("Basic bWU6cEBzcw==") {
        return client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await;
    }
    targets.lock().unwrap().push(target.to_owned());
    let mut server = TcpStream::connect(target).await?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}
